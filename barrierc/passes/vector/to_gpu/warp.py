"""Matrices as the registers of `nvgpu.mma.sync`.

A matrix is cut into tiles of 8 rows. Four lanes share each row, so a lane holds a few adjacent
elements of each tile: one row of its own vector. The tiles go down the matrix first, then across.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from barrierc.dialects.common.mixed import index_value
from barrierc.dialects.nvgpu.matrices import FACTORS
from barrierc.dialects.nvgpu.types import is_shared
from barrierc.hints import NamedTuple
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.affine import affine_map
from barrierc.ir.builtin.affine_expressions import AffineExpr, dim
from barrierc.ir.builtin.elements import splat
from barrierc.ir.builtin.shaped import VectorType, vector
from barrierc.ir.builtin.types import I32, bit_width
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.to_gpu.subgroup import ELEMENTWISE
from barrierc.passes.vector.to_gpu.webs import (
    CONTRACT,
    C,
    Emitter,
    K,
    M,
    N,
    Planner,
    Target,
    product_layout,
    whole_tile,
)
from barrierc.passes.vector.transfers import READ, WRITE, apply, transfer_of
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    extract,
    extract_slice,
    insert,
    poison,
    stack,
    vector_type,
)
from barrierc.rewrite.constants import filled, uniform_scalar

_SLICE = "vector.extract_strided_slice"
_TILE_ROWS = 8
_LANES_PER_ROW = 4
_LANE = dim(0)

Corner = tuple[int, int]  # the row and column at which a tile starts


class Fragment(NamedTuple):
    """A lane's part of a matrix: `width` elements of each tile."""

    matrix: VectorType
    width: int

    def corners(self) -> list[Corner]:
        rows, columns = self.matrix.shape
        starts = product(range(0, columns, _LANES_PER_ROW * self.width), range(0, rows, _TILE_ROWS))
        return [(row, column) for column, row in starts]

    def type(self) -> VectorType:
        return vector([len(self.corners()), self.width], self.matrix.element)

    def place(self, corner: Corner, at: int = 0) -> tuple[AffineExpr, AffineExpr]:
        """The row and column of the lane's element number `at` in a tile."""
        row, first = _LANE // _LANES_PER_ROW, _LANE % _LANES_PER_ROW * self.width
        return row + corner[0], first + (corner[1] + at)


