"""Constants, arithmetic, comparisons and selection."""

from barrierc.dialects.arith import arith
from barrierc.dialects.arith.attributes import (
    BOOL_LIKE,
    FASTMATH,
    FASTMATH_FORMAT,
    FLOAT_LIKE,
    FLOAT_PREDICATE,
    INTEGER_LIKE,
    INTEGER_PREDICATE,
    OVERFLOW,
    OVERFLOW_FORMAT,
    ROUNDING_FORMAT,
    ROUNDING_MODE,
)
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import FloatAttr, IntegerAttr, integer_text
from barrierc.ir.builtin.elements import DenseElements, Elements
from barrierc.ir.builtin.shaped import (
    ShapedType,
    TensorType,
    VectorType,
    element_of,
    shaped_like,
    shapes_compatible,
)
from barrierc.ir.builtin.types import I1, INDEX, IntegerType, is_signless
from barrierc.ir.constraints import ANY_TYPE, Constraint
from barrierc.ir.declaration import COMMUTATIVE, PURE, UNSPECULATABLE, AttrConstraint, OpDef, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import (
    CONSTANT,
    ELEMENTWISE,
    ONE_EXACT_TYPE,
    SAME_OPERAND_TYPES,
    DerivedType,
    Holds,
    SameType,
    constant_integer,
    constant_of,
)
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import COMMUTING, DIVISIONS, Computes, operation_of
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar("arith")

# The optional attributes of an op, each with its piece of format.
Options = dict[str, tuple[AttrConstraint[Any], str]]
WRAPS: Options = {"overflowFlags": (OVERFLOW.default("none"), OVERFLOW_FORMAT)}
EXACT: Options = {"isExact": (kinds.UNIT, "(`exact` $isExact^)?")}
FAST: Options = {"fastmath": (FASTMATH.default("none"), FASTMATH_FORMAT)}
ROUNDS: Options = {"roundingmode": (ROUNDING_MODE.optional(), ROUNDING_FORMAT)}


def kinds_of(options: Options) -> dict[str, AttrConstraint[Any]]:
    return {attribute: kind for attribute, (kind, _) in options.items()}


def format_of(options: Options) -> str:
    return " ".join(format for _, format in options.values())


def computes(operation: str, options: Options) -> Computes:
    return Computes(operation, modifiers=[name for name in ROUNDS if name in options])


def bool_like(type: Type) -> Type:
    return shaped_like(type, I1)


def truth_for_each(operand: str) -> DerivedType:
    summary = "result type has i1 element type and same shape as operands"
    return DerivedType("result", operand, bool_like, summary)


CONSTANT_OP = arith.op(
    "constant",
    "An integer, float or elements constant.",
    attributes={"value": kinds.TYPED},
    results={"result": ANY_TYPE},
    traits=[CONSTANT, SameType("value", "result")],
    effects=PURE,
    format="attr-dict $value",
)


@CONSTANT_OP.verifier
def verify_constant(op: Signature) -> None:
    type, value = op.result_types[0], op.properties["value"]
    if isinstance(element_of(type), IntegerType) and not is_signless(element_of(type)):
        raise Invalid("integer return type must be signless")
    if not isinstance(value, (IntegerAttr, FloatAttr, Elements)):
        raise Invalid("value must be an integer, float, or elements attribute")
    is_splat = isinstance(value, DenseElements) and value.is_splat
    if isinstance(type, VectorType) and type.is_scalable() and not is_splat:
        raise Invalid(
            "initializing scalable vectors with elements attribute is not supported unless it's "
            "a vector splat"
        )


@CONSTANT_OP.result_namer
def name_constant(op: Signature) -> list[str]:
    value = op.properties["value"]
    if not isinstance(value, IntegerAttr):
        return ["cst"]
    if value.type is I1:
        return ["true" if value.value else "false"]
    number = integer_text(value.value, value.type)
    return [f"c{number}" if value.type is INDEX else f"c{number}_{value.type}"]


def _elementwise(
    name: str, summary: str, operands: str, type: Constraint, options: Options, *traits: Trait
) -> OpDef:
    spelled = " `,` ".join(f"${operand}" for operand in operands.split())
    return arith.op(
        name,
        summary,
        operands=dict.fromkeys(operands.split(), type),
        attributes=kinds_of(options),
        results={"result": type},
        traits=[*traits, *ONE_EXACT_TYPE, ELEMENTWISE],
        effects=PURE,
        format=f"{spelled} {format_of(options)} attr-dict `:` type($result)",
    )


