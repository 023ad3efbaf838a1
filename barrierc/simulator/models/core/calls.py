"""Calls: by name, through pointers, and of the functions that a library would supply."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, TypeGuard

from barrierc.analysis.kernels import FUNCTIONS
from barrierc.ir.builtin.attributes import SymbolRefAttr
from barrierc.ir.interfaces import RETURNS, Call
from barrierc.ir.symbols import symbol_name
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.memory.address_space import pointer_to
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.models import library_model, model, trait_model
from barrierc.simulator.models.core.control import case_index
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.numbers import Array

_TOO_LARGE: Final = 64  # ops, for a function to be inlined


def function_address(c: Compiler, function: Operation) -> Array:
    """A pointer that leads to no bytes."""
    name = f"@{symbol_name(function)}"
    return pointer_to(c.machine.buffers.declare(function, lambda: Buffer(name, 0)))


@model("func.constant")
def function_value(op: Operation, c: Compiler) -> None:
    function = c.program.symbols.lookup(op, op.get("value"))
    assert function is not None
    c.define(function_address(c, function))


def _types_of(function: Operation) -> tuple[list[Type], list[Type]]:
    type = function.get("function_type")
    return list(type.inputs), list(type.results)


def call_through_pointer(op: Operation, c: Compiler, trait: Call) -> None:
    """A switch over the module's functions that have the call's type."""
    arguments, join = trait.arguments_of(op), c.new_block(len(op.results))
    module = op.ancestor("builtin.module", "gpu.module")
    assert module is not None
    types = [each.type for each in arguments], [each.type for each in op.results]
    functions = [each for each in module.regions[0].ops() if each.name in FUNCTIONS]
    callees = [each for each in functions if _has_body(each) and _types_of(each) == types]
    addresses = [int(function_address(c, each)[0]) for each in callees]
    stray, *sides = [c.new_block() for _ in range(1 + len(callees))]
    selector = case_index(c, op.operands[0], addresses, 64)
    c.branch(selector, [c.edge(each) for each in (stray, *sides)])
    c.enter(stray)
    c.refuse(Unsupported("this calls no function of its type that has a body here"))
    for side, callee in zip(sides, callees):
        c.enter(side)
        c.jump(join, c.call(callee, arguments, len(op.results)))
    c.registers.update(zip(op.results, c.enter(join)))


def _has_body(function: Operation | None) -> TypeGuard[Operation]:
    return function is not None and bool(function.regions and function.regions[0].blocks)


def _inlined_size(c: Compiler, function: Operation) -> int:
    """In ops, with those of its callees; too large if it recurses, branches or has variables."""
    sizes: dict[Operation, int] = c.machine.objects.setdefault(_inlined_size, {})
    if function not in sizes:
        sizes[function], ops = _TOO_LARGE, function.walk()[1:]
        is_plain = len(function.regions[0].blocks) == 1 and ops[-1].definition.has(RETURNS)
        if is_plain and len(ops) < _TOO_LARGE and not any(op.name == "llvm.alloca" for op in ops):
            symbols = [op.attribute("callee") for op in ops if op.definition.find(Call)]
            named = [each for each in symbols if isinstance(each, SymbolRefAttr)]
            callees = [c.program.symbols.lookup(function, each) for each in named]
            sizes[function] = len(ops) + sum(_inlined_size(c, f) for f in callees if _has_body(f))
    return sizes[function]


def _inline(c: Compiler, function: Operation, arguments: Sequence[Operand]) -> list[Register]:
    """Host code has one thread to share the cost of a call, which is that of a dozen steps."""
    call, entry = c.op, function.regions[0].entry
    c.registers.update(zip(entry.arguments, [c.register(each) for each in arguments]))
    *ops, last = entry.ops()
    for c.op in ops:
        c.program.compile_op(c)
    c.op = call
    return [c.register(each) for each in last.operands]


@trait_model(Call)
def call(op: Operation, c: Compiler) -> None:
    trait, symbol = op.definition.find(Call), op.attribute("callee")
    assert trait is not None
    if not isinstance(symbol, SymbolRefAttr):
        call_through_pointer(op, c, trait)
        return
    callee = c.program.symbols.lookup(op, symbol)
    if _has_body(callee):
        arguments = trait.arguments_of(op)[: len(callee.regions[0].entry.arguments)]
        if c.launch.is_host and _inlined_size(c, callee) < _TOO_LARGE:
            results = _inline(c, callee, arguments)
        else:
            results = c.call(callee, arguments, len(op.results))
        c.registers.update(zip(op.results, results))
    elif (library := library_model(symbol.name)) is not None:
        library(op, c)
    else:
        raise Unsupported(f"a call to {symbol}, which has no body here, is not modelled")
