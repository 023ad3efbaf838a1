"""Printing, for tests that run on the host."""

from barrierc.dialects.vector import vector
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.constraints import ANY_FLOAT, ANY_INTEGER, ANY_VECTOR, any_of, optional
from barrierc.ir.declaration import WRITES
from barrierc.ir.interfaces import INERT
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Holds
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum

PUNCTUATION = Enum(
    "Punctuation for separating vectors or vector elements",
    "no_punctuation newline comma open close",
).attribute_kind(vector, "punctuation", "`<` $value `>`")


def _string_stands_alone(op: Signature) -> bool:
    has_more = bool(op.operand_types) or op.get("punctuation") != "newline"
    return op.get("stringLiteral") is None or not has_more


vector.op(
    "print",
    "Print a scalar, a vector, a string or punctuation.",
    operands={"source": optional(any_of(ANY_VECTOR, ANY_INTEGER, INDEX, ANY_FLOAT).called(""))},
    attributes={
        "punctuation": PUNCTUATION.default("newline"),
        "stringLiteral": kinds.STRING.called("An Attribute containing a string").optional(),
    },
    traits=[
        Holds("`source` or `punctuation` are not set when printing strings", _string_stands_alone),
        INERT,
    ],
    effects=WRITES,
    format="""($source^ `:` type($source))?
        oilist(`str` $stringLiteral | `punctuation` $punctuation) attr-dict""",
)
