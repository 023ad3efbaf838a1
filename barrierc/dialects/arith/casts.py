"""Conversions between number types."""

from collections.abc import Callable
from functools import partial

from barrierc.dialects.arith import arith
from barrierc.dialects.arith.attributes import (
    FASTMATH,
    FASTMATH_FORMAT,
    FIXED_INTEGER_LIKE,
    FLOAT_LIKE,
    INTEGER_LIKE,
    SIZED_INTEGER,
)
from barrierc.dialects.arith.ops import ROUNDS, WRAPS, Options, computes, format_of, kinds_of
from barrierc.ir.builtin.shaped import TensorType, element_of, shapes_compatible
from barrierc.ir.builtin.types import INDEX, bit_width, quoted_types
from barrierc.ir.constraints import (
    ANY_FLOAT,
    SIGNLESS_OR_INDEX,
    Constraint,
    any_of,
    memref_of,
    scalar_or_container,
)
from barrierc.ir.declaration import PURE, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import ELEMENTWISE, SAME_OPERANDS_AND_RESULT_SHAPE, Check, Holds
from barrierc.syntax import kinds

MAYBE_FAST: Options = {"fastmath": (FASTMATH.optional(), FASTMATH_FORMAT)}
NON_NEGATIVE: Options = {"nonNeg": (kinds.UNIT, "(`nneg` $nonNeg^)?")}

INDEX_CASTABLE = any_of(
    INTEGER_LIKE,
    memref_of(SIGNLESS_OR_INDEX),
    summary=f"{INTEGER_LIKE.summary} or memref of signless-integer",
)
_BITS = any_of(SIZED_INTEGER, ANY_FLOAT)
BITCASTABLE = any_of(
    scalar_or_container(_BITS, "non-zero-bitwidth-signless-integer-or-float-like"),
    memref_of(_BITS).called("memref of non-zero-bitwidth signless integer or float"),
)

# Where it is not the op's own name.
_OPERATIONS = {
    **dict.fromkeys(("extsi", "index_cast"), "sext"),
    **dict.fromkeys(("extui", "index_castui"), "zext"),
    **dict.fromkeys(("extf", "truncf", "convertf"), "fpcast"),
    "trunci": "trunc",
}

Relation = Callable[[Type, Type], bool]  # between the element types


def _widens(source: Type, target: Type) -> bool:
    return bit_width(source) < bit_width(target)


def _narrows(source: Type, target: Type) -> bool:
    return bit_width(source) > bit_width(target)


def _same_width(source: Type, target: Type) -> bool:
    return bit_width(source) == bit_width(target)


def _other_format(source: Type, target: Type) -> bool:
    return source is not target and _same_width(source, target)


def _one_index(source: Type, target: Type) -> bool:
    return (source is INDEX) != (target is INDEX)


def _any(source: Type, target: Type) -> bool:
    return True


def _check_cast(relation: Relation, op: Signature) -> None:
    source, target = op.operand_types[0], op.result_types[0]
    encodings = {each.encoding for each in (source, target) if isinstance(each, TensorType)}
    alike = shapes_compatible(source, target) and len(encodings) <= 1
    if not (alike and relation(element_of(source), element_of(target))):
        plural = "s" if len(op.operand_types) > 1 else ""
        raise Invalid(
            f"operand type{plural} {quoted_types(op.operand_types)} and result type "
            f"'{op.result_types[0]}' are cast incompatible"
        )


def _same_tensor_dimensions(op: Signature) -> bool:
    source, target = op.type_of("in"), op.type_of("out")
    shapes = [each.shape if isinstance(each, TensorType) else () for each in (source, target)]
    return shapes[0] == shapes[1]


def _cast(
    name: str,
    summary: str,
    operands: dict[str, Constraint],
    target: Constraint,
    relation: Relation,
    options: Options,
) -> None:
    traits: list[Trait] = [
        Holds("input and output have the same tensor dimensions", _same_tensor_dimensions),
    ]
    if "scale" not in operands:
        traits += [SAME_OPERANDS_AND_RESULT_SHAPE, computes(_OPERATIONS.get(name, name), options)]
    values = " `,` ".join(f"${each}" for each in operands)
    types = " `,` ".join(f"type(${each})" for each in operands)
    arith.op(
        name,
        summary,
        operands=operands,
        attributes=kinds_of(options),
        results={"out": target},
        traits=[*traits, Check(partial(_check_cast, relation)), ELEMENTWISE],
        effects=PURE,
        format=f"{values} {format_of(options)} attr-dict `:` {types} `to` type($out)",
    )


INTEGER, FLOAT = FIXED_INTEGER_LIKE, FLOAT_LIKE
CASTS: dict[str, tuple[str, Constraint, Constraint, Relation, Options]] = {
    "extui": ("Widen with zeros.", INTEGER, INTEGER, _widens, NON_NEGATIVE),
    "extsi": ("Widen with the sign.", INTEGER, INTEGER, _widens, {}),
    "trunci": ("Drop an integer's high bits.", INTEGER, INTEGER, _narrows, WRAPS),
    "extf": ("Widen a float.", FLOAT, FLOAT, _widens, MAYBE_FAST),
    "truncf": ("Narrow a float.", FLOAT, FLOAT, _narrows, ROUNDS | MAYBE_FAST),
    "convertf": ("Change a float's format.", FLOAT, FLOAT, _other_format, ROUNDS | MAYBE_FAST),
    "uitofp": ("From an unsigned integer to a float.", INTEGER, FLOAT, _any, NON_NEGATIVE),
    "sitofp": ("From a signed integer to a float.", INTEGER, FLOAT, _any, {}),
    "fptoui": ("From a float to an unsigned integer.", FLOAT, INTEGER, _any, {}),
    "fptosi": ("From a float to a signed integer.", FLOAT, INTEGER, _any, {}),
    "index_cast": ("To or from index, signed.", INDEX_CASTABLE, INDEX_CASTABLE, _one_index, {}),
    "index_castui": (
        "To or from index, unsigned.",
        INDEX_CASTABLE,
        INDEX_CASTABLE,
        _one_index,
        NON_NEGATIVE,
    ),
    "bitcast": ("Reread the same bits.", BITCASTABLE, BITCASTABLE, _same_width, {}),
}
for name, (summary, source, target, relation, options) in CASTS.items():
    _cast(name, summary, {"in": source}, target, relation, options)

SCALED = {"in": FLOAT, "scale": FLOAT}
_cast("scaling_extf", "Widen a float and scale it.", SCALED, FLOAT, _widens, MAYBE_FAST)
_cast(
    "scaling_truncf", "Unscale a float and narrow it.", SCALED, FLOAT, _narrows, ROUNDS | MAYBE_FAST
)
