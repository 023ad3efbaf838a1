"""The math dialect: functions on numbers, and on each element of a vector or tensor."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.arith.attributes import BOOL_LIKE, FLOAT_LIKE
from barrierc.dialects.arith.ops import (
    FAST,
    ROUNDS,
    Options,
    computes,
    format_of,
    kinds_of,
    truth_for_each,
)
from barrierc.ir.constraints import SIGNLESS_OR_INDEX, Constraint, scalar_or_container
from barrierc.ir.declaration import Trait
from barrierc.ir.dialect import Dialect
from barrierc.ir.traits import (
    ELEMENTWISE,
    ONE_EXACT_TYPE,
    SAME_OPERANDS_AND_RESULT_SHAPE,
    SameType,
)

math = Dialect("math")

INTEGER_LIKE = scalar_or_container(SIGNLESS_OR_INDEX, "signless-integer-like")

OF_A_FLOAT = {
    "absf": "The magnitude",
    "acos": "The inverse cosine",
    "acosh": "The inverse hyperbolic cosine",
    "asin": "The inverse sine",
    "asinh": "The inverse hyperbolic sine",
    "atan": "The inverse tangent",
    "atanh": "The inverse hyperbolic tangent",
    "cbrt": "The cube root",
    "ceil": "Round up to a whole number",
    "cos": "The cosine",
    "cosh": "The hyperbolic cosine",
    "erf": "The error function",
    "erfc": "One minus the error function",
    "exp": "e to this power",
    "exp2": "2 to this power",
    "expm1": "e to this power, minus one",
    "floor": "Round down to a whole number",
    "log": "The natural logarithm",
    "log10": "The logarithm to base 10",
    "log1p": "The natural logarithm of one plus this",
    "log2": "The logarithm to base 2",
    "round": "Round to a whole number, ties away from zero",
    "roundeven": "Round to a whole number, ties to even",
    "rsqrt": "One over the square root",
    "sin": "The sine",
    "sinh": "The hyperbolic sine",
    "sqrt": "The square root",
    "tan": "The tangent",
    "tanh": "The hyperbolic tangent",
    "trunc": "Round toward zero to a whole number",
}
OF_TWO_FLOATS = {
    "atan2": "The angle of the point (rhs, lhs)",
    "copysign": "The magnitude of one float with the sign of another",
    "powf": "A float to the power of another",
}
OF_AN_INTEGER = {
    "absi": "The magnitude",
    "ctlz": "Count the leading zero bits",
    "cttz": "Count the trailing zero bits",
    "ctpop": "Count the one bits",
}
CLASSES = {"isfinite": "finite", "isinf": "infinite", "isnan": "a NaN", "isnormal": "normal"}
# Where it is not the op's own name.
_OPERATIONS = {"absf": "fabs", "absi": "abs", "trunc": "ftrunc", "clampf": "fclamp"}
_OPERATIONS |= {"powf": "pow", "fpowi": "powi", "ipowi": "ipow"}


def _declare(
    name: str,
    summary: str,
    operands: dict[str, Constraint],
    results: dict[str, Constraint],
    options: Options,
    traits: Sequence[Trait],
    format: str,
) -> None:
    math.op(
        name,
        summary,
        operands=operands,
        attributes=kinds_of(options),
        results=results,
        traits=[computes(_OPERATIONS.get(name, name), options), *traits, ELEMENTWISE],
        format=format.replace("FLAGS", format_of(options)),
    )


def _uniform(
    name: str, summary: str, operands: str, type: Constraint, options: Options, spelled: str = ""
) -> None:
    """An op whose operands and result all have one type."""
    spelled = spelled or " `,` ".join(f"${operand}" for operand in operands.split())
    inputs, traits = dict.fromkeys(operands.split(), type), ONE_EXACT_TYPE
    format = f"{spelled} FLAGS attr-dict `:` type($result)"
    _declare(name, summary, inputs, {"result": type}, options, traits, format)


for _name, _summary in OF_A_FLOAT.items():
    _uniform(_name, _summary, "operand", FLOAT_LIKE, FAST)
for _name, _summary in OF_TWO_FLOATS.items():
    _uniform(_name, _summary, "lhs rhs", FLOAT_LIKE, FAST)
for _name, _summary in OF_AN_INTEGER.items():
    _uniform(_name, _summary, "operand", INTEGER_LIKE, {})

_uniform("ipowi", "An integer to the power of another", "lhs rhs", INTEGER_LIKE, {})
_uniform("fma", "a * b + c, rounded once", "a b c", FLOAT_LIKE, ROUNDS | FAST)
_uniform(
    "clampf",
    "The nearest float within two bounds",
    "value min max",
    FLOAT_LIKE,
    FAST,
    "$value `to` ` ` `[` $min `,` $max `]`",
)

for _name, _class in CLASSES.items():
    _declare(
        _name,
        f"Whether a float is {_class}",
        {"operand": FLOAT_LIKE},
        {"result": BOOL_LIKE},
        FAST,
        [truth_for_each("operand")],
        "$operand attr-dict `:` type($operand)",
    )

_declare(
    "sincos",
    "The sine and the cosine",
    {"operand": FLOAT_LIKE},
    {"sin": FLOAT_LIKE, "cos": FLOAT_LIKE},
    FAST,
    ONE_EXACT_TYPE,
    "$operand FLAGS attr-dict `:` type($operand)",
)
_declare(
    "fpowi",
    "A float to the power of an integer",
    {"lhs": FLOAT_LIKE, "rhs": INTEGER_LIKE},
    {"result": FLOAT_LIKE},
    FAST,
    [SameType("lhs", "result"), SAME_OPERANDS_AND_RESULT_SHAPE],
    "$lhs `,` $rhs FLAGS attr-dict `:` type($lhs) `,` type($rhs)",
)
