"""Rewrites contractions into products and reductions of rows.

%r = vector.contract {...} %a, %b, %c : vector<4xf32>, vector<4xf32> into f32
  =>  %0 = arith.mulf %a, %b
      %r = vector.reduction <add>, %0, %c

Each strategy has a form for some shapes. Any other contraction loses one loop at a time, until it
has such a shape or is one dot product.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from barrierc.dialects.llvm.types import is_compatible
from barrierc.dialects.vector.types import dimensions, with_dimensions
from barrierc.hints import NamedTuple
from barrierc.ir.builtin.affine import affine_map, variables
from barrierc.ir.builtin.shaped import VectorType, element_of, lane_width, vector
from barrierc.ir.builtin.types import INDEX, FloatType
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.maskable import masked, on_maskable
from barrierc.passes.vector.outer_products import multiply_add
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import (
    broadcast,
    combine,
    extract,
    has_arithmetic,
    insert,
    shape_cast,
    stack,
    transpose,
    vector_type,
)
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Patterns, Rewriter

PATTERNS = Patterns()  # these take the name of a strategy
PROMOTIONS = Patterns()  # for a pass that lowers the casts itself

M, N, K = range(3)  # the loops of a matrix product


class Indexed(NamedTuple):
    """An operand, and the loop that runs along each of its dimensions."""

    value: Value
    loops: list[int]

    def ordered(self, b: Rewriter, loops: Sequence[int]) -> Value:
        """With its dimensions in the order of `loops`, which may name others too."""
        order = [self.loops.index(loop) for loop in loops if loop in self.loops]
        return self.value if order == sorted(order) else transpose(b, self.value, order)

    def at(self, b: Rewriter, loop: int, index: int) -> Value:
        """The part that one turn of a loop uses."""
        if loop not in self.loops:
            return self.value
        return _extract_along(b, self.value, self.loops.index(loop), index)


class Contraction:
    def __init__(self, op: Operation, mask: Value | None) -> None:
        maps = [each.positions() for each in op.get("indexing_maps")]
        self.lhs, self.rhs, self.acc = map(Indexed, op.operands, maps)
        self.iterators: list[str] = list(op.get("iterator_types"))
        self.loops = list(range(len(self.iterators)))
        self.mask = None if mask is None else Indexed(mask, self.loops)
        self.kind: str = op.get("kind")
        self.fastmath = op.get("fastmath")
        self.type = op.result.type
        self.extents = {
            loop: extent
            for factor in (self.lhs, self.rhs)
            for loop, extent in zip(factor.loops, dimensions(vector_type(factor.value)))
        }

    def size(self, loop: int) -> int:
        return self.extents[loop][0]

    def is_scalable(self, *loops: int) -> bool:
        return any(self.extents[loop][1] for loop in loops)

    def summed(self) -> list[int]:
        return [loop for loop in self.loops if loop not in self.acc.loops]

    def shared(self, iterator: str) -> list[int]:
        """The loops of one kind that run along both factors."""
        both = sorted(set(self.lhs.loops) & set(self.rhs.loops))
        return [loop for loop in both if self.iterators[loop] == iterator]

    def is_matrix_by_matrix(self) -> bool:
        loops = [set(each.loops) for each in (self.lhs, self.rhs, self.acc)]
        return loops == [{M, K}, {K, N}, {M, N}]

    def is_matrix_by_vector(self) -> bool:
        ranks = sorted(len(each.loops) for each in (self.lhs, self.rhs, self.acc))
        return len(self.loops) == 2 and ranks == [1, 1, 2]

    def factors(self) -> tuple[Indexed, Indexed]:
        """The one that runs along the result's rows comes first."""
        keeps_order = self.acc.loops[0] in self.lhs.loops
        return (self.lhs, self.rhs) if keeps_order else (self.rhs, self.lhs)

    def combine(self, b: Rewriter, first: Value, second: Value) -> Value:
        return combine(b, self.kind, first, second, fastmath=self.fastmath)

    def dot(self, b: Rewriter, lhs: Value, rhs: Value, acc: Value | None = None) -> Value:
        products = combine(b, "mul", lhs, rhs, fastmath=self.fastmath)
        return masked(
            b,
            None if self.mask is None else self.mask.value,
            "vector.reduction",
            products,
            acc,
            result=element_of(self.type),
            kind=self.kind,
            fastmath=self.fastmath,
        )


def _extract_along(b: Rewriter, source: Value, axis: int, index: int) -> Value:
    if axis == 0:
        return extract(b, source, index)
    sizes = dimensions(vector_type(source))
    type = with_dimensions(sizes[:axis] + sizes[axis + 1 :], element_of(source.type))
    return stack(
        b,
        constant(b, 0, type),
        lambda at: _extract_along(b, extract(b, source, at), axis - 1, index),
    )


