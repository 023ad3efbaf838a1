"""Arithmetic, bit and logical ops, on scalars or lane by lane."""

from __future__ import annotations

from barrierc.dialects.spirv.constraints import (
    ANY_FLOAT,
    ARRAY,
    BFLOAT16,
    BOOL,
    BOOLS,
    ENCODED_VECTOR,
    FLOAT,
    FLOATS,
    FLOATS_OR_MATRIX,
    INTEGER,
    INTEGERS,
    INTEGERS_OR_MATRIX,
    MATRIX,
    PLAIN_LANES,
    POINTER,
    STRUCT,
    lanes,
    vectors,
    vectors_of_any_rank,
)
from barrierc.dialects.spirv.enums import PACKED_VECTOR_FORMAT
from barrierc.dialects.spirv.instructions import (
    IN_SPEC_CONSTANT,
    NeedsByType,
    instruction,
    same_element,
)
from barrierc.dialects.spirv.types import StructType, is_composite
from barrierc.ir.builtin.shaped import VectorType, lane_count, shaped_like, total_bits, vector
from barrierc.ir.builtin.types import BF16, I1, IntegerType
from barrierc.ir.constraints import Constraint, any_of
from barrierc.ir.declaration import COMMUTATIVE, PURE, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import INERT
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import (
    SAME_OPERAND_TYPES,
    SAME_OPERANDS_AND_RESULT_SHAPE,
    SAME_OPERANDS_AND_RESULT_TYPE,
    Check,
    DerivedType,
    SameType,
)
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import Combines, Computes
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

GRAMMAR = Grammar("spirv_arithmetic")

OF_RESULT_TYPE = "operands attr-dict `:` type($result)"
UNARY = "$operand `:` type($operand) attr-dict"

_COMMUTATIVE = """
    IAdd IMul FAdd FMul BitwiseAnd BitwiseOr BitwiseXor IAddCarry SMulExtended UMulExtended
    IEqual INotEqual LogicalAnd LogicalOr LogicalEqual LogicalNotEqual Ordered Unordered
    FOrdEqual FOrdNotEqual FUnordEqual FUnordNotEqual SDot UDot
"""


def _flags(name: str, type: Constraint) -> list[Trait]:
    """Specialization constants may compute with integers and truth values, but not floats."""
    flags: list[Trait] = [COMMUTATIVE] if name in _COMMUTATIVE.split() else []
    return [*flags, IN_SPEC_CONSTANT] if type in (INTEGERS, INTEGERS_OR_MATRIX, BOOLS) else flags


def _pair(type: Constraint) -> dict[str, Constraint]:
    return {"operand1": type, "operand2": type}


for name, type, summary in (
    ("IAdd", INTEGERS_OR_MATRIX, "Add integers."),
    ("ISub", INTEGERS_OR_MATRIX, "Subtract integers."),
    ("IMul", INTEGERS_OR_MATRIX, "Multiply integers."),
    ("SDiv", INTEGERS_OR_MATRIX, "Divide signed integers, rounding towards zero."),
    ("UDiv", INTEGERS_OR_MATRIX, "Divide unsigned integers."),
    ("SMod", INTEGERS, "Take the signed remainder that has the divisor's sign."),
    ("SRem", INTEGERS, "Take the signed remainder that has the dividend's sign."),
    ("UMod", INTEGERS, "Take the unsigned remainder."),
    ("FAdd", FLOATS_OR_MATRIX, "Add floats."),
    ("FSub", FLOATS_OR_MATRIX, "Subtract floats."),
    ("FMul", FLOATS_OR_MATRIX, "Multiply floats."),
    ("FDiv", FLOATS_OR_MATRIX, "Divide floats."),
    ("FMod", FLOATS, "Take the float remainder that has the divisor's sign."),
    ("FRem", FLOATS, "Take the float remainder that has the dividend's sign."),
):
    instruction(
        name,
        summary,
        _pair(type),
        type,
        SameType("operand1", "operand2", "result"),
        *_flags(name, type),
        format=OF_RESULT_TYPE,
    )

