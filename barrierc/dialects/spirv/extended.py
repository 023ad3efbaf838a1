"""The extended instructions of GLSL (`spirv.GL.*`) and OpenCL (`spirv.CL.*`)."""

from __future__ import annotations

from barrierc.dialects.spirv.constraints import (
    ANY,
    ANY_INT32,
    FLOAT,
    FLOAT32,
    FLOATS,
    INT32,
    INTEGER,
    INTEGERS,
    POINTER,
    SHORT_FLOAT,
    STRUCT,
    lanes,
    vectors_of_any_rank,
)
from barrierc.dialects.spirv.instructions import instruction
from barrierc.ir.builtin.shaped import VectorType, lane_count, lane_type
from barrierc.ir.builtin.types import F64, FunctionType, function_type
from barrierc.ir.constraints import exactly, variadic
from barrierc.ir.declaration import ANY_EFFECT, PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import DEBUG_INFO, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_TYPE, Check, DerivedType, SameType
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import ALL_OPERANDS, Reader, Use

GRAMMAR = Grammar("spirv_extended")

SHORT_FLOATS = lanes(SHORT_FLOAT)
_LANGUAGES = {"GL": "GLSL", "CL": "OpenCL"}
_ONE, _TWO, _THREE = ("operand",), ("lhs", "rhs"), ("x", "y", "z")

# Functions whose operands and result have one type: the set, that type, the operands, the names.
_UNIFORM = (
    ("GL", SHORT_FLOATS, _ONE, "Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh"),
    ("GL", SHORT_FLOATS, _ONE, "Exp Exp2 Log Log2 Radians Degrees"),
    ("GL", SHORT_FLOATS, _TWO, "Pow Atan2"),
    ("GL", FLOATS, _ONE, "Round RoundEven Trunc Floor Ceil Fract FAbs FSign"),
    ("GL", FLOATS, _ONE, "Sqrt InverseSqrt Normalize"),
    ("GL", FLOATS, _TWO, "FMin FMax NMin NMax Step Cross Reflect"),
    ("GL", INTEGERS, _ONE, "SAbs SSign FindILsb"),
    ("GL", lanes(INT32), _ONE, "FindSMsb FindUMsb"),
    ("GL", INTEGERS, _TWO, "SMin SMax UMin UMax"),
    ("CL", FLOATS, _ONE, "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh"),
    ("CL", FLOATS, _ONE, "exp exp2 exp10 expm1 log log2 log10 log1p erf erfc"),
    ("CL", FLOATS, _ONE, "ceil floor rint round trunc fabs sqrt rsqrt cbrt"),
    ("CL", FLOATS, _TWO, "atan2 copysign fdim fmax fmin fmod hypot pow"),
    ("CL", FLOATS, _THREE, "fma mix"),
    ("CL", INTEGERS, _ONE, "s_abs clz"),
    ("CL", INTEGERS, _TWO, "s_min s_max u_min u_max"),
)


def _summary(name: str) -> str:
    prefix, _, function = name.partition(".")
    return f"Compute {_LANGUAGES[prefix]}'s `{function}`."


for prefix, type, operands, names in _UNIFORM:
    for name in [f"{prefix}.{each}" for each in names.split()]:
        instruction(
            name,
            _summary(name),
            dict.fromkeys(operands, type),
            type,
            SAME_OPERANDS_AND_RESULT_TYPE,
            format="$operand `:` type($operand) attr-dict"
            if operands is _ONE
            else "operands attr-dict `:` type($result)",
        )

for type, names in ((FLOATS, "FClamp NClamp SmoothStep Fma"), (INTEGERS, "SClamp UClamp")):
    for name in [f"GL.{each}" for each in names.split()]:
        fields = dict.fromkeys(_THREE, type)
        instruction(name, _summary(name), fields, type, rule="ternary")


@GRAMMAR.action
def mixed_ternary(
    reader: Reader, uses: list[Use], entries: dict[str, Attribute] | None, type: FunctionType
) -> None:
    reader.draft.update(entries)
    reader.draft.bind(ALL_OPERANDS, uses, type.inputs)
    reader.draft.types["result"] = list(type.results)


@GRAMMAR.action
def ternary(
    reader: Reader, uses: list[Use], entries: dict[str, Attribute] | None, type: Type
) -> None:
    mixed_ternary(reader, uses, entries, function_type([type] * len(uses), [type]))


@GRAMMAR.printer("ternary")
def print_ternary(p: Printer, op: Operation) -> str:
    inputs, result = op.signature.operand_types, op.result.type
    if all(type is result for type in inputs):
        return f" {p.values(op.operands)}{p.dictionary(op)} : {p.text(result)}"
    return f"({p.values(op.operands)}){p.dictionary(op)} : {p.function_type(inputs, [result])}"


instruction(
    "GL.FMix",
    _summary("GL.FMix"),
    dict.fromkeys(("x", "y", "a"), FLOATS),
    FLOATS,
    SameType("x", "y", "a", "result"),
    format="""attr-dict $x `:` type($x) `,` $y `:` type($y) `,` $a `:` type($a)
        `->` type($result)""",
)


def _gives_lane_of(operand: str) -> DerivedType:
    return DerivedType("result", operand, lane_type, "result type must match operand element type")


