"""The index dialect: arithmetic on integers as wide as the target's addresses."""

from __future__ import annotations

from barrierc.ir.builtin.types import I1, INDEX
from barrierc.ir.constraints import ANY_INTEGER, any_of
from barrierc.ir.declaration import COMMUTATIVE, PURE, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.signature import Signature
from barrierc.ir.traits import CONSTANT, Check
from barrierc.semantics.operations import COMMUTING, Computes
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum

index = Dialect("index")

PREDICATE = Enum("index comparison predicate kind", "eq ne slt sle sgt sge ult ule ugt uge")
TWO_INDICES = {"lhs": INDEX, "rhs": INDEX}


def _binary(name: str, operation: str, summary: str) -> OpDef:
    return index.op(
        name,
        summary,
        operands=TWO_INDICES,
        results={"result": INDEX},
        traits=[Computes(operation), *([COMMUTATIVE] if operation in COMMUTING else [])],
        format="$lhs `,` $rhs attr-dict",
    )


BINARY_OPS = (
    _binary("add", "add", "Add"),
    _binary("sub", "sub", "Subtract"),
    _binary("mul", "mul", "Multiply"),
    _binary("divs", "sdiv", "Divide as signed, rounding toward zero"),
    _binary("divu", "udiv", "Divide as unsigned, rounding down"),
    _binary("ceildivs", "sceildiv", "Divide as signed, rounding up"),
    _binary("ceildivu", "uceildiv", "Divide as unsigned, rounding up"),
    _binary("floordivs", "sfloordiv", "Divide as signed, rounding down"),
    _binary("rems", "srem", "The signed remainder, with the dividend's sign"),
    _binary("remu", "urem", "The unsigned remainder"),
    _binary("maxs", "smax", "The greater, as signed"),
    _binary("maxu", "umax", "The greater, as unsigned"),
    _binary("mins", "smin", "The lesser, as signed"),
    _binary("minu", "umin", "The lesser, as unsigned"),
    _binary("shl", "shl", "Shift left"),
    _binary("shrs", "ashr", "Shift right, copying the sign"),
    _binary("shru", "lshr", "Shift right, bringing in zeros"),
    _binary("and", "and", "Bitwise and"),
    _binary("or", "or", "Bitwise or"),
    _binary("xor", "xor", "Bitwise exclusive or"),
)


def _check_cast(op: Signature) -> None:
    source, target = op.operand_types[0], op.result_types[0]
    if (source is INDEX) == (target is INDEX):
        message = f"operand type '{source}' and result type '{target}' are cast incompatible"
        raise Invalid(message, "one of the two must be 'index', and the other an integer")


for _name, _operation, _reading in (("casts", "sext", "signed"), ("castu", "zext", "unsigned")):
    index.op(
        _name,
        f"Convert between an index and an integer, as {_reading}",
        operands={"input": any_of(ANY_INTEGER, INDEX)},
        results={"output": any_of(ANY_INTEGER, INDEX)},
        traits=[Computes(_operation), Check(_check_cast)],
        format="$input attr-dict `:` type($input) `to` type($output)",
    )

index.op(
    "cmp",
    "Compare two indices",
    operands=TWO_INDICES,
    attributes={"pred": PREDICATE.attribute_kind(index, "cmp_predicate")},
    results={"result": I1},
    traits=[Computes("icmp", "pred")],
    format="$pred `(` $lhs `,` $rhs `)` attr-dict",
)
index.op(
    "sizeof",
    "The number of bits in an index",
    results={"result": INDEX},
    effects=PURE,
    format="attr-dict",
)
index.op(
    "constant",
    "An index",
    attributes={"value": kinds.INDEX},
    results={"result": INDEX},
    traits=[CONSTANT],
    effects=PURE,
    format="attr-dict $value",
).result_namer(lambda op: [f"idx{op.get('value')}"])
index.op(
    "bool.constant",
    "True or false",
    attributes={"value": kinds.BOOL},
    results={"result": I1},
    traits=[CONSTANT],
    effects=PURE,
    format="attr-dict $value",
).result_namer(lambda op: ["true" if op.get("value") else "false"])