for name, type in (("SNegate", INTEGERS_OR_MATRIX), ("FNegate", FLOATS_OR_MATRIX)):
    instruction(
        name,
        "Change the sign.",
        {"operand": type},
        type,
        SameType("operand", "result"),
        *_flags(name, type),
        format=OF_RESULT_TYPE,
    )


def _check_halves(op: Signature) -> None:
    halves = op.type_of("result").elements
    if len(halves) != 2:
        raise Invalid("expected result struct type containing two members")
    if len({*halves, *op.operand_types}) != 1:
        raise Invalid("expected all operand types and struct member types are the same")


for name, summary in (
    ("IAddCarry", "Give the sum and its carry."),
    ("ISubBorrow", "Give the difference and its borrow."),
    ("SMulExtended", "Give the low and high halves of the signed product."),
    ("UMulExtended", "Give the low and high halves of the unsigned product."),
):
    traits = [Check(_check_halves), *_flags(name, STRUCT)]
    instruction(name, summary, _pair(INTEGERS), STRUCT, *traits, rule="two_halves")


@GRAMMAR.action
def two_halves(
    reader: Reader, entries: dict[str, Attribute] | None, first: Use, second: Use, type: Type
) -> None:
    if not (isinstance(type, StructType) and len(type.members) == 2):
        raise Invalid("expected spirv.struct type with two members")
    reader.draft.update(entries)
    reader.draft.bind("operand1", [first], type.elements[:1])
    reader.draft.bind("operand2", [second], type.elements[1:])
    reader.draft.types["result"] = [type]


@GRAMMAR.printer("two_halves")
def print_two_halves(p: Printer, op: Operation) -> str:
    return f" {p.dictionary(op)}{p.values(op.operands)} : {p.text(op.result.type)}"


# Bits

for name in ("And", "Or", "Xor"):
    instruction(
        f"Bitwise{name}",
        f"Take the {name.lower()} of each pair of bits.",
        _pair(INTEGERS),
        INTEGERS,
        SAME_OPERANDS_AND_RESULT_TYPE,
        *_flags(f"Bitwise{name}", INTEGERS),
        format=OF_RESULT_TYPE,
    )

for name, summary in (
    ("Not", "Flip each bit."),
    ("BitCount", "Count the bits that are set."),
    ("BitReverse", "Reverse the order of the bits."),
):
    traits = [SAME_OPERANDS_AND_RESULT_TYPE, *([IN_SPEC_CONSTANT] if name == "Not" else [])]
    instruction(name, summary, {"operand": INTEGERS}, INTEGERS, *traits, format=UNARY)

for name, summary in (
    ("ShiftLeftLogical", "Shift left."),
    ("ShiftRightLogical", "Shift right, filling with zeros."),
    ("ShiftRightArithmetic", "Shift right, filling with the sign."),
):
    instruction(
        name,
        summary,
        _pair(INTEGERS),
        INTEGERS,
        SameType("operand1", "result"),
        SAME_OPERANDS_AND_RESULT_SHAPE,
        IN_SPEC_CONSTANT,
        format="operands attr-dict `:` type($operand1) `,` type($operand2)",
    )

for name, wide, summary in (
    ("BitFieldInsert", ("base", "insert"), "Replace a run of bits."),
    ("BitFieldSExtract", ("base",), "Take a run of bits, and extend its sign."),
    ("BitFieldUExtract", ("base",), "Take a run of bits, and extend it with zeros."),
):
    instruction(
        name,
        summary,
        {**dict.fromkeys(wide, INTEGERS), "offset": INTEGER, "count": INTEGER},
        INTEGERS,
        SameType(*wide, "result"),
        format="operands attr-dict `:` type($base) `,` type($offset) `,` type($count)",
    )

# Truth values


def _truth_of(operand: str) -> list[Trait]:
    def truth(type: Type) -> Type:
        return vector(type.shape, I1) if isinstance(type, VectorType) else shaped_like(type, I1)

    summary = "type of result to correspond to the `i1` equivalent of the operand"
    return [DerivedType("result", operand, truth, summary), SAME_OPERAND_TYPES]


