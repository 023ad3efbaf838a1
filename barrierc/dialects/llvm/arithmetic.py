"""Arithmetic, comparisons and casts."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from importlib import import_module

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import (
    DEREFERENCEABLE,
    FASTMATH,
    OVERFLOW_FLAGS,
    flags_property,
)
from barrierc.dialects.llvm.types import (
    AGGREGATE,
    BOOLS,
    FLOATS,
    INTEGERS,
    LLVM_TYPE,
    POINTERS,
    ByteType,
    PointerType,
    bools_like,
    scalar_of,
)
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I64, bit_width
from barrierc.ir.constraints import Constraint, any_of
from barrierc.ir.declaration import COMMUTATIVE, PURE, UNSPECULATABLE, AttrConstraint, OpDef, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.traits import (
    SAME_OPERAND_TYPES,
    SAME_OPERANDS_AND_RESULT_TYPE,
    Check,
    DerivedType,
    SameType,
    constant_integer,
)
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import DIVISIONS, Computes
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum


class Modifier:
    """A flag of an instruction: its attribute, and what it puts before or after the operands."""

    def __init__(
        self,
        attributes: Mapping[str, AttrConstraint[Any]],
        before: str = "",
        after: str = "",
        traits: Sequence[Trait] = (),
    ) -> None:
        self.attributes = attributes
        self.before = before
        self.after = after
        self.traits = traits


def _keyword(keyword: str, name: str) -> Modifier:
    return Modifier({name: kinds.UNIT}, before=f"(`{keyword}` ${name}^)?")


def check_dereferenceable(op: Signature) -> None:
    if op.get("dereferenceable") and not isinstance(op.type_of("res"), PointerType):
        raise Invalid("expected op to return a single LLVM pointer type")


_OVERFLOW, _VALID_OVERFLOW = flags_property("overflowFlags", OVERFLOW_FLAGS)

PLAIN = Modifier({})
FAST = Modifier(FASTMATH)
FAST_CAST = Modifier(FASTMATH, after="(`fastmath` `` $fastmathFlags^)?")
EXACT = _keyword("exact", "isExact")
DISJOINT = _keyword("disjoint", "isDisjoint")
NON_NEGATIVE = _keyword("nneg", "nonNeg")
NO_WRAP = Modifier(
    {"overflowFlags": _OVERFLOW},
    after="(`overflow` `<` $overflowFlags^ `>`)?",
    traits=[_VALID_OVERFLOW],
)
VALID_BYTES = Modifier(
    {"dereferenceable": DEREFERENCEABLE},
    after="(`dereferenceable` `` $dereferenceable^)?",
    traits=[Check(check_dereferenceable)],
)


def _binary(name: str, summary: str, type: Constraint, flag: Modifier, *traits: Trait) -> OpDef:
    return llvm.op(
        name,
        summary,
        operands={"lhs": type, "rhs": type},
        attributes=flag.attributes,
        results={"res": type},
        traits=[Computes(name), *flag.traits, SAME_OPERANDS_AND_RESULT_TYPE, *traits],
        format=f"{flag.before} $lhs `,` $rhs {flag.after} attr-dict `:` type($res)",
    )


def _division(name: str, summary: str, flag: Modifier) -> None:
    """Division traps on some divisors, so it may move only past known others."""
    definition, unsafe = _binary(name, summary, INTEGERS, flag), DIVISIONS[name]

    @definition.effects_finder
    def effects(op: Operation) -> int:
        return UNSPECULATABLE if constant_integer(op.operands[1]) in (None, *unsafe) else PURE


_binary("add", "Add integers.", INTEGERS, NO_WRAP, COMMUTATIVE)
_binary("sub", "Subtract integers.", INTEGERS, NO_WRAP)
_binary("mul", "Multiply integers.", INTEGERS, NO_WRAP, COMMUTATIVE)
_division("udiv", "Divide unsigned integers.", EXACT)
_division("sdiv", "Divide signed integers.", EXACT)
_division("urem", "Give the remainder of an unsigned division.", PLAIN)
_division("srem", "Give the remainder of a signed division.", PLAIN)
_binary("and", "Keep the bits set in both operands.", INTEGERS, PLAIN)
_binary("or", "Keep the bits set in either operand.", INTEGERS, DISJOINT)
_binary("xor", "Keep the bits set in just one operand.", INTEGERS, PLAIN)
_binary("shl", "Shift left.", INTEGERS, NO_WRAP)
_binary("lshr", "Shift right, filling with zeros.", INTEGERS, EXACT)
_binary("ashr", "Shift right, filling with the sign.", INTEGERS, EXACT)
_binary("fadd", "Add floats.", FLOATS, FAST)
_binary("fsub", "Subtract floats.", FLOATS, FAST)
_binary("fmul", "Multiply floats.", FLOATS, FAST)
_binary("fdiv", "Divide floats.", FLOATS, FAST)
_binary("frem", "Give the remainder of a float division.", FLOATS, FAST)

llvm.op(
    "fneg",
    "Flip the sign of a float.",
    operands={"operand": FLOATS},
    attributes=FASTMATH,
    results={"res": FLOATS},
    traits=[Computes("fneg"), SAME_OPERANDS_AND_RESULT_TYPE],
    format="$operand attr-dict `:` type($res)",
)

llvm.op(
    "freeze",
    "Turn an undefined or poison value into an arbitrary fixed one.",
    operands={"val": LLVM_TYPE},
    results={"res": LLVM_TYPE},
    traits=[SAME_OPERANDS_AND_RESULT_TYPE],
    effects=PURE,
    format="$val attr-dict `:` type($val)",
)

llvm.op(
    "select",
    "Choose one of two values.",
    operands={"condition": BOOLS, "trueValue": LLVM_TYPE, "falseValue": LLVM_TYPE},
    attributes=FASTMATH,
    results={"res": LLVM_TYPE},
    traits=[Computes("select"), SameType("trueValue", "falseValue", "res")],
    format="operands attr-dict `:` type($condition) `,` type($res)",
)


def _comparison(name: str, summary: str, type: Constraint, flag: Modifier, predicates: str) -> None:
    enum = Enum(f"llvm.{name} comparison predicate", predicates, quoted=True)
    shape = "result type has i1 element type and same shape as operands"
    compares = Computes(name, "predicate")
    llvm.op(
        name,
        summary,
        operands={"lhs": type, "rhs": type},
        attributes={"predicate": enum.integer_kind(I64), **flag.attributes},
        results={"res": BOOLS},
        traits=[compares, DerivedType("res", "lhs", bools_like, shape), SAME_OPERAND_TYPES],
        format="$predicate $lhs `,` $rhs attr-dict `:` type($lhs)",
    )


_comparison(
    "icmp",
    "Compare integers or pointers.",
    any_of(INTEGERS, POINTERS),
    PLAIN,
    "eq ne slt sle sgt sge ult ule ugt uge",
)
_comparison(
    "fcmp",
    "Compare floats.",
    FLOATS,
    FAST,
    "_false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno _true",
)


def _cast(
    name: str, summary: str, source: Constraint, target: Constraint, flag: Modifier = PLAIN
) -> OpDef:
    operation = "fpcast" if source is target is FLOATS else name
    return llvm.op(
        name,
        summary,
        operands={"arg": source},
        attributes=flag.attributes,
        results={"res": target},
        traits=[*flag.traits, *([] if POINTERS in (source, target) else [Computes(operation)])],
        effects=PURE,
        format=f"{flag.before} $arg {flag.after} attr-dict `:` type($arg) `to` type($res)",
    )


NON_AGGREGATE = Constraint(
    "LLVM-compatible non-aggregate type",
    lambda type: LLVM_TYPE.accepts(type) and not AGGREGATE.accepts(type),
)

BITCAST = _cast("bitcast", "Read the same bits as another type.", NON_AGGREGATE, NON_AGGREGATE)
SIGN_EXTEND = _cast("sext", "Widen a signed integer.", INTEGERS, INTEGERS)
ZERO_EXTEND = _cast("zext", "Widen an unsigned integer.", INTEGERS, INTEGERS, NON_NEGATIVE)
TO_ADDRESS = _cast("ptrtoaddr", "Give a pointer's address alone.", POINTERS, INTEGERS)
_cast("trunc", "Drop the high bits of an integer.", INTEGERS, INTEGERS, NO_WRAP)
_cast("addrspacecast", "Move a pointer to another address space.", POINTERS, POINTERS)
_cast("inttoptr", "Turn an integer into a pointer.", INTEGERS, POINTERS, VALID_BYTES)
_cast("ptrtoint", "Turn a pointer into an integer.", POINTERS, INTEGERS)
_cast("sitofp", "Turn a signed integer into a float.", INTEGERS, FLOATS)
_cast("uitofp", "Turn an unsigned integer into a float.", INTEGERS, FLOATS, NON_NEGATIVE)
_cast("fptosi", "Turn a float into a signed integer.", FLOATS, INTEGERS)
_cast("fptoui", "Turn a float into an unsigned integer.", FLOATS, INTEGERS)
_cast("fpext", "Widen a float.", FLOATS, FLOATS, FAST_CAST)
_cast("fptrunc", "Round a float to a narrower type.", FLOATS, FLOATS, FAST_CAST)


@SIGN_EXTEND.verifier
@ZERO_EXTEND.verifier
def verify_extension(op: Signature) -> None:
    source, target = op.type_of("arg"), op.type_of("res")
    if isinstance(source, VectorType) and not isinstance(target, VectorType):
        raise Invalid("input type is a vector but output type is an integer", bare=True)
    if isinstance(target, VectorType) and not isinstance(source, VectorType):
        raise Invalid("input type is an integer but output type is a vector", bare=True)
    if bools_like(source) is not bools_like(target):
        raise Invalid("input and output vectors are of incompatible shape", bare=True)
    if bit_width(scalar_of(target)) <= bit_width(scalar_of(source)):
        raise Invalid(
            "integer width of the output type is smaller or equal to the integer width of the "
            "input type",
            bare=True,
        )


@BITCAST.verifier
def verify_bitcast(op: Signature) -> None:
    source, target = op.type_of("arg"), op.type_of("res")
    scalars = scalar_of(source), scalar_of(target)
    spaces = [each.address_space for each in scalars if isinstance(each, PointerType)]
    if not spaces or any(isinstance(each, ByteType) for each in scalars):
        return
    if len(spaces) == 1:
        raise Invalid("can only cast pointers from and to pointers")
    if isinstance(target, VectorType) and not isinstance(source, VectorType):
        raise Invalid("cannot cast pointer to vector of pointers")
    if isinstance(source, VectorType) and not isinstance(target, VectorType):
        raise Invalid("cannot cast vector of pointers to pointer")
    if spaces[0] != spaces[1]:
        raise Invalid(
            "cannot cast pointers of different address spaces, use 'llvm.addrspacecast' instead"
        )


@TO_ADDRESS.op_verifier
def verify_address_width(op: Operation) -> None:
    layout = import_module("barrierc.hardware.data_layout").DLTILayout(op)
    width, result = layout.index_type(op.type_of("arg")).width, scalar_of(op.result.type)
    if bit_width(result) != width:
        raise Invalid(
            f"bit-width of integer result type '{result}' must match the pointer bitwidth "
            f"({width}) specified in the datalayout"
        )
