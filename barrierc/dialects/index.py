"""The index dialect: arithmetic on integers as wide as the target's addresses."""

from __future__ import annotations

from barrierc.ir.builtin.types import I1, INDEX
from barrierc.ir.constraints import ANY_INTEGER, any_of
from barrierc.ir.declaration import COMMUTATIVE, PURE, UNSPECULATABLE, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.signature import Signature
from barrierc.ir.traits import CONSTANT, Check
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum

index = Dialect("index")

PREDICATE = Enum("index comparison predicate kind", "eq ne slt sle sgt sge ult ule ugt uge")
TWO_INDICES = {"lhs": INDEX, "rhs": INDEX}


def _binary(name: str, summary: str, commutative: bool = False, effects: int = PURE) -> OpDef:
    return index.op(
        name,
        summary,
        operands=TWO_INDICES,
        results={"result": INDEX},
        traits=[COMMUTATIVE] if commutative else [],
        effects=effects,
        format="$lhs `,` $rhs attr-dict",
    )


BINARY_OPS = (
    _binary("add", "Add", commutative=True),
    _binary("sub", "Subtract"),
    _binary("mul", "Multiply", commutative=True),
    _binary("divs", "Divide as signed, rounding toward zero", effects=UNSPECULATABLE),
    _binary("divu", "Divide as unsigned, rounding down", effects=UNSPECULATABLE),
    _binary("ceildivs", "Divide as signed, rounding up", effects=UNSPECULATABLE),
    _binary("ceildivu", "Divide as unsigned, rounding up", effects=UNSPECULATABLE),
    _binary("floordivs", "Divide as signed, rounding down", effects=UNSPECULATABLE),
    _binary("rems", "The signed remainder, with the dividend's sign", effects=UNSPECULATABLE),
    _binary("remu", "The unsigned remainder", effects=UNSPECULATABLE),
    _binary("maxs", "The greater, as signed", commutative=True),
    _binary("maxu", "The greater, as unsigned", commutative=True),
    _binary("mins", "The lesser, as signed", commutative=True),
    _binary("minu", "The lesser, as unsigned", commutative=True),
    _binary("shl", "Shift left"),
    _binary("shrs", "Shift right, copying the sign"),
    _binary("shru", "Shift right, bringing in zeros"),
    _binary("and", "Bitwise and", commutative=True),
    _binary("or", "Bitwise or", commutative=True),
    _binary("xor", "Bitwise exclusive or", commutative=True),
)


def _check_cast(op: Signature) -> None:
    source, target = op.operand_types[0], op.result_types[0]
    if (source is INDEX) == (target is INDEX):
        message = f"operand type '{source}' and result type '{target}' are cast incompatible"
        raise Invalid(message, "one of the two must be 'index', and the other an integer")


for _name, _reading in {"casts": "signed", "castu": "unsigned"}.items():
    index.op(
        _name,
        f"Convert between an index and an integer, as {_reading}",
        operands={"input": any_of(ANY_INTEGER, INDEX)},
        results={"output": any_of(ANY_INTEGER, INDEX)},
        traits=[Check(_check_cast)],
        effects=PURE,
        format="$input attr-dict `:` type($input) `to` type($output)",
    )

index.op(
    "cmp",
    "Compare two indices",
    operands=TWO_INDICES,
    attributes={"pred": PREDICATE.attribute_kind(index, "cmp_predicate")},
    results={"result": I1},
    effects=PURE,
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