_ORDERS = {
    "LessThan": ("lt", "less than"),
    "LessThanEqual": ("le", "at most"),
    "GreaterThan": ("gt", "greater than"),
    "GreaterThanEqual": ("ge", "at least"),
}
_EQUALITIES = {"Equal": ("eq", "equal to"), "NotEqual": ("ne", "different from")}
_COMPARISONS = [
    (prefix + relation, type, mode + order, f"Tell whether one {noun} is {words} another{proviso}.")
    for prefix, mode, type, relations, noun, proviso in (
        ("I", "", INTEGERS, _EQUALITIES, "integer", ""),
        ("S", "s", INTEGERS, _ORDERS, "signed integer", ""),
        ("U", "u", INTEGERS, _ORDERS, "unsigned integer", ""),
        ("FOrd", "o", FLOATS, _EQUALITIES | _ORDERS, "float", ", and neither is a NaN"),
        ("FUnord", "u", FLOATS, _EQUALITIES | _ORDERS, "float", ", or either is a NaN"),
        ("Logical", "", BOOLS, _EQUALITIES, "truth value", ""),
    )
    for relation, (order, words) in relations.items()
]

for name, type, predicate, summary in (
    *_COMPARISONS,
    ("Ordered", FLOATS, "ord", "Tell whether neither float is a NaN."),
    ("Unordered", FLOATS, "uno", "Tell whether either float is a NaN."),
    ("LogicalAnd", BOOLS, "", "Tell whether both hold."),
    ("LogicalOr", BOOLS, "", "Tell whether either holds."),
):
    instruction(
        name,
        summary,
        _pair(type),
        BOOLS,
        *([Computes("fcmp" if type is FLOATS else "icmp", predicate)] if predicate else []),
        *_truth_of("operand1"),
        *_flags(name, type),
        format="$operand1 `,` $operand2 `:` type($operand1) attr-dict",
    )

for name, type, summary in (
    ("IsNan", FLOATS, "Tell whether a float is a NaN."),
    ("IsInf", FLOATS, "Tell whether a float is infinite."),
    ("IsFinite", FLOATS, "Tell whether a float is finite."),
    ("IsNormal", FLOATS, "Tell whether a float is normal."),
    ("LogicalNot", BOOLS, "Invert a truth value."),
):
    traits = [*_truth_of("operand"), *_flags(name, type)]
    instruction(name, summary, {"operand": type}, BOOLS, *traits, format=UNARY)

for name, operation in (("All", "and"), ("Any", "or")):
    instruction(
        name,
        f"Tell whether {name.lower()} of the lanes hold.",
        {"vector": vectors(BOOL, fixed=True)},
        BOOL,
        Combines(operation),
        effects=PURE,
        format="$vector attr-dict `:` type($vector)",
    )


def _select_needs(op: Signature) -> str:
    chooses_whole = op.type_of("condition") is I1 and is_composite(op.type_of("result"))
    return "1.4" if chooses_whole else ""


_SELECTABLE = any_of(
    PLAIN_LANES, POINTER, MATRIX, ARRAY, STRUCT, ANY_FLOAT, vectors(FLOAT), ENCODED_VECTOR
)
SELECT = instruction(
    "Select",
    "Choose one of two values, or lanes from each.",
    {"condition": BOOLS, "true_value": _SELECTABLE, "false_value": _SELECTABLE},
    _SELECTABLE,
    SameType("true_value", "false_value", "result"),
    NeedsByType(_select_needs),
    IN_SPEC_CONSTANT,
    format="operands attr-dict `:` type($condition) `,` type($result)",
)


@SELECT.verifier
def verify_select(op: Signature) -> None:
    condition, result = op.type_of("condition"), op.type_of("result")
    if isinstance(condition, VectorType):
        proviso = "when condition is of vector type"
        if not isinstance(result, VectorType):
            raise Invalid(f"result expected to be of vector type {proviso}")
        if lane_count(result) != lane_count(condition):
            raise Invalid(
                f"result should have the same number of elements as the condition {proviso}"
            )


