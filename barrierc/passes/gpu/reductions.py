"""Expands reductions into shuffles, workgroup memory and barriers.

%r = gpu.subgroup_reduce add %v    =>    %o, %ok = gpu.shuffle xor %v, %c1, %c32
                                         %s = arith.addf %v, %o        (and so on, up to 16)
"""

from __future__ import annotations

from collections.abc import Callable
from math import prod

from barrierc.dialects.arith.ops import OP_COMPUTING
from barrierc.dialects.gpu.attributes import AXES, WORKGROUP
from barrierc.dialects.gpu.collectives import is_power_of_two
from barrierc.dialects.gpu.functions import BUFFER_ATTRIBUTES, buffers_of
from barrierc.ir.builder import Builder, clone_region
from barrierc.ir.builtin.attributes import UNIT, integer_attr
from barrierc.ir.builtin.shaped import memref
from barrierc.ir.builtin.types import I32, INDEX
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, Operation, Value
from barrierc.rewrite.patterns import Rewriter
from barrierc.semantics.operations import combiner

GROUP = 32  # lanes that reduce by shuffling; no chip's subgroups are smaller
OFFSETS = (1, 2, 4, 8, 16)
POWER_OF_TWO = "width_is_power_of_two"  # marks a shuffle, whose width need not be a constant

Branch = Callable[[], list[Value]]


def constant(b: Builder, number: int, type: Type = I32) -> Value:
    return b.value("arith.constant", value=integer_attr(number, type))


def combine(b: Builder, kind: str, left: Value, right: Value) -> Value:
    return b.value(OP_COMPUTING[combiner(kind, left.type)], left, right)


def reduce_subgroup(op: Operation, b: Builder, lanes: int, present: Value | None) -> Value:
    """A butterfly, which leaves the result in every lane of each cluster.

    Where only the first `present` lanes may exist, it leaves it in the first, which passes it on.
    """
    value, first_stride = op.operands[0], op.get("cluster_stride")
    stride, end = first_stride, first_stride * (op.get("cluster_size") or lanes)
    if end > lanes:
        raise op.error(f"has clusters that span {end} lanes, but a subgroup has {lanes}")
    lane = present and b.value("arith.index_cast", b.value("gpu.lane_id"), result=I32)
    while stride < end:
        offset = constant(b, stride)
        other = b.create("gpu.shuffle", value, offset, constant(b, lanes), mode="xor").result
        combined = combine(b, op.get("op"), value, other)
        if present is not None:
            partner = b.value("arith.xori", lane, offset)
            exists = b.value("arith.cmpi", partner, present, predicate="ult")
            combined = b.value("arith.select", exists, combined, value)
        value, stride = combined, stride * 2
    if present is None:
        return value
    first = b.value("arith.andi", lane, constant(b, ~(end - first_stride)))
    return b.create("gpu.shuffle", value, first, constant(b, lanes), mode="idx").result