def _insert_along(b: Rewriter, part: Value, whole: Value, axis: int, index: int) -> Value:
    if axis == 0:
        return insert(b, part, whole, index)
    for at in range(vector_type(whole).shape[0]):
        row = extract(b, whole, at)
        whole = insert(b, _insert_along(b, extract(b, part, at), row, axis - 1, index), whole, at)
    return whole


def _promotion(old: Type, new: Type) -> str | None:
    """The cast from a factor's element to the accumulator's. Integers count as signed."""
    if isinstance(old, FloatType):
        if not isinstance(new, FloatType) or old.width == new.width:
            return None
        return "arith.extf" if old.width < new.width else "arith.truncf"
    if isinstance(new, FloatType):
        return None if old is INDEX else "arith.sitofp"
    if INDEX in (old, new):
        return "arith.index_cast"
    return "arith.extsi" if lane_width(old) < lane_width(new) else "arith.trunci"


def _promoted(b: Rewriter, factor: Value, like: Type) -> Value:
    type, element = factor.type, element_of(like)
    if element_of(type) is element:
        return factor
    cast = _promotion(element_of(type), element)
    assert cast is not None
    return b.value(
        cast, factor, result=type.with_element(element) if isinstance(type, VectorType) else element
    )


def _by_dot_products(b: Rewriter, c: Contraction) -> Value | None:
    """One reduction for each lane of the result."""
    if not (c.is_matrix_by_matrix() or (c.is_matrix_by_vector() and c.acc.loops == [0])):
        return None
    if c.mask is not None or c.is_scalable(*c.acc.loops):
        return None
    unrolled(prod(map(c.size, c.acc.loops)))
    left, right = [each.ordered(b, c.loops) for each in c.factors()]
    result = constant(b, 0, c.type)
    row_count, *column_count = vector_type(result).shape
    columns: list[Value] = []
    for i in range(row_count):
        row = extract(b, left, i)
        if not column_count:
            result = insert(b, c.dot(b, row, right), result, i)
            continue
        for j in range(*column_count):
            if i == 0:
                columns.append(extract(b, right, j))
            result = insert(b, c.dot(b, row, columns[j]), result, i, j)
    return c.combine(b, result, c.acc.value)


def _by_outer_products(b: Rewriter, c: Contraction) -> Value | None:
    """One outer product for each term of the sum."""
    if not (c.is_matrix_by_matrix() or c.is_matrix_by_vector()) or c.is_scalable(*c.summed()):
        return None
    if c.is_scalable(*c.acc.loops[:-1]):
        return None
    order = [*c.summed(), *c.acc.loops]
    unrolled(prod(map(c.size, order[:-1])))
    factors = [each.ordered(b, order) for each in c.factors()]
    mask = None if c.mask is None else c.mask.ordered(b, order)
    result = c.acc.value
    for at in range(c.size(order[0])):
        rows = [extract(b, each, at) for each in factors]
        rows = [_promoted(b, each, c.type) for each in rows]
        lanes = None if mask is None else extract(b, mask, at)
        result = masked(b, lanes, "vector.outerproduct", *rows, result, result=c.type, kind=c.kind)
    return result


def _by_intrinsic(b: Rewriter, c: Contraction) -> Value | None:
    """LLVM stores matrices by columns, so it sees ours transposed, and (AB)' is B'A'."""
    element = element_of(c.type)
    if not c.is_matrix_by_matrix() or c.mask is not None or c.is_scalable(*c.loops):
        return None
    if c.kind != "add" or not is_compatible(element):
        return None
    rows, columns, depth = map(c.size, (M, N, K))
    left, right = c.lhs.ordered(b, [M, K]), c.rhs.ordered(b, [K, N])
    left = shape_cast(b, left, vector(rows * depth, element))
    right = shape_cast(b, right, vector(depth * columns, element))
    flat = b.value(
        "llvm.intr.matrix.multiply",
        right,
        left,
        result=vector(rows * columns, element),
        lhs_rows=columns,
        lhs_columns=depth,
        rhs_columns=rows,
    )
    product = Indexed(shape_cast(b, flat, vector([rows, columns], element)), [M, N])
    return c.combine(b, c.acc.value, product.ordered(b, c.acc.loops))


