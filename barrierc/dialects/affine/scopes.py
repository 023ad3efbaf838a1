"""Which values an affine map may take as dimensions and as symbols.

A symbol stays the same throughout an affine scope, such as a function. A dimension may also be
the counter of an affine loop, or be computed affinely from other dimensions.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.common.mixed import known
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import BlockArgument, Operation, Region, Value

MOST_VALUES = 64
COUNTED_LOOPS = ("affine.for", "affine.parallel")
AFFINE_COMPUTATIONS = ("affine.apply", "affine.delinearize_index", "affine.linearize_index")
SIZE_OPERANDS = {"memref.alloc": "dynamicSizes", "memref.view": "sizes", "memref.subview": "sizes"}


def _opens_scope(op: Operation) -> bool:
    return op.definition.is_isolated or op.name == "gpu.launch"


def _region_of(value: Value) -> Region | None:
    block = value.defining_block()
    return None if block is None else block.region


def _is_pure(op: Operation) -> bool:
    definition = op.definition
    if definition.effects_of is None or not op.signature.verified:
        return definition.effects == PURE
    return definition.effects_of(op) == PURE


def is_counter(value: Value) -> bool:
    loop = value.block.parent() if isinstance(value, BlockArgument) else None
    return loop is not None and loop.name in COUNTED_LOOPS


def is_top_level(value: Value) -> bool:
    """Whether it is an index defined directly in a function or the like: the usual symbol."""
    block = value.defining_block()
    owner = None if block is None else block.parent()
    return owner is not None and owner.definition.is_isolated and value.type is INDEX


class AffineScope:
    """The affine scope around an op.

    To keep time linear, a question that involves too many values gets the answer `in_doubt`.
    """

    def __init__(self, op: Operation, in_doubt: bool = True) -> None:
        self.in_doubt = in_doubt
        self.outer_regions: set[Region | None] = set()  # where any index is a symbol
        inner, parent = op, op.parent()
        while parent is not None and inner.block is not None:
            if self.outer_regions or _opens_scope(parent):
                self.outer_regions.add(inner.block.region)
            if parent.definition.is_isolated:
                break
            inner, parent = parent, parent.parent()

    def is_symbol(self, value: Value) -> bool:
        return self._holds(value, self._symbol_needs)

    def is_dimension(self, value: Value) -> bool:
        return self._holds(value, self._dimension_needs)

    def _holds(self, value: Value, needs: Callable[[Value], Sequence[Value] | None]) -> bool:
        """`needs` gives the values on which the property depends, or None where it fails."""
        seen, pending = {value}, [value]
        while pending and len(seen) <= MOST_VALUES:
            current = pending.pop()
            needed = needs(current) if current.type is INDEX else None
            if needed is None:
                return False
            pending.extend([each for each in needed if each not in seen])
            seen.update(needed)
        return self.in_doubt or not pending

    def _symbol_needs(self, value: Value) -> Sequence[Value] | None:
        op = value.op
        if _region_of(value) in self.outer_regions:
            return ()
        if op is None:
            return None
        if op.name == "builtin.unrealized_conversion_cast" and self.in_doubt:
            return ()  # a lowering of other dialects has hidden where the value comes from
        if op.name == "memref.dim" and len(op.operands) == 2:
            return self._size_needs(*op.operands)
        return op.operands if _is_pure(op) else None

    def _size_needs(self, memory: Value, position: Value) -> Sequence[Value] | None:
        if _region_of(memory) in self.outer_regions:
            return ()
        maker, at = memory.op, known(position)
        while maker is not None and maker.name == "memref.cast" and maker.operands:
            maker = maker.operands[0].op
        if maker is None or at is None or maker.name not in SIZE_OPERANDS:
            return None
        type = maker.results[0].type if maker.results else None
        if not isinstance(type, MemRefType) or not 0 <= at < type.rank:
            return None
        if type.shape[at] != DYNAMIC:
            return ()
        # The maker may come later in a graph region, and so be unverified.
        sizes = maker.group(SIZE_OPERANDS[maker.name]) if maker.signature.verified else []
        return sizes[type.shape[:at].count(DYNAMIC) :][:1] or None

    def _dimension_needs(self, value: Value) -> Sequence[Value] | None:
        if value.op is not None and value.op.name in AFFINE_COMPUTATIONS:
            return () if _region_of(value) in self.outer_regions else value.op.operands
        return () if is_counter(value) or self.is_symbol(value) else None


def check_inputs(op: Operation, operands: Sequence[Value], dim_count: int) -> None:
    """The operands of a map or set must be valid as its dimensions, and then as its symbols."""
    scope = AffineScope(op)
    if not all(scope.is_dimension(each) for each in operands[:dim_count]):
        raise Invalid(
            "operand cannot be used as a dimension id",
            help="a dimension is a symbol, an affine loop's counter, or an affine.apply of those",
        )
    if not all(scope.is_symbol(each) for each in operands[dim_count:]):
        raise Invalid(
            "operand cannot be used as a symbol",
            help="a symbol must not change within the function, as a loop's counter does",
        )