def _fragment(value: Value, role: str) -> Fragment | None:
    type = vector_type(value)
    if type.element not in FACTORS and type.element is not I32:
        return None
    width = 2 if role == C else max(1, 32 // bit_width(type.element))
    rows, columns = type.shape
    return (
        None if rows % _TILE_ROWS or columns % (_LANES_PER_ROW * width) else Fragment(type, width)
    )


def _indices(b: Builder, op: Operation, lane: Value, place: Sequence[AffineExpr]) -> list[Value]:
    """Those of the transfer, moved to a row and column that depend on the lane."""
    indices = list(op.group("indices"))
    for axis, offset in zip(op.get("permutation_map").positions(), place, strict=True):
        if axis is not None:
            indices[axis] = apply(b, affine_map(2, 0, [dim(1) + offset]), [lane, indices[axis]])
    return indices


def _ldmatrix_transposes(op: Operation, fragment: Fragment) -> bool | None:
    """None if ldmatrix cannot do the read."""
    transfer, bits = transfer_of(op), bit_width(fragment.matrix.element)
    fits = fragment.width * bits == 32 and len(fragment.corners()) in (1, 2, 4)
    if not fits or not is_shared(op.type_of("base").space) or None in transfer.axes:
        return None
    last = len(transfer.indices) - 1
    if last not in transfer.axes or not (bits == 16 or transfer.map().is_minor_identity()):
        return None
    return transfer.axes[0] == last


def _held_corners(value: Value, fragment: Fragment) -> list[Corner]:
    """The order of a twin's tiles. A transposing read that is only sliced goes across first."""
    read = value.defined_by(READ)
    goes_across = read and _ldmatrix_transposes(read, fragment)
    if goes_across and all(user.name == _SLICE for user in value.users()):
        return sorted(fragment.corners())
    return fragment.corners()


def _ldmatrix(
    b: Builder, op: Operation, fragment: Fragment, transposes: bool, across: bool
) -> Value:
    """Each eight lanes give the addresses of the rows of one tile, as it lies in memory."""
    (rows, columns), lane = fragment.matrix.shape, b.value("gpu.lane_id")
    if not transposes:
        place = _LANE % rows, _LANE // rows * (_LANES_PER_ROW * fragment.width)
    elif across:
        place = _LANE // columns * _TILE_ROWS, _LANE % columns
    else:
        place = _LANE % rows - _LANE % _TILE_ROWS, _LANE // rows * _TILE_ROWS + _LANE % _TILE_ROWS
    return b.value(
        "nvgpu.ldmatrix",
        op.value("base"),
        _indices(b, op, lane, place),
        result=fragment.type(),
        transpose=transposes,
        numTiles=len(fragment.corners()),
    )


def _load_by_lane(b: Builder, op: Operation, fragment: Fragment) -> Value:
    base, element, lane = op.value("base"), fragment.matrix.element, b.value("gpu.lane_id")
    held = broadcast(b, b.value("arith.constant", value=filled(element, 0)), fragment.type())
    is_adjacent = op.get("permutation_map").is_minor_identity()
    for tile, corner in enumerate(fragment.corners()):
        for at in range(1 if is_adjacent else fragment.width):
            index_value(b, tile * fragment.width + at)  # unused, but upstream's output has it
            indices = _indices(b, op, lane, fragment.place(corner, at))
            if is_adjacent:
                part = b.value("vector.load", base, indices, result=vector(fragment.width, element))
                held = insert(b, part, held, tile)
            else:
                held = insert(b, b.value("memref.load", base, indices), held, tile, at)
    return held


def plan_read(op: Operation, role: str) -> Emitter | None:
    fragment = _fragment(op.result, role)
    if fragment is None or whole_tile(op) is None:
        return None
    transposes = _ldmatrix_transposes(op, fragment)
    if transposes is None:
        return lambda b: _load_by_lane(b, op, fragment)
    across = _held_corners(op.result, fragment) == sorted(fragment.corners())
    return lambda b: _ldmatrix(b, op, fragment, transposes, across)


def plan_write(op: Operation, role: str) -> Emitter | None:
    fragment = _fragment(op.operands[0], role)
    if fragment is None or not whole_tile(op) or not op.get("permutation_map").is_minor_identity():
        return None

    def emit(b: Builder, held: Value) -> None:
        lane = b.value("gpu.lane_id")
        for tile, corner in enumerate(fragment.corners()):
            index_value(b, tile * fragment.width)  # unused, but upstream's output has it
            part = extract(b, held, tile)
            indices = _indices(b, op, lane, fragment.place(corner))
            b.create("vector.store", part, op.value("base"), indices)

    return emit


def plan_slice(op: Operation, role: str) -> Emitter | None:
    whole, part = _fragment(op.operands[0], role), _fragment(op.result, role)
    if whole is None or part is None:
        return None
    top, left = [*op.get("offsets"), 0, 0][:2]
    held = _held_corners(op.operands[0], whole)
    wanted = [(top + row, left + column) for row, column in part.corners()]
    if wanted[0] not in held:
        return None
    tiles = [held.index(corner) for corner in wanted]
    if tiles == list(range(tiles[0], tiles[0] + len(tiles))):
        return lambda b, source: extract_slice(b, source, [tiles[0], 0], part.type().shape)
    return lambda b, source: stack(
        b, poison(b, part.type()), lambda at: extract(b, source, tiles[at])
    )


def plan_product(op: Operation, role: str) -> Emitter | None:
    if product_layout(op) != [[M, K], [N, K], [M, N]] or op.type_of("lhs").element not in FACTORS:
        return None
    shape = [*op.type_of("acc").shape, op.type_of("lhs").shape[1]]
    return lambda b, *held: b.value("nvgpu.mma.sync", *held, result=held[2].type, mmaShape=shape)


def plan_constant(op: Operation, role: str) -> Emitter | None:
    fragment, scalar = _fragment(op.result, role), uniform_scalar(op.get("value"))
    if fragment is None or scalar is None:
        return None
    return lambda b: b.value("arith.constant", value=splat(fragment.type(), scalar))


def plan_broadcast(op: Operation, role: str) -> Emitter | None:
    fragment = _fragment(op.result, role)
    if fragment is None or isinstance(op.operands[0].type, VectorType):
        return None
    return lambda b: broadcast(b, op.operands[0], fragment.type())


def plan_elementwise(op: Operation, role: str) -> Emitter | None:
    source, fragment = _fragment(op.operands[0], role), _fragment(op.result, role)
    if source is None or fragment is None or source.width != fragment.width:
        return None
    return lambda b, *held: b.value(op.name, *held, result=fragment.type(), extra=op.attributes())


_PLANNERS: dict[str, Planner] = {
    READ: plan_read,
    WRITE: plan_write,
    CONTRACT: plan_product,
    _SLICE: plan_slice,
    "arith.constant": plan_constant,
    "vector.broadcast": plan_broadcast,
    **dict.fromkeys(ELEMENTWISE, plan_elementwise),
}
TARGET = Target(_PLANNERS, rhs=[N, K], seeds=frozenset([CONTRACT]))