instruction(
    "GL.Length",
    _summary("GL.Length"),
    {"operand": FLOATS},
    FLOAT,
    _gives_lane_of("operand"),
    format="$operand attr-dict `:` type($operand) `->` type($result)",
)

instruction(
    "GL.Distance",
    _summary("GL.Distance"),
    {"p0": FLOATS, "p1": FLOATS},
    FLOAT,
    SameType("p0", "p1"),
    _gives_lane_of("p0"),
    format="operands attr-dict `:` type($p0) `,` type($p1) `->` type($result)",
)


def _check_same_lanes(op: Signature) -> None:
    first, second = op.operand_types
    if isinstance(first, VectorType) != isinstance(second, VectorType):
        raise Invalid("operands must both be scalars or vectors")
    if lane_count(first) != lane_count(second):
        raise Invalid("operands must have the same number of elements")


_TYPES_LAST = "attr-dict $x `,` $n `:` type($x) `,` type($n)"
for name, result, spelled in (
    ("GL.Ldexp", "y", "attr-dict $x `:` type($x) `,` $n `:` type($n)"),
    ("CL.ldexp", "y", _TYPES_LAST),
    ("CL.pown", "result", _TYPES_LAST),
    ("CL.rootn", "result", _TYPES_LAST),
):
    instruction(
        name,
        _summary(name),
        {"x": FLOATS, "n": INTEGERS},
        {result: FLOATS},
        SameType("x", result),
        Check(_check_same_lanes),
        format=f"{spelled} `->` type(${result})",
    )


def _check_fraction_and_exponent(op: Signature) -> None:
    operand, members = op.type_of("operand"), op.type_of("result").elements
    subject = "of the resulting struct type must"
    if len(members) != 2:
        fault = "result type must be a struct type with two memebers"
    elif members[0] is not operand:
        fault = f"member zero {subject} be the same type as the operand"
    elif not ANY_INT32.accepts(lane_type(members[1])):
        fault = f"member one {subject} be a scalar or vector of 32 bit integer type"
    elif lane_count(members[1]) != lane_count(operand):
        fault = f"member one {subject} have the same number of components as the operand type"
    else:
        return
    raise Invalid(fault, bare=True)


def _check_two_parts(op: Signature) -> None:
    if op.type_of("result").elements != [op.type_of("operand")] * 2:
        raise Invalid("result must be a struct with two members of the operand's type")


_TWO_WORDS, _DOUBLE = vectors_of_any_rank(INT32, 2), exactly(F64)
_TWO_FLOATS, _FOUR_FLOATS = vectors_of_any_rank(FLOAT32, 2), vectors_of_any_rank(FLOAT32, 4)
_PACKINGS = {
    **dict.fromkeys(("Half2x16", "Snorm2x16", "Unorm2x16"), (_TWO_FLOATS, INT32)),
    **dict.fromkeys(("Snorm4x8", "Unorm4x8"), (_FOUR_FLOATS, INT32)),
    "Double2x32": (_TWO_WORDS, _DOUBLE),
}
for name, source, target, traits in (
    ("GL.FrexpStruct", FLOATS, STRUCT, [Check(_check_fraction_and_exponent)]),
    ("GL.ModfStruct", FLOATS, STRUCT, [Check(_check_two_parts)]),
    *[(f"GL.Pack{name}", parts, whole, []) for name, (parts, whole) in _PACKINGS.items()],
    *[(f"GL.Unpack{name}", whole, parts, []) for name, (parts, whole) in _PACKINGS.items()],
):
    instruction(
        name,
        _summary(name),
        {"operand": source},
        target,
        *traits,
        effects=PURE,
        format="attr-dict $operand `:` type($operand) `->` type($result)",
    )

instruction(
    "GL.FaceForward",
    _summary("GL.FaceForward"),
    dict.fromkeys(("normal", "incident", "reference"), FLOATS),
    FLOATS,
    SAME_OPERANDS_AND_RESULT_TYPE,
    effects=PURE,
    format="operands attr-dict `:` type($result)",
)

instruction(
    "GL.Refract",
    _summary("GL.Refract"),
    {"incident": FLOATS, "normal": FLOATS, "eta": FLOAT},
    FLOATS,
    SameType("incident", "normal", "result"),
    effects=PURE,
    format="operands attr-dict `:` type($result) `,` type($eta)",
)

for name in ("GL.Modf", "GL.Frexp"):
    instruction(
        name,
        f"{_summary(name)} The second part is stored.",
        {"x": FLOATS, "pointer": POINTER},
        FLOATS,
        SameType("x", "result"),
        writes("pointer"),
        format="operands attr-dict `:` type($x) `,` type($pointer)",
    )

instruction(
    "NonSemantic.DebugPrintf",
    "Have a debugging layer print values by a format string.",
    {"format": kinds.STRING, "arguments": variadic(ANY)},
    None,
    DEBUG_INFO,
    effects=ANY_EFFECT,
    format="$format attr-dict (`,` $arguments^ `:` type($arguments))?",
)

instruction(
    "CL.printf",
    "Print values by a format string.",
    {"format": POINTER, "arguments": variadic(ANY)},
    INTEGER,
    reads("format"),
    format="""$format ($arguments^)? attr-dict `:` type($format) (`,` type($arguments)^)?
        `->` type($result)""",
)
