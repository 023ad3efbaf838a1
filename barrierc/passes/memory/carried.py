"""Adds operands to branches and yields, and results to structured ops, all at once.

One at a time, each addition would copy the op's operands and intern another signature.
"""

from __future__ import annotations

from barrierc.ir.builder import Builder
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.branches import set_successor_operands

OWN = -1  # in place of a successor's position, for the op's own last group of operands


class Carried:
    """Until `finish`, a detached op holds each operand, so that it counts and moves as a use."""

    def __init__(self) -> None:
        self.builder = Builder()
        self.holders: dict[tuple[Operation, int], list[Operation]] = {}
        self.results: dict[Operation, list[Value]] = {}

    def add_operand(self, op: Operation, successor: int, value: Value) -> None:
        holder = self.builder.create("builtin.unrealized_conversion_cast", [value], results=[])
        self.holders.setdefault((op, successor), []).append(holder)

    def add_result(self, op: Operation, type: Type) -> Value:
        result = Value(type, op)
        result.uses = {}
        self.results.setdefault(op, []).append(result)
        return result

    def finish(self) -> None:
        for op, results in self.results.items():
            op.results = op.results + results
            op.refresh_signature()
        for (op, successor), holders in self.holders.items():
            values = [holder.operands[0] for holder in holders]
            for holder in holders:
                holder.erase()
            if successor == OWN:
                group = op.definition.operand_names[-1]
                op.set_group(group, op.group(group) + values)
            else:
                set_successor_operands(op, successor, op.successor_operands(successor) + values)
