"""Turns a function's branches into the structured control flow that Vulkan demands.

A variable holds the number of the block that a thread runs next. The blocks follow each other in
order, each under a test of that number, and those of a cycle lie in a loop. So threads that part
meet again as early as they can, which barriers rely on. Values cross blocks in variables.
"""

from __future__ import annotations

from barrierc.ir.builder import Builder
from barrierc.ir.builtin.elements import lanes_of
from barrierc.ir.builtin.shaped import MemRefType, memref
from barrierc.ir.builtin.types import I32
from barrierc.ir.cfg import post_order
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.passes.gpu.reductions import constant
from barrierc.passes.gpu.spirv.lanes import only_if

_FINISHED = 0  # the entry's number, since nothing branches there


class Structurer:
    """For a function without results, all of whose blocks can be reached."""

    def __init__(self, function: Operation) -> None:
        self.function = function
        self.entry = function.regions[0].entry
        self.blocks = post_order(function.regions[0])[::-1]
        self.numbers = {block: number for number, block in enumerate(self.blocks)}
        self.predecessors = {block: block.predecessors() for block in self.blocks}
        self.b = Builder(function.location)
        self.next = self._variable(I32)
        self.variables = {
            argument: self._variable(self._storable(argument, function))
            for block in self.blocks[1:]
            for argument in block.arguments
        }

    def run(self) -> None:
        b = self.b
        for block in self.blocks:
            self._replace_terminator(block.terminator())
        for block in self.blocks[1:]:
            b.place_at_start(block)
            for argument in block.arguments:
                argument.replace_uses(b.value("memref.load", self.variables[argument]))
        for block in self.blocks[1:]:
            for op in block.ops():
                self._export_results(op, block)
        b.place_at_end(self.entry)
        b.location = self.function.location
        self._emit(self.blocks[1:], None)
        b.create("gpu.return" if self.function.name == "gpu.func" else "func.return")
        self.function.regions[0].take_blocks()
        self.function.regions[0].add(self.entry)

    def _variable(self, type: Type) -> Value:
        with self.b.excursion():
            self.b.place_at_start(self.entry)
            return self.b.value("memref.alloca", result=memref([], type))

    @staticmethod
    def _storable(value: Value, culprit: Operation) -> Type:
        if isinstance(value.type, MemRefType):
            raise culprit.error("passes a memref between blocks, which Vulkan cannot")
        return value.type

    def _replace_terminator(self, end: Operation) -> None:
        """The last choice that holds wins, so the one without a condition comes first."""
        b = self.b
        b.place_before(end)
        b.location = end.location
        if not end.successors:
            b.create("memref.store", constant(b, _FINISHED), self.next)
        for index, condition in self._choices(end):
            target = end.successors[index]
            with b.excursion():
                if condition is not None:
                    b.place_at_end(arm := Block())
                for argument, value in zip(target.arguments, end.successor_operands(index)):
                    b.create("memref.store", value, self.variables[argument])
                b.create("memref.store", constant(b, self.numbers[target]), self.next)
            if condition is not None:
                only_if(b, condition, arm.ops(), [])
        end.erase()

    def _choices(self, end: Operation) -> list[tuple[int, Value | None]]:
        if end.name == "cf.cond_br":
            return [(1, None), (0, end.value("condition"))]
        choices: list[tuple[int, Value | None]] = [(0, None)] if end.successors else []
        if len(end.successors) > 1:
            if end.name != "cf.switch":
                raise end.error("is a branch that cannot be lowered for Vulkan")
            flag, cases = end.value("flag"), lanes_of(end.attribute("case_values")) or ()
            for index in range(1, len(end.successors)):
                case = constant(self.b, cases[(index - 1) % len(cases)], flag.type)
                choices.append((index, self.b.value("arith.cmpi", flag, case, predicate="eq")))
        return choices

    def _export_results(self, op: Operation, home: Block) -> None:
        b = self.b
        if op.name in ("memref.alloca", "memref.alloc", "memref.get_global") and not op.operands:
            op.detach()
            self.entry.insert(op, self.entry.first)
            return
        for result in op.results:
            users = [user for user in result.users() if self._block_of(user) is not home]
            if users:
                variable = self._variable(self._storable(result, op))
                b.place_after(op)
                b.create("memref.store", result, variable)
            for user in users:
                b.place_before(user)
                user.replace_operand(result, b.value("memref.load", variable))

    def _block_of(self, op: Operation) -> Block | None:
        while op.block not in self.numbers and (parent := op.parent()) is not None:
            op = parent
        return op.block

    def _is_next(self, block: Block) -> Value:
        number, current = (
            constant(self.b, self.numbers[block]),
            self.b.value("memref.load", self.next),
        )
        return self.b.value("arith.cmpi", current, number, predicate="eq")

    def _emit(self, blocks: list[Block], header: Block | None) -> None:
        """In reverse post-order, the blocks left that lead to the first one are its cycle."""
        left = set(blocks)
        for first in blocks:
            if first not in left:
                continue
            is_loop = first is not header and not left.isdisjoint(self.predecessors[first])
            left.remove(first)
            if not is_loop:
                only_if(self.b, self._is_next(first), first.ops(), [])
                continue
            cycle = [first]
            for block in cycle:
                found = list(left.intersection(self.predecessors[block]))
                left.difference_update(found)
                cycle += found
            self._emit_loop(sorted(cycle, key=self.numbers.__getitem__))

    def _emit_loop(self, cycle: list[Block]) -> None:
        b, regions = self.b, [Region([Block()]), Region([Block()])]
        b.create("scf.while", results=[], regions=regions)
        with b.excursion():
            b.place_at_end(regions[0].entry)
            self._emit(cycle, cycle[0])
            b.create("scf.condition", self._is_next(cycle[0]))
            b.place_at_end(regions[1].entry)
            b.create("scf.yield")
