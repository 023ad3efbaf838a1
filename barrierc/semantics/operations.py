"""The names of what ops compute, and the traits that give an op its name.

A name is LLVM's wherever LLVM has the operation. `integers` and `softfloat` give the meanings.
"""

from __future__ import annotations

from collections.abc import Container, Sequence

from barrierc.hints import Any
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.declaration import PURE, UNSPECULATABLE, Trait
from barrierc.ir.dialect import Dialect
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation

# By what they take and give. `smod` and `floormod` have the divisor's sign. The `find`s give a
# bit's position, or -1. Other names that LLVM lacks are those of C's math library or of GLSL.
VOCABULARY = {
    "integer, unary": "neg not abs sign ctlz cttz ctpop bitreverse bswap findlsb findsmsb findumsb",
    "integer, binary": """add sub mul and or xor shl lshr ashr smax smin umax umin sdiv udiv srem
        urem smod sceildiv uceildiv sfloordiv ipow scmp ucmp sadd.sat uadd.sat ssub.sat usub.sat
        sshl.sat ushl.sat""",
    "integer, wider": "fshl fshr sclamp uclamp sbitfield ubitfield insertfield",
    # As two results or as one struct: the low half, and then a flag or the high half.
    "integer, two parts": """sadd.with.overflow uadd.with.overflow ssub.with.overflow
        usub.with.overflow smul.with.overflow umul.with.overflow smul.extended umul.extended""",
    "float, unary": """fneg fabs fsign flush ceil floor round roundeven ftrunc fract rcp sqrt rsqrt
        cbrt exp exp2 exp10 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh
        asinh acosh atanh erf erfc radians degrees sin.turns cos.turns""",
    "float, binary": """fadd fsub fmul fdiv frem floormod maximum minimum maxnum minnum copysign pow
        atan2 fdim hypot step""",
    "float, ternary": "fma fmuladd fclamp fmed3 mix smoothstep",
    "float and integer": "powi ldexp rootn lrint lround",
    "float, two parts": "sincos frexp",
    "float class": "isfinite isinf isnan isnormal is.fpclass",
    "comparison": "icmp fcmp",
    # `sext` and `zext` say how the operand is read: the result may also be narrower.
    "cast": "sext zext trunc fpcast sitofp uitofp fptosi fptoui bitcast",
    "choice": "select",
    "across lanes": "dot length distance normalize cross reflect",
    "only to combine": "xchg nand uinc_wrap udec_wrap usub_cond maximumnum minimumnum",
}
OPERATIONS = frozenset(" ".join(VOCABULARY.values()).split())
COMMUTING = "add mul and or xor smax smin umax umin fadd fmul maximum minimum maxnum minnum".split()
# With the divisors for which each can be undefined.
DIVISIONS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("udiv", "urem", "uceildiv"), (0,)),
    **dict.fromkeys(("sdiv", "srem", "smod", "sceildiv", "sfloordiv"), (0, -1)),
}


class Computes(Trait):
    """The op applies `operation` to its operands, in their order, lane by lane.

    A comparison's `predicate` is one of LLVM's, or the name of the attribute that holds it.
    `modifiers` are the attributes that can change the result, such as a rounding mode.
    """

    def __init__(self, operation: str, predicate: str = "", modifiers: Sequence[str] = ()) -> None:
        self.operation = operation
        self.predicate = predicate
        self.modifiers = modifiers

    def implied_effects(self) -> int | None:
        return UNSPECULATABLE if self.operation in DIVISIONS else PURE

    def predicate_of(self, op: Signature) -> str:
        stated = self.predicate in op.definition.attributes
        return str(op.get(self.predicate)).lstrip("_") if stated else self.predicate

    def modifiers_of(self, op: Signature) -> dict[str, Any]:
        """Those that are set."""
        return {name: op.get(name) for name in self.modifiers if op.get(name) not in _UNSET}


_UNSET = (None, False, "none")


def operation_of(op: Operation) -> str:
    """Empty for an op that is no arithmetic."""
    trait = op.definition.find(Computes)
    return "" if trait is None else trait.operation


def ops_computing(dialect: Dialect, operations: Container[str]) -> dict[str, str]:
    """The dialect's ops that compute one of these, each with its operation."""
    traits = {name: each.find(Computes) for name, each in dialect.load_all().ops.items()}
    return {
        name: trait.operation
        for name, trait in traits.items()
        if trait is not None and trait.operation in operations
    }


# How reductions and atomic updates spell an operation, where they do not just name it.
_SPELLINGS = {
    "add": "addi",
    "mul": "muli",
    "and": "andi _and",
    "or": "ori _or",
    "xor": "xori _xor",
    "smax": "maxs maxsi max",
    "smin": "mins minsi min",
    "umax": "maxu maxui",
    "umin": "minu minui",
    "fadd": "addf",
    "fmul": "mulf",
    "maxnum": "maxnumf fmax",
    "minnum": "minnumf fmin",
    "maximum": "maximumf fmaximum",
    "minimum": "minimumf fminimum",
    "maximumnum": "fmaximumnum",
    "minimumnum": "fminimumnum",
    "xchg": "assign",
    "uinc_wrap": "inc",
    "udec_wrap": "dec",
    "usub.sat": "usub_sat",
}
_COMBINERS = {word: name for name, words in _SPELLINGS.items() for word in words.split()}
_ON_FLOATS = {"add": "fadd", "mul": "fmul"}


def combiner(kind: str, type: Type | None = None) -> str:
    """The operation that any dialect's `kind` stands for, on values of this type."""
    if kind in _ON_FLOATS and type is not None and isinstance(element_of(type), FloatType):
        return _ON_FLOATS[kind]
    return _COMBINERS.get(kind, kind)


class Combines(Trait):
    """A reduction, scan or atomic update. `kind` is an operation, or the attribute with a kind."""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def operation_of(self, op: Signature) -> str:
        """Empty where a region does the combining."""
        kind = op.get(self.kind) if self.kind in op.definition.attributes else self.kind
        return combiner(kind or "", op.result_types[0] if op.result_types else None)
