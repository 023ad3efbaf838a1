"""The ub dialect: values and places that a program must never depend on."""

from __future__ import annotations

from barrierc.ir.constraints import ANY_TYPE
from barrierc.ir.declaration import PURE, TERMINATOR
from barrierc.ir.dialect import Dialect
from barrierc.ir.interfaces import STOPS
from barrierc.ir.traits import CONSTANT
from barrierc.syntax import kinds
from barrierc.syntax.parametric import DialectAttribute, declare

ub = Dialect("ub")


@declare(ub, "poison")
class PoisonAttr(DialectAttribute):
    """A value that makes whatever is computed from it poison too."""


POISON = PoisonAttr.of()

ub.op(
    "poison",
    "A poison value of any type",
    attributes={
        "value": kinds.of_class(PoisonAttr, "PoisonAttrInterface instance").default(POISON)
    },
    results={"result": ANY_TYPE},
    traits=[CONSTANT],
    effects=PURE,
    format="attr-dict (`<` $value^ `>`)? `:` type($result)",
)
ub.op("unreachable", "End a block that never runs", traits=[TERMINATOR, STOPS], format="attr-dict")
