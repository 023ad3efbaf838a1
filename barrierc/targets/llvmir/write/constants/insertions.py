"""Folds a chain of insertions into a large constant as one, so that it takes linear time.

A link of the chain is worked out only when something other than the next link uses it.
"""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.builtin.elements import MOST_WRITTEN_OUT
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.tree import Operation, Value
from barrierc.targets.llvmir.write.constants.folding import Update, insert_values
from barrierc.targets.llvmir.write.values import (
    Constant,
    Expression,
    Number,
    member_count,
    member_type,
)

_MEMBER: Final = "llvm.insertvalue"
_LANE: Final = "llvm.insertelement"


class Insertions:
    """Adds to `constants`. `links` gives what each deferred value was made from, and how."""

    def __init__(self, constants: dict[Value, Constant]) -> None:
        self.constants = constants
        self.links: dict[Value, tuple[Value, Update]] = {}

    def defer(self, op: Operation) -> bool:
        """Whether the op is a link. If not, those of its operands that are get worked out."""
        if not self.links and op.name not in (_MEMBER, _LANE):
            return False
        for index in range(1, op.operand_count()):
            self.settle(op.operand_at(index))
        update = self._update(op)
        if update is not None:
            self.links[op.result] = op.operand_at(0), update
        elif op.operand_count():
            self.settle(op.operand_at(0))
        return update is not None

    def settle(self, value: Value) -> None:
        if value not in self.links:
            return
        start, updates = value, []
        while start in self.links:
            start, update = self.links[start]
            updates.append(update)
        folded = insert_values(self.constants[start], updates[::-1])
        assert folded is not None
        del self.links[value]
        self.constants[value], value.name = folded, folded.text

    def _update(self, op: Operation) -> Update | None:
        """None unless the op is an insertion that is sure to fold."""
        if op.name not in (_MEMBER, _LANE) or op.operand_at(1) not in self.constants:
            return None
        path = self._path(op)
        if not path:
            return None
        container, value = op.operands[:2]
        type, start = container.type, self.constants.get(container)
        is_known = container in self.links or not (start is None or isinstance(start, Expression))
        is_scalable = isinstance(type, VectorType) and type.is_scalable()
        if not is_known or is_scalable:
            return None
        for index in path:
            if not index < member_count(type) <= MOST_WRITTEN_OUT:
                return None
            type = member_type(type, index)
        return path, self.constants[value]

    def _path(self, op: Operation) -> list[int]:
        if op.name == _MEMBER:
            return list(op.get("position"))
        lane = self.constants.get(op.operands[2])
        return [lane.bits] if isinstance(lane, Number) else []
