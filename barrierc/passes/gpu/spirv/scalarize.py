"""Computes lane by lane with the vectors that SPIR-V lacks: long ones, and those of a higher rank.

Each result is put together again by `vector.from_elements`, which its users then look through.
Those ops are dead in the end, and canonicalization removes them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import product
from math import prod

from barrierc.ir.builder import Builder
from barrierc.ir.builtin.elements import lanes_of
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import I1, INDEX
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.passes.gpu.reductions import combine, constant
from barrierc.rewrite.constants import from_lanes
from barrierc.rewrite.limits import unrolled
from barrierc.semantics.operations import operation_of

Position = tuple[int, ...]
Lanes = dict[Position, Value]  # in row-major order
Rule = Callable[[Operation, Builder], Iterable[Value] | None]  # gives the result's lanes

_LONGEST = 4
_CARRIERS = ("scf.for", "scf.if", "scf.while", "scf.yield", "scf.condition")
_MASKS = ("vector.constant_mask", "vector.create_mask")  # SPIR-V has them at no length


def _is_wide(type: Type) -> bool:
    is_fixed = isinstance(type, VectorType) and not type.is_scalable()
    return is_fixed and (len(_shape(type)) > 1 or sum(_shape(type)) > _LONGEST)


def _shape(type: Type) -> Position:
    return type.shape if isinstance(type, VectorType) else ()


def _positions(type: Type) -> list[Position]:
    return list(product(*map(range, _shape(type))))


def _lanes(b: Builder, value: Value) -> Lanes:
    positions = _positions(value.type)
    if not isinstance(value.type, VectorType):
        return {(): value}
    if whole := value.defined_by("vector.from_elements"):
        return dict(zip(positions, whole.operands, strict=True))
    return {at: b.value("vector.extract", value, static_position=at) for at in positions}


def _joined(b: Builder, type: Type, lanes: list[Value]) -> Value:
    is_vector = isinstance(type, VectorType)
    return b.value("vector.from_elements", lanes, result=type) if is_vector else lanes[0]


def refuse_huge_vectors(root: Operation) -> None:
    for op in root.walk():
        try:
            for type in op.signature.operand_types + op.signature.result_types:
                unrolled(prod(_shape(type)))
        except Invalid as fault:
            raise op.locate(fault) from None


def scalarize(root: Operation) -> None:
    for op in root.walk():
        types = op.signature.operand_types + op.signature.result_types
        if not (any(map(_is_wide, types)) or op.name in _MASKS):
            continue
        b = Builder(op.location)
        b.place_before(op)
        rule = _elementwise if operation_of(op) and len(op.results) == 1 else _RULES.get(op.name)
        if op.name in _CARRIERS:
            _carry_lanes(op, b)
        elif rule is not None and (lanes := rule(op, b)) is not None:
            op.replace_uses([_joined(b, op.result.type, list(lanes))])
            op.erase()


# Control flow


def _parts(type: Type) -> list[Type]:
    return [element_of(type)] * len(_positions(type)) if _is_wide(type) else [type]


def _rejoin(b: Builder, old: Iterable[Value], new: Iterable[Value]) -> None:
    parts = iter(new)
    for value in old:
        lanes = [next(parts) for _ in _parts(value.type)]
        value.replace_uses(_joined(b, value.type, lanes) if _is_wide(value.type) else lanes[0])


def _carry_lanes(op: Operation, b: Builder) -> None:
    groups = [
        [
            lane
            for value in op.group(name)
            for lane in (_lanes(b, value).values() if _is_wide(value.type) else [value])
        ]
        for name in op.definition.operands
    ]
    results = [part for type in op.signature.result_types for part in _parts(type)]
    regions = [Region(region.take_blocks()) for region in op.regions]
    made = b.create(op.name, *groups, results=results, regions=regions, extra=op.attributes())
    _rejoin(b, op.results, made.results)
    op.erase()
    for block in [block for region in regions for block in region.blocks]:
        _split_arguments(block, b)


def _split_arguments(block: Block, b: Builder) -> None:
    old = block.arguments
    block.set_arguments([])
    new = [block.add_argument(part, each.location) for each in old for part in _parts(each.type)]
    b.place_at_start(block)
    _rejoin(b, old, new)


# Computations


def _elementwise(op: Operation, b: Builder) -> Iterable[Value]:
    operands, type = [_lanes(b, each) for each in op.operands], element_of(op.result.type)
    return [
        b.value(
            "math.fma" if op.name == "vector.fma" else op.name,
            *[lanes.get(at) or lanes[()] for lanes in operands],
            result=type,
            extra=op.attributes(),
        )
        for at in _positions(op.result.type)
    ]


def _constant(op: Operation, b: Builder) -> Iterable[Value] | None:
    numbers, element = lanes_of(op.attribute("value")), element_of(op.result.type)
    if numbers is None:
        return None
    values = [b.value("arith.constant", value=from_lanes(element, [each])) for each in numbers]
    return values * (len(_positions(op.result.type)) // len(values))


def _poison(op: Operation, b: Builder) -> Iterable[Value]:
    type = op.result.type
    return [b.value("ub.poison", result=element_of(type))] * len(_positions(type))


def _mask(op: Operation, b: Builder) -> Iterable[Value] | None:
    if op.type_of("result").is_scalable() or not _shape(op.result.type):
        return None
    bounds = op.operands or [constant(b, size, INDEX) for size in op.get("mask_dim_sizes")]
    lanes: list[Value] = []
    for at in _positions(op.result.type):
        lanes.append(constant(b, 1, I1))
        for index, bound in zip(at, bounds, strict=True):
            is_inside = b.value("arith.cmpi", constant(b, index, INDEX), bound, predicate="slt")
            lanes[-1] = b.value("arith.andi", lanes[-1], is_inside)
    return lanes


def _reduction(op: Operation, b: Builder) -> Iterable[Value]:
    values = [*op.group("acc"), *_lanes(b, op.value("vector")).values()]
    return [reduce(lambda left, right: combine(b, op.get("kind"), left, right), values)]


# Rearrangements


def _gathering(source_of: Callable[[Operation, Position], Iterable[int]]) -> Rule:
    def gather(op: Operation, b: Builder) -> Iterable[Value] | None:
        lanes = _lanes(b, op.operands[0])
        found = [lanes.get(tuple(source_of(op, at))) for at in _positions(op.result.type)]
        return None if None in found else filter(None, found)  # a position is dynamic or poison

    return gather


def _scattering(target_of: Callable[[Operation, Position], Iterable[int]]) -> Rule:
    def scatter(op: Operation, b: Builder) -> Iterable[Value] | None:
        part, whole = [_lanes(b, each) for each in op.operands[:2]]
        moved = {tuple(target_of(op, at)): lane for at, lane in part.items()}
        return (whole | moved).values() if moved.keys() <= whole.keys() else None

    return scatter


def _within(op: Operation, at: Position) -> Position:
    return (*op.get("static_position"), *at)


def _broadcast_from(op: Operation, at: Position) -> Iterable[int]:
    shape = _shape(op.operands[0].type)
    return [index % size for index, size in zip(at[len(at) - len(shape) :], shape, strict=True)]


def _transposed_from(op: Operation, at: Position) -> Iterable[int]:
    return [index for _, index in sorted(zip(op.get("permutation"), at, strict=True))]


def _sliced_from(op: Operation, at: Position) -> Iterable[int]:
    return map(sum, zip(at, [*op.get("offsets"), *[0] * len(at)]))


def _sliced_into(op: Operation, at: Position) -> Iterable[int]:
    offsets = op.get("offsets")
    return map(sum, zip(offsets, [0] * (len(offsets) - len(at)) + list(at), strict=True))


_RULES: dict[str, Rule] = {
    "arith.constant": _constant,
    "ub.poison": _poison,
    **dict.fromkeys(_MASKS, _mask),
    "vector.fma": _elementwise,
    "vector.reduction": _reduction,
    "vector.step": lambda op, b: [constant(b, at, INDEX) for (at,) in _positions(op.result.type)],
    "vector.shape_cast": lambda op, b: _lanes(b, op.operands[0]).values(),
    "vector.extract": _gathering(_within),
    "vector.broadcast": _gathering(_broadcast_from),
    "vector.transpose": _gathering(_transposed_from),
    "vector.extract_strided_slice": _gathering(_sliced_from),
    "vector.insert": _scattering(_within),
    "vector.insert_strided_slice": _scattering(_sliced_into),
}
