"""Adds the functions and globals that lowered code needs to its module."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.parameters import verify_parameter
from barrierc.dialects.llvm.types import VOID, LLVMFunctionType, array, pointer
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import wrap
from barrierc.ir.builtin.elements import dense_elements
from barrierc.ir.builtin.shaped import tensor
from barrierc.ir.builtin.spelling import to_bytes
from barrierc.ir.builtin.types import I8
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.symbols import nearest_table
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.converter import llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import gep
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import module_of
from barrierc.rewrite.patterns import Decline


def symbols_of(b: ConversionRewriter, module: Operation) -> dict[str, Operation]:
    return llvm_types(b).symbols.of(module)


def register(b: ConversionRewriter, symbol: Operation) -> None:
    """Let later rules find a new symbol, or one that replaces its namesake."""
    parent = symbol.parent()
    if parent is None or nearest_table(parent) is not parent:
        return
    table, name = symbols_of(b, parent), symbol.get("sym_name")
    before = table.get(name)
    table[name] = symbol
    b.on_undo(lambda: table.pop(name) if before is None else table.update({name: before}))


def define_function(b: ConversionRewriter, **fields: Any) -> Operation:
    """An `llvm.func`. Only now can its parameters' attributes be held against their types."""
    made = b.create("llvm.func", **fields)
    type: LLVMFunctionType = made.get("function_type")
    for group, types in (("arg_attrs", type.inputs), ("res_attrs", [type.result])):
        for entries, each in zip(made.get(group) or (), types, strict=False):
            for name, attribute in entries.items():
                verify_parameter(made, name, attribute, each, is_result=group == "res_attrs")
    register(b, made)
    return made


def declare_function(
    b: ConversionRewriter, user: Operation, name: str, type: LLVMFunctionType, at_end: bool = False
) -> Operation:
    """Find a library function, or declare it at the top or the end of the user's module."""
    module = module_of(user)
    found = symbols_of(b, module).get(name)
    if found is None:
        with b.excursion():
            (b.place_at_end if at_end else b.place_at_start)(module.regions[0].entry)
            b.location = module.location
            found = b.create("llvm.func", sym_name=name, function_type=type)
        register(b, found)
    elif found.name != "llvm.func":
        raise Decline(f"it needs the function '{name}', but a '{found.name}' has that name")
    elif found.get("function_type") is not type:
        message = (
            f"redefinition of function '{name}' of different type '{found.get('function_type')}' "
            "is prohibited"
        )
        raise found.locate(Invalid(message, f"'{user.name}' calls it as '{type}'", bare=True))
    return found


def c_string(b: ConversionRewriter, user: Operation, stem: str, text: str) -> Value:
    """The address of a new constant at the top of the user's module, named after `stem`."""
    module, data = module_of(user), to_bytes(text) + b"\0"
    name, type = llvm_types(b).symbols.free(module, stem), array(len(data), I8)
    with b.excursion():
        b.place_at_start(module.regions[0].entry)
        holder = b.create(
            "llvm.mlir.global",
            sym_name=name,
            global_type=type,
            constant=True,
            linkage="private",
            value=dense_elements(tensor([len(data)], I8), [wrap(byte, I8) for byte in data]),
        )
    register(b, holder)
    return gep(b, b.value("llvm.mlir.addressof", result=pointer(), global_name=name), type, 0)


def call(b: ConversionRewriter, function: Operation, arguments: Sequence[Value]) -> Operation:
    type: LLVMFunctionType = function.get("function_type")
    return b.create(
        "llvm.call",
        arguments,
        results=[] if type.result is VOID else [type.result],
        callee=function.get("sym_name"),
        var_callee_type=type if type.variadic else None,
    )
