"""The compiled code of one launch. A function is compiled when it is first called."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import CROSS_LANE, Access, Barrier
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import OutOfMemory, Unsupported
from barrierc.simulator.models import model_for
from barrierc.simulator.models.entry import entry_arguments
from barrierc.simulator.models.unmodelled import without_model
from barrierc.simulator.runtime.blocks import Block, Registers, Routine
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.runtime.polls import Poll
from barrierc.simulator.values.numbers import require_followable
from barrierc.simulator.values.unknown import Datum


class Program:
    """`given` has the kernel's arguments, and what a `gpu.launch` takes from around it.

    They become constants, as do the threads' ids, so most address arithmetic is done only once.
    """

    def __init__(self, machine: Machine, given: Mapping[Value, Datum]) -> None:
        self.machine = machine
        self.symbols = SymbolTables()
        self.constants: list[Any] = [None]  # by register; None for one that varies
        self._routines: dict[tuple[Operation, int], Routine] = {}
        self.polls: dict[tuple[Block, tuple[Block, ...]], Poll] = {}  # by block and callers
        kernel = machine.launch.kernel
        ops = (kernel.parent() or kernel).walk() if machine.monitor.is_active else []
        # Without this, no thread can tell the order of atomics, or learn anything through them.
        self.reads_atomically = any(map(_reads_atomically, ops))
        self.exchanges_among_lanes = any(op.definition.has(CROSS_LANE) for op in ops)
        c = Compiler(self, kernel)
        for value, datum in given.items():
            c.bind(value, datum)
        self.main = c.finish(kernel, entry_arguments(kernel, c))

    def new_register(self, constant: Any) -> Register:
        self.constants.append(constant)
        return Register(len(self.constants) - 1)

    def supply(self, registers: Registers) -> None:
        """Give a workgroup the registers that it lacks so far."""
        registers += self.constants[len(registers) :]

    def routine(self, function: Operation, depth: int) -> Routine:
        if (function, depth) not in self._routines:
            c = Compiler(self, function, len(function.regions[0].entry.arguments))
            self._routines[function, depth] = c.finish(function, c.enter(c.block))
        return self._routines[function, depth]

    def compile_op(self, c: Compiler) -> None:
        """An op that cannot be followed stops only the lanes that reach it."""
        op, block = c.op, c.block
        try:
            for type in op.signature.result_types:
                require_followable(type)
            (model_for(op.definition) or without_model)(op, c)
        except MemoryError:
            raise OutOfMemory(op) from None
        except (Unsupported, Invalid) as reason:
            c.op, c.block, block.edges, block.callee = op, block, (), None
            c.refuse(
                reason
                if isinstance(reason, Unsupported)
                else Unsupported(f"'{op.name}' {reason.message}")
            )


def _reads_atomically(op: Operation) -> bool:
    access = op.definition.find(Access)
    if access is None or not op.results or op.definition.find(Barrier):
        return False
    is_volatile = any(
        "volatile" in f"{name} {value}".lower() for name, value in op.signature.properties.items()
    )
    return (is_volatile or access.is_atomic(op)) and op.is_used()