instruction(
    "KHR.AssumeTrue",
    "Promise that a condition holds.",
    {"condition": BOOL},
    None,
    INERT,
    format="$condition attr-dict",
)

_EXPECTABLE = lanes(any_of(INTEGER, BOOL))
instruction(
    "KHR.Expect",
    "Pass a value on, and say what it is likely to be.",
    {"value": _EXPECTABLE, "expectedValue": _EXPECTABLE},
    _EXPECTABLE,
    SameType("value", "expectedValue", "result"),
    effects=PURE,
    format=OF_RESULT_TYPE,
)

# Products of vectors

_DOT_OPERAND = any_of(vectors(FLOAT), vectors(BFLOAT16, fixed=True))
instruction(
    "Dot",
    "Take the dot product of two vectors of floats.",
    {"vector1": _DOT_OPERAND, "vector2": _DOT_OPERAND},
    any_of(FLOAT, BFLOAT16),
    SameType("vector1", "vector2"),
    same_element("vector1", "result"),
    NeedsByType(lambda op: "BFloat16DotProductKHR" if op.type_of("result") is BF16 else ""),
    format="operands attr-dict `:` type($vector1) `->` type($result)",
)

SCALE_VECTOR = instruction(
    "VectorTimesScalar",
    "Multiply each lane by a float.",
    {"vector": vectors_of_any_rank(FLOAT, 2, 3, 4), "scalar": FLOAT},
    vectors_of_any_rank(FLOAT, 2, 3, 4),
    format="operands attr-dict `:` `(` type(operands) `)` `->` type($result)",
)


@SCALE_VECTOR.verifier
def verify_scale_vector(op: Signature) -> None:
    if op.type_of("vector") is not op.type_of("result"):
        raise Invalid("vector operand and result type mismatch")
    if op.type_of("scalar") is not op.type_of("result").element:
        raise Invalid("scalar operand and result element type match")


def _check_integer_dot(op: Signature) -> None:
    factor, packing = op.type_of("vector1"), op.get("format")
    if not isinstance(factor, IntegerType):
        if packing is not None:
            raise Invalid(f"with invalid format attribute for vector operands of type '{factor}'")
    elif packing is None:
        raise Invalid("requires Packed Vector Format attribute for integer vector operands")
    elif factor.width != 32:
        raise Invalid(
            f"with specified Packed Vector Format ({packing}) requires integer vector operands to "
            "be 32-bits wide"
        )
    width = op.type_of("result").width
    if total_bits(factor) > width:
        raise Invalid(
            f"result type has insufficient bit-width ({width} bits) for the specified vector "
            f"operand type ({total_bits(factor)} bits)"
        )


def _dot_input(op: Signature) -> str:
    factor = op.type_of("vector1")
    if isinstance(factor, IntegerType):
        return "DotProductInput4x8BitPacked"
    is_bytes = (lane_count(factor), total_bits(factor)) == (4, 32)
    return "DotProductInput4x8Bit" if is_bytes else "DotProductInputAll"


for prefix, signs in (("S", "signed"), ("U", "unsigned"), ("SU", "signed and unsigned")):
    for name, accumulator in (
        (f"{prefix}Dot", {}),
        (f"{prefix}DotAccSat", {"accumulator": INTEGER}),
    ):
        instruction(
            name,
            f"Take the dot product of {signs} vectors"
            + (", and add it with saturation." if accumulator else "."),
            {
                "vector1": INTEGERS,
                "vector2": INTEGERS,
                **accumulator,
                "format": PACKED_VECTOR_FORMAT.kind.optional(),
            },
            INTEGER,
            SameType("vector1", "vector2"),
            SameType(*accumulator, "result"),
            Check(_check_integer_dot),
            NeedsByType(_dot_input),
            *_flags(name, INTEGER),
            effects=PURE,
            format=f"""$vector1 `,` $vector2 {"`,` $accumulator" if accumulator else ""}
                (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)""",
        )