def division_effects(op: Operation) -> int:
    """A division may run early only if its divisor is known not to make it trap."""
    divisor = constant_of(op.operands[1])
    if isinstance(divisor, DenseElements) and divisor.is_splat:
        divisor = divisor.element(0)
    trapping = DIVISIONS[operation_of(op)]
    is_safe = isinstance(divisor, IntegerAttr) and divisor.signed() not in trapping
    return PURE if is_safe else UNSPECULATABLE


BINARY: dict[str, tuple[str, str, Constraint, Options]] = {
    "addi": ("add", "Add integers.", INTEGER_LIKE, WRAPS),
    "subi": ("sub", "Subtract integers.", INTEGER_LIKE, WRAPS),
    "muli": ("mul", "Multiply integers.", INTEGER_LIKE, WRAPS),
    "divui": ("udiv", "Divide unsigned integers.", INTEGER_LIKE, EXACT),
    "divsi": ("sdiv", "Divide signed integers, towards zero.", INTEGER_LIKE, EXACT),
    "ceildivui": ("uceildiv", "Divide unsigned integers, rounding up.", INTEGER_LIKE, {}),
    "ceildivsi": ("sceildiv", "Divide signed integers, rounding up.", INTEGER_LIKE, {}),
    "floordivsi": ("sfloordiv", "Divide signed integers, rounding down.", INTEGER_LIKE, {}),
    "remui": ("urem", "The remainder of unsigned division.", INTEGER_LIKE, {}),
    "remsi": ("srem", "The remainder of signed division.", INTEGER_LIKE, {}),
    "andi": ("and", "Bitwise and.", INTEGER_LIKE, {}),
    "ori": ("or", "Bitwise or.", INTEGER_LIKE, {}),
    "xori": ("xor", "Bitwise exclusive or.", INTEGER_LIKE, {}),
    "shli": ("shl", "Shift left.", INTEGER_LIKE, WRAPS),
    "shrui": ("lshr", "Shift right, bringing in zeros.", INTEGER_LIKE, EXACT),
    "shrsi": ("ashr", "Shift right, keeping the sign.", INTEGER_LIKE, EXACT),
    "maxsi": ("smax", "The greater signed integer.", INTEGER_LIKE, {}),
    "maxui": ("umax", "The greater unsigned integer.", INTEGER_LIKE, {}),
    "minsi": ("smin", "The lesser signed integer.", INTEGER_LIKE, {}),
    "minui": ("umin", "The lesser unsigned integer.", INTEGER_LIKE, {}),
    "addf": ("fadd", "Add floats.", FLOAT_LIKE, ROUNDS | FAST),
    "subf": ("fsub", "Subtract floats.", FLOAT_LIKE, ROUNDS | FAST),
    "mulf": ("fmul", "Multiply floats.", FLOAT_LIKE, ROUNDS | FAST),
    "divf": ("fdiv", "Divide floats.", FLOAT_LIKE, ROUNDS | FAST),
    "remf": ("frem", "The remainder of float division.", FLOAT_LIKE, FAST),
    "maximumf": ("maximum", "The greater float, or NaN if either is.", FLOAT_LIKE, FAST),
    "maxnumf": ("maxnum", "The greater float, ignoring a NaN.", FLOAT_LIKE, FAST),
    "minimumf": ("minimum", "The lesser float, or NaN if either is.", FLOAT_LIKE, FAST),
    "minnumf": ("minnum", "The lesser float, ignoring a NaN.", FLOAT_LIKE, FAST),
}
OP_COMPUTING = {row[0]: f"arith.{name}" for name, row in BINARY.items()}

for name, (operation, summary, type, options) in BINARY.items():
    traits = [computes(operation, options), *([COMMUTATIVE] if operation in COMMUTING else [])]
    definition = _elementwise(name, summary, "lhs rhs", type, options, *traits)
    if operation in DIVISIONS:
        definition.effects_finder(division_effects)

for name, operation, summary in (
    ("negf", "fneg", "Flip a float's sign."),
    ("flush_denormals", "flush", "Turn a denormal into zero."),
):
    _elementwise(name, summary, "operand", FLOAT_LIKE, FAST, Computes(operation))