def _by_lanes(b: Rewriter, c: Contraction) -> Value | None:
    """A sum of one term is an elementwise multiply-add."""
    summed = c.summed()
    if c.mask is not None or c.is_scalable(*c.loops) or prod(map(c.size, summed)) > 1:
        return None

    def spread(factor: Indexed) -> Indexed:
        missing = [loop for loop in c.acc.loops if loop not in factor.loops]
        if not missing:
            return factor
        loops = [*missing, *factor.loops]
        type = vector([c.size(loop) for loop in loops], element_of(c.type))
        return Indexed(broadcast(b, factor.value, type), loops)

    def only_term(factor: Value) -> Value:
        return extract(b, factor, *[0] * (vector_type(factor).rank - len(c.acc.loops)))

    factors = [spread(each) for each in (c.lhs, c.rhs)]
    ordered = [
        each.ordered(b, [*[loop for loop in each.loops if loop in summed], *c.acc.loops])
        for each in factors
    ]
    lhs, rhs = map(only_term, ordered)
    return multiply_add(b, c.kind, lhs, rhs, c.acc.value, fastmath=c.fastmath)


STRATEGIES: dict[str, Callable[[Rewriter, Contraction], Value | None]] = {
    "dot": _by_dot_products,
    "llvmintr": _by_intrinsic,
    "outerproduct": _by_outer_products,
    "parallelarith": _by_lanes,
}


def _one_turn(b: Rewriter, c: Contraction, loop: int, index: int, acc: Indexed) -> Value:
    """The contraction without `loop`, for one of its indices."""
    operands = c.lhs, c.rhs, acc
    rest = [each for each in c.loops if each != loop]
    renamed = dict(zip(rest, variables(len(rest), 0), strict=True))
    maps = [[renamed[each] for each in operand.loops if each != loop] for operand in operands]
    parts = [operand.at(b, loop, index) for operand in operands]
    return masked(
        b,
        None if c.mask is None else c.mask.at(b, loop, index),
        "vector.contract",
        *parts,
        result=parts[-1].type,
        indexing_maps=[affine_map(len(rest), 0, each) for each in maps],
        iterator_types=[c.iterators[each] for each in rest],
        kind=c.kind,
        fastmath=c.fastmath,
    )


def _peel_loop(b: Rewriter, c: Contraction) -> Value | None:
    """Batches go first, then the loops of one factor, and then the sums but the last."""
    if len(c.loops) == 1:
        return c.dot(b, c.lhs.value, c.rhs.value, c.acc.value)
    sums = c.shared("reduction")
    operands = [c.lhs, c.rhs] if c.mask is None else [c.lhs, c.rhs, c.mask]
    keeps_rows = all(each.loops[-1] == sums[-1] for each in operands)
    split = [loop for loop in c.loops if not (keeps_rows and loop == sums[-1])]
    if c.is_scalable(*split):
        return None
    unrolled(prod(map(c.size, split)))
    free = [loop for loop in (*c.lhs.loops, *c.rhs.loops) if loop not in sums]
    loop = [*c.shared("parallel"), *free, *sums][0]
    if loop not in c.acc.loops:
        result = c.acc.value
        for index in range(c.size(loop)):
            result = _one_turn(b, c, loop, index, Indexed(result, c.acc.loops))
        return result
    result, axis = constant(b, 0, c.type), c.acc.loops.index(loop)
    for index in range(c.size(loop)):
        result = _insert_along(b, _one_turn(b, c, loop, index, c.acc), result, axis, index)
    return result


def _can_promote(op: Operation) -> bool:
    old, new = element_of(op.type_of("lhs")), element_of(op.result.type)
    is_arithmetic = has_arithmetic("mul", old) and has_arithmetic("mul", new)
    return old is not new and is_arithmetic and _promotion(old, new) is not None


@on_maskable(PROMOTIONS, "vector.contract")
def promote_factors(op: Operation, b: Rewriter, mask: Value | None) -> Value | None:
    if not _can_promote(op):
        return None
    type = op.result.type
    factors = [_promoted(b, op.value(name), type) for name in ("lhs", "rhs")]
    return masked(b, mask, op.name, *factors, op.value("acc"), result=type, extra=op.attributes())


@on_maskable(PATTERNS, "vector.contract")
def lower_contraction(
    op: Operation, b: Rewriter, mask: Value | None, strategy: str
) -> Value | None:
    c = Contraction(op, mask)
    if not has_arithmetic(c.kind, c.type) or not has_arithmetic("mul", c.lhs.value.type):
        return None
    if any(c.iterators[loop] == "reduction" for loop in c.acc.loops):
        return None
    if element_of(c.lhs.value.type) is element_of(c.type):
        return STRATEGIES[strategy](b, c) or _peel_loop(b, c)
    if strategy == "outerproduct" and _can_promote(op) and (result := _by_outer_products(b, c)):
        return result
    return promote_factors(op, b, mask)
