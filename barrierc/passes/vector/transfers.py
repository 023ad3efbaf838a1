"""A transfer as plain data, from which rewrites derive smaller or simpler ones."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from barrierc.dialects.vector.types import dimensions, with_dimensions
from barrierc.hints import Any, NamedTuple
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.affine import AffineMap, affine_map
from barrierc.ir.builtin.affine_expressions import constant, dim
from barrierc.ir.builtin.shaped import ShapedType, TensorType, VectorType
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.affine.compose import composed
from barrierc.rewrite.canonical.vector.building import transferred

READ = "vector.transfer_read"
WRITE = "vector.transfer_write"


class Transfer(NamedTuple):
    """`axes` gives the dimension of `base` along which each of `type` runs; None broadcasts.

    Only a read has `padding`.
    """

    base: Value
    indices: Sequence[Value]
    type: VectorType
    axes: Sequence[int | None]
    in_bounds: Sequence[bool]
    mask: Value | None
    padding: Value | None

    @property
    def base_type(self) -> ShapedType:
        assert isinstance(self.base.type, ShapedType)
        return self.base.type

    def moves_scalars(self) -> bool:
        """Whether each lane is one element of the base."""
        return self.base_type.element is self.type.element

    def updated(self) -> list[Value]:
        """The tensor of which a write gives a new version, if it is one."""
        return (
            [self.base] if self.padding is None and isinstance(self.base.type, TensorType) else []
        )

    def with_dimensions(self, kept: Sequence[int]) -> Transfer:
        """Reorder or drop dimensions of the vector. The mask stays as it is."""
        sizes = dimensions(self.type)
        return self._replace(
            type=with_dimensions([sizes[at] for at in kept], self.type.element),
            axes=[self.axes[at] for at in kept],
            in_bounds=[self.in_bounds[at] for at in kept],
        )

    def map(self) -> AffineMap:
        return _permutation_map(len(self.indices), tuple(self.axes))

    def create(self, b: Builder, written: Value | None = None) -> Operation:
        """The op: a write if it is given what to write, and else a read."""
        attributes: dict[str, Any] = {"permutation_map": self.map(), "in_bounds": self.in_bounds}
        address = self.base, self.indices
        if written is None:
            return b.create(
                READ, *address, self.padding, self.mask, results=[self.type], **attributes
            )
        types = [each.type for each in self.updated()]
        return b.create(WRITE, written, *address, self.mask, results=types, **attributes)

    def read(self, b: Builder) -> Value:
        return self.create(b).result

    def write(self, b: Builder, value: Value) -> list[Value]:
        return self.create(b, value).results


@cache
def _permutation_map(rank: int, axes: tuple[int | None, ...]) -> AffineMap:
    return affine_map(rank, 0, [constant(0) if axis is None else dim(axis) for axis in axes])


def transfer_of(op: Operation) -> Transfer:
    return Transfer(
        op.value("base"),
        op.group("indices"),
        transferred(op),
        op.get("permutation_map").positions(),
        op.get("in_bounds"),
        op.optional("mask"),
        op.value("padding") if op.name == READ else None,
    )


def apply(b: Builder, map: AffineMap, operands: Sequence[Value]) -> Value:
    """An affine.apply that absorbs those which feed it."""
    map, operands = composed(map, operands)
    return b.value("affine.apply", operands, map=map)