def vscale_factor(product: Operation) -> int | None:
    """The constant by which a product multiplies `vector.vscale`."""
    for scale, factor in (product.operands, product.operands[::-1]):
        if scale.defined_by("vector.vscale"):
            return constant_integer(factor)
    return None


@arith.ops["arith.muli"].op_namer
def name_multiple_of_vscale(op: Operation) -> str:
    factor = vscale_factor(op) if op.result.type is INDEX else None
    return "" if factor is None else f"c{factor}_vscale"


for verb, summary, value, flag, commutes in (
    ("add", "Add unsigned integers, with the carry.", "sum", "overflow", [COMMUTATIVE]),
    ("sub", "Subtract unsigned integers, with the borrow.", "diff", "borrow", []),
):
    carries = Computes(f"u{verb}.with.overflow")
    arith.op(
        f"{verb}ui_extended",
        summary,
        operands={"lhs": INTEGER_LIKE, "rhs": INTEGER_LIKE},
        results={value: INTEGER_LIKE, flag: BOOL_LIKE},
        traits=[SameType("lhs", "rhs", value), ELEMENTWISE, carries, *commutes],
        format=f"$lhs `,` $rhs attr-dict `:` type(${value}) `,` type(${flag})",
    )

for name, sign in (("mulsi_extended", "signed"), ("mului_extended", "unsigned")):
    product = Computes(f"{sign[0]}mul.extended")
    arith.op(
        name,
        f"Multiply {sign} integers, giving both halves of the product.",
        operands={"lhs": INTEGER_LIKE, "rhs": INTEGER_LIKE},
        results={"low": INTEGER_LIKE, "high": INTEGER_LIKE},
        traits=[SameType("lhs", "rhs", "low", "high"), ELEMENTWISE, COMMUTATIVE, product],
        format="$lhs `,` $rhs attr-dict `:` type($lhs)",
    )

for name, operation, summary, type, predicate, options in (
    ("cmpi", "icmp", "Compare integers.", INTEGER_LIKE, INTEGER_PREDICATE, Options()),
    ("cmpf", "fcmp", "Compare floats.", FLOAT_LIKE, FLOAT_PREDICATE, FAST),
):
    arith.op(
        name,
        summary,
        operands={"lhs": type, "rhs": type},
        attributes={"predicate": predicate, **kinds_of(options)},
        results={"result": BOOL_LIKE},
        traits=[
            truth_for_each("lhs"),
            SAME_OPERAND_TYPES,
            ELEMENTWISE,
            Computes(operation, "predicate"),
        ],
        format=f"$predicate `,` $lhs `,` $rhs {format_of(options)} attr-dict `:` type($lhs)",
    )


def _condition_fits(op: Signature) -> bool:
    condition, result = op.operand_types[0], op.result_types[0]
    if not (isinstance(condition, ShapedType) and isinstance(result, ShapedType)):
        return condition is I1
    return condition.shape == result.shape and shapes_compatible(condition, result)


SELECT = arith.op(
    "select",
    "Choose one of two values, or of their elements.",
    operands={"condition": BOOL_LIKE, "true_value": ANY_TYPE, "false_value": ANY_TYPE},
    results={"result": ANY_TYPE},
    traits=[
        Computes("select"),
        SameType("true_value", "false_value", "result"),
        Holds("condition is signless i1 or has matching shape", _condition_fits),
    ],
    format="""$condition `,` $true_value `,` $false_value attr-dict `:`
        custom<select_types>(type($condition), type($result))""",
)


@GRAMMAR.action
def select_types(reader: Reader, first: Type, second: Type | None) -> tuple[Type, Type]:
    return (I1, first) if second is None else (first, second)


@GRAMMAR.printer("select_types")
def print_select_types(p: Printer, op: Operation, condition: Type, result: Type) -> str:
    return p.texts([result] if condition is I1 else [condition, result])


@SELECT.verifier
def verify_select(op: Signature) -> None:
    condition, result = op.operand_types[0], op.result_types[0]
    if condition is I1:
        return
    if not isinstance(result, (VectorType, TensorType)):
        raise Invalid(f"expected condition to be a signless i1, but got '{condition}'")
    ELEMENTWISE.verify(op)
    if condition is not bool_like(result):
        raise Invalid(
            "expected condition type to have the same shape as the result type, expected "
            f"'{bool_like(result)}', but got '{condition}'"
        )
