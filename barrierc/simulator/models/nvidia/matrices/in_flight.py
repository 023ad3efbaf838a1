"""Finds the uses of an accumulator that a wgmma may still be writing.

Compilers copy such a value through structs, vectors and block arguments before they wait for it,
and no copy touches its registers. So each copy gets a stamp, the time at which its wgmma started,
which follows it along every edge. Any other use asks whether a wait has covered that time.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from typing import Final, NamedTuple

import numpy as np

from barrierc.hardware.address_spaces import Memory
from barrierc.simulator.runtime.blocks import Block, Edge
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.numbers import uniform
from barrierc.simulator.values.pointers import OFFSET_BITS
from barrierc.simulator.values.unknown import Datum, sample_of

_COPIES: Final = frozenset(
    f"{dialect}.{name}"
    for dialect, names in {
        "llvm": "extractvalue insertvalue extractelement insertelement shufflevector bitcast "
        "freeze select",
        "arith": "bitcast select",
        "vector": "extract insert extract_strided_slice insert_strided_slice from_elements "
        "to_elements shuffle bitcast shape_cast",
        "builtin": "unrealized_conversion_cast",
    }.items()
    for name in names.split()
)

Stamps = frozenset[int]  # the registers that hold them
_NONE: Final[Stamps] = frozenset()
Check = Callable[[Lanes, Datum, bool], None]  # takes a stamp, and whether a wgmma adds to it


class Product(NamedTuple):
    """The registers of a step that starts a wgmma."""

    accumulator: int
    stamp: int


class InFlight:
    """Adds the stamps and the checks to a routine, once all of it is compiled."""

    def __init__(self, c: Compiler, check: Check, lose: Callable[[Lanes, Datum], None]) -> None:
        self.c = c
        self.check = check
        self.lose = lose  # is told of a stamp that is followed no further
        self.products: dict[int, Product] = {}  # by the register of the result
        self._stamps: dict[int, Stamps] = {}
        self._carried: dict[Block, dict[int, int]] = {}  # the stamp of a parameter, by its index

    def __call__(self) -> None:
        blocks = self.c.routine.blocks
        while any([self._propagate(block) for block in blocks]):
            pass
        for block in blocks:
            self._add_checks(block)
            block.edges = [self._with_stamps(block, edge) for edge in block.edges]
        for block, carried in self._carried.items():
            block.parameters = [*block.parameters, *carried.values()]

    def _stamps_of(self, registers: Iterable[int]) -> Stamps:
        return _NONE.union(*[self._stamps.get(each, _NONE) for each in registers])

    def _propagate(self, block: Block) -> bool:
        """Tells whether that gave some parameter a stamp."""
        c, has_changed = self.c, False
        for step in block.steps:
            if step.target in self.products:
                self._stamps[step.target] = frozenset([self.products[step.target].stamp])
            elif c.origins[step.target].name in _COPIES:
                self._stamps[step.target] = self._stamps_of(c.routine.inputs[step.target])
        if block.callee:
            return has_changed
        for target, arguments in block.edges:
            if target is c.routine.exit:
                continue
            for at, argument in enumerate(arguments):
                if self._stamps.get(argument) and at not in self._carried.setdefault(target, {}):
                    stamp = self._carried[target][at] = c.program.new_register(None)
                    self._stamps[target.parameters[at]], has_changed = frozenset([stamp]), True
        return has_changed

    def _add_checks(self, block: Block) -> None:
        """Within a block only the first use of a stamp matters."""
        c, steps = self.c, block.steps
        checked: set[tuple[int, bool]] = set()
        c.block, block.steps = block, []
        for step in steps:
            block.steps.append(step)
            c.op, product = c.origins[step.target], self.products.get(step.target)
            if c.op.name in _COPIES:
                continue
            for used in c.routine.inputs[step.target]:
                is_chained = product is not None and used == product.accumulator
                for stamp in sorted(self._stamps.get(used, ())):
                    if c.op.name == "llvm.store":
                        c.run(self._check_store, Register(stamp), c.op.value("addr"))
                    elif (stamp, is_chained) not in checked:
                        checked.add((stamp, is_chained))
                        c.run(self.check, Register(stamp), is_chained)

    def _check_store(self, lanes: Lanes, stamp: Datum, pointer: Datum) -> None:
        """Unoptimized code copies an accumulator to a variable, where it is followed no further."""
        number = int(sample_of(lanes.pick(pointer))[0]) >> OFFSET_BITS
        if getattr(lanes.machine.addresses.regions.get(number), "memory", "") != Memory.PRIVATE:
            self.check(lanes, stamp, False)
        else:
            self.lose(lanes, stamp)

    def _with_stamps(self, block: Block, edge: Edge) -> Edge:
        c, arguments = self.c, list(edge.arguments)
        c.block = block
        if block.callee or edge.target is c.routine.exit:
            for stamp in sorted(self._stamps_of(edge.arguments)):
                c.run(self.lose, Register(stamp))
        for at in self._carried.get(edge.target, ()):
            stamps = [Register(each) for each in self._stamps.get(edge.arguments[at], ())]
            arguments.append(stamps[0] if len(stamps) == 1 else c.pure(_latest, *stamps))
        return Edge(edge.target, arguments)


def _latest(*stamps: Datum) -> Datum:
    return reduce(np.maximum, map(sample_of, stamps), uniform(0))
