"""Simplifies masks, and the accesses whose masks are known."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.arith.ops import vscale_factor
from barrierc.dialects.common.mixed import Mixed, dynamic_part, known
from barrierc.dialects.vector.masks import CONSTANT_MASK, CREATE_MASK, MASK
from barrierc.dialects.vector.types import dimensions
from barrierc.ir.builtin.shaped import MemRefType, VectorType
from barrierc.ir.builtin.types import I1
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.canonical.vector.building import is_masked, position_of, shape_of, vector_type
from barrierc.rewrite.canonical.vector.slices import offsets_of
from barrierc.rewrite.constants import Constants, filled, integer_in
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter

PATTERNS = Patterns()
KNOWN_MASKS = Patterns()  # the lowering wants these too

# How many lanes are set along each dimension.
Bounds = Sequence[Mixed]


def _bounds_of(mask: Value) -> Bounds | None:
    fixed, maker = mask.defined_by(CONSTANT_MASK.name), mask.defined_by(CREATE_MASK.name)
    if fixed is not None:
        return list(fixed.get("mask_dim_sizes"))
    return None if maker is None else maker.operands


def _make_mask(b: Rewriter, bounds: Bounds, type: Type) -> Value:
    sizes = [each for each in bounds if isinstance(each, int)]
    if not sizes:
        return b.value(CREATE_MASK.name, dynamic_part(bounds), result=type)
    limits = shape_of(type) or (1,)
    sizes = list(map(min, sizes, limits)) if min(sizes) > 0 else [0] * len(sizes)
    return b.value(CONSTANT_MASK.name, result=type, mask_dim_sizes=sizes)


def uniform_mask(mask: Value) -> bool | None:
    """True if every lane is known to be set, and False if none is."""
    bounds, type = _bounds_of(mask), vector_type(mask)
    if bounds is None:
        lane = integer_in(mask)
        return None if lane is None else lane != 0
    numbers = [known(each) for each in bounds]
    if any(each is not None and each <= 0 for each in numbers):
        return False
    if type.is_scalable() and isinstance(bounds[0], Value):
        return None
    pairs = zip(numbers, type.shape or (1,), strict=True)
    return all(each is not None and each >= size for each, size in pairs) or None


@CONSTANT_MASK.folder
def fold_constant_mask(op: Operation, constants: Constants) -> Attribute | None:
    lane = uniform_mask(op.result)
    return None if lane is None else filled(op.result.type, int(lane))


def _vscale_multiple(value: Value) -> int | None:
    if value.defined_by("vector.vscale"):
        return 1
    product = value.defined_by("arith.muli")
    return None if product is None else vscale_factor(product)


@KNOWN_MASKS.on(CREATE_MASK.name, benefit=2)
def make_mask_constant(op: Operation, b: Rewriter) -> Value | None:
    sizes: list[int] = []
    extents = dimensions(vector_type(op.result)) or [(1, False)]
    for bound, (size, scalable) in zip(op.operands, extents, strict=True):
        number, multiple = constant_integer(bound), _vscale_multiple(bound)
        if number is not None and not (scalable and number > 0):
            sizes.append(number)
        elif multiple is not None and multiple >= size:
            sizes.append(size)
        else:
            return None
    return _make_mask(b, sizes, op.result.type)


@KNOWN_MASKS.on("vector.extract_strided_slice", benefit=2)
def slice_constant_mask(op: Operation, b: Rewriter) -> Value | None:
    maker = op.value("source").defined_by(CONSTANT_MASK.name)
    if maker is None:
        return None
    pairs = zip(maker.get("mask_dim_sizes"), offsets_of(op), strict=True)
    return _make_mask(b, [size - offset for size, offset in pairs], op.result.type)


@PATTERNS.on("vector.extract_strided_slice")
def slice_mask(op: Operation, b: Rewriter) -> Value | None:
    maker = op.value("source").defined_by(CREATE_MASK.name)
    if maker is None:
        return None
    bounds = list(maker.operands)
    for axis, offset in enumerate(op.get("offsets")):
        bounds[axis] = b.value("arith.subi", bounds[axis], constant(b, offset, bounds[axis].type))
    return _make_mask(b, bounds, op.result.type)


@PATTERNS.on("vector.extract", benefit=2)
def row_of_mask(op: Operation, b: Rewriter) -> Value | None:
    source, position, type = op.value("source"), position_of(op), op.result.type
    bounds = _bounds_of(source)
    if bounds is None or not position:
        return None
    is_set = True
    for index, bound, (size, scalable) in zip(position, bounds, dimensions(vector_type(source))):
        number = known(bound)
        if number is not None and number <= (index if isinstance(index, int) else 0):
            return constant(b, 0, type)
        is_whole = number is not None and number >= size and not scalable
        is_set &= is_whole or (number is not None and isinstance(index, int))
    if not is_set:
        return None
    if not isinstance(type, VectorType):
        return constant(b, 1, type)
    return _make_mask(b, bounds[len(position) :], type)


@PATTERNS.on("vector.transpose")
def transpose_mask(op: Operation, b: Rewriter) -> Value | None:
    bounds, order = _bounds_of(op.value("vector")), op.get("permutation")
    if bounds is None or not order:
        return None
    return _make_mask(b, [bounds[axis] for axis in order], op.result.type)


@PATTERNS.on("vector.shape_cast")
def drop_unit_dimensions(op: Operation, b: Rewriter) -> Value | None:
    source, type = op.value("source"), vector_type(op.result)
    bounds, sizes = _bounds_of(source), dimensions(vector_type(source))
    if bounds is None or not type.rank or sizes[: type.rank] != dimensions(type):
        return None
    if any(known(each) != 1 for each in bounds[type.rank :]):
        return None
    return _make_mask(b, bounds[: type.rank], type)


@KNOWN_MASKS.on("vector.maskedload", "vector.expandload", "vector.gather")
def skip_load(op: Operation, b: Rewriter) -> Value | None:
    if is_masked(op) or uniform_mask(op.value("mask")) is not False:
        return None
    return op.value("pass_thru")


@KNOWN_MASKS.on("vector.maskedstore", "vector.compressstore", "vector.scatter")
def skip_store(op: Operation, b: Rewriter) -> list[Value] | None:
    if uniform_mask(op.value("mask")) is not False:
        return None
    return [op.value("base")] * len(op.results)


@KNOWN_MASKS.on(
    "vector.maskedload", "vector.expandload", "vector.maskedstore", "vector.compressstore"
)
def access_every_lane(op: Operation, b: Rewriter) -> Operation | None:
    base: MemRefType = op.type_of("base")
    if not uniform_mask(op.value("mask")):
        return None
    if base.rank < op.type_of("mask").rank or isinstance(base.element, VectorType):
        return None
    address, alignment = (op.value("base"), op.group("indices")), op.get("alignment")
    if op.results:
        return b.create("vector.load", *address, results=[op.result.type], alignment=alignment)
    return b.create("vector.store", op.value("valueToStore"), *address, alignment=alignment)


@PATTERNS.on(MASK.name)
def unwrap_mask(op: Operation, b: Rewriter) -> Replacement:
    """For a mask that is all set, or that has no op to apply to."""
    *inside, terminator = op.regions[0].ops()
    mask, passthru = op.value("mask"), op.optional("passthru")
    if not inside and passthru is not None:
        if not isinstance(passthru.type, VectorType):
            return None
        if passthru.type.with_element(I1) is not mask.type:
            return None
        return b.value("arith.select", mask, terminator.operand_at(0), passthru)
    if op.block is None or (inside and not uniform_mask(mask)):
        return None
    for masked in inside:
        b.move(masked, op.block, op)
    return terminator.operands