class WorkgroupReduction:
    """Each group of lanes reduces its values into a buffer, and the first group reduces those.

    With `any_width`, the target's shuffles take a width that is no power of two. No other width
    comes up in a block whose size is known to be one.
    """

    def __init__(self, function: Operation, op: Operation, b: Rewriter, any_width: bool) -> None:
        self.function = function
        self.op = op
        self.b = b
        self.has_round_size = is_power_of_two(prod(function.get("known_block_size") or [0]))
        self.any_width = any_width
        self.type = op.result.type

    def expand(self, may_repeat: bool) -> None:
        b = self.b
        b.start_at(self.op)
        width, height, depth, x, y, z = [
            b.value("arith.index_cast", b.value(name, dimension=axis), result=I32)
            for name in ("gpu.block_dim", "gpu.thread_id")
            for axis in AXES.cases
        ]
        row = b.value("arith.addi", b.value("arith.muli", z, height), y)
        row_start = b.value("arith.muli", row, width)
        area = b.value("arith.muli", width, height)
        thread = b.value("arith.addi", row_start, x)
        threads = b.value("arith.muli", area, depth)
        last_lane = constant(b, GROUP - 1)
        lane = b.value("arith.andi", thread, last_lane)
        is_first = b.value("arith.cmpi", lane, constant(b, 0), predicate="eq")
        remaining = b.value("arith.subi", threads, b.value("arith.subi", thread, lane))
        partial = self._reduce_group(self.op.operands[0], lane, remaining)
        buffer = self._add_buffer()

        def publish() -> list[Value]:
            b.create("memref.store", partial, buffer, self._index(self._in_groups(thread)))
            return []

        self._choose(is_first, publish)
        self._meet()
        groups = self._in_groups(b.value("arith.addi", threads, last_lane))
        has_partial = b.value("arith.cmpi", thread, groups, predicate="slt")
        zero = constant(b, 0, INDEX)

        def gather() -> list[Value]:
            value = b.value("memref.load", buffer, self._index(thread))
            b.create("memref.store", self._reduce_group(value, lane, groups), buffer, zero)
            return []

        self._choose(has_partial, gather)
        self._meet()
        result = b.value("memref.load", buffer, zero)
        if may_repeat:  # the next round must not overwrite what a slower thread has yet to read
            self._meet()
        b.replace(self.op, result)

    def _meet(self) -> None:
        self.b.create("gpu.barrier", address_spaces=["workgroup"])

    def _index(self, value: Value) -> Value:
        return self.b.value("arith.index_cast", value, result=INDEX)

    def _in_groups(self, threads: Value) -> Value:
        return self.b.value("arith.divsi", threads, constant(self.b, GROUP))

    def _add_buffer(self) -> Value:
        function = self.function
        count = len(buffers_of(function)["workgroup"])
        function.set_attribute("workgroup_attributions", count + 1)
        if stated := function.get(BUFFER_ATTRIBUTES["workgroup"]):
            function.set_attribute(BUFFER_ATTRIBUTES["workgroup"], [*stated[:count], {}])
        position = len(function.get("function_type").inputs) + count
        type = memref([GROUP], self.type, space=WORKGROUP)
        return function.regions[0].entry.add_argument(type, self.op.location, position)

    def _reduce_group(self, start: Value, lane: Value, active: Value) -> Value:
        """Only the first lane is sure to get the result."""
        b = self.b
        full = constant(b, GROUP)

        def some_lanes() -> list[Value]:
            value = start
            for offset in OFFSETS:
                value = self._take_if_active(value, constant(b, offset), lane, active)
            return [value]

        def all_lanes() -> list[Value]:
            value = start
            for offset in OFFSETS:
                shuffle = b.create("gpu.shuffle", value, constant(b, offset), full, mode="xor")
                value = self._combine(value, shuffle.result)
            return [value]

        is_short = b.value("arith.cmpi", active, full, predicate="slt")
        return self._choose(is_short, some_lanes, all_lanes)[0]

    def _take_if_active(self, value: Value, offset: Value, lane: Value, active: Value) -> Value:
        b = self.b
        if self.any_width or self.has_round_size:
            marks = {POWER_OF_TWO: UNIT} if self.has_round_size else {}
            shuffle = b.create("gpu.shuffle", value, offset, active, mode="xor", extra=marks)
            other, valid = shuffle.results
        else:
            other = b.create("gpu.shuffle", value, offset, constant(b, GROUP), mode="xor").result
            partner = b.value("arith.xori", lane, offset)
            valid = b.value("arith.cmpi", partner, active, predicate="slt")
        return self._choose(valid, lambda: [self._combine(value, other)], lambda: [value])[0]

    def _combine(self, left: Value, right: Value) -> Value:
        b = self.b
        if self.op.get("op") is not None:
            return combine(b, self.op.get("op"), left, right)
        head, rest = self._split()
        body = clone_region(self.op.regions[0], {})
        entry, ends = body.entry, [block.terminator() for block in body.blocks]
        b.move_blocks(body, self.function.regions[0], rest)
        b.place_at_end(head)
        b.create("cf.br", [left, right], successors=[entry])
        for end in ends:
            if end.name == "gpu.yield":
                b.place_before(end)
                b.create("cf.br", end.operands, successors=[rest])
                b.erase(end)
        b.place_at_start(rest)
        return rest.add_argument(self.type, b.location)

    def _split(self) -> tuple[Block, Block]:
        head = self.b.block
        assert head is not None
        return head, self.b.split_block(head, self.b.before)

    def _choose(self, condition: Value, then: Branch, otherwise: Branch = list) -> list[Value]:
        """Fill the two arms of a branch, and give the values that they pass on."""
        b = self.b
        head, rest = self._split()
        arms = [b.add_block(self.function.regions[0], before=rest) for _ in range(2)]
        b.place_at_end(head)
        b.create("cf.cond_br", condition, successors=arms)
        for arm, fill in zip(arms, (then, otherwise), strict=True):
            b.place_at_end(arm)
            values = fill()
            b.create("cf.br", values, successors=[rest])
        b.place_at_start(rest)
        return [rest.add_argument(value.type, b.location) for value in values]
