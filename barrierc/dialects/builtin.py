"""The builtin ops."""

from barrierc.ir.constraints import ANY_TYPE, variadic
from barrierc.ir.declaration import (
    GRAPH_REGIONS,
    ISOLATED,
    NO_TERMINATOR,
    ONE_BLOCK,
    PURE,
    SYMBOL_TABLE,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import OPTIONAL_SYMBOL
from barrierc.ir.traits import NO_REGION_ARGUMENTS, SingleBlock
from barrierc.syntax import kinds

builtin = Dialect("builtin")

MODULE = builtin.op(
    "module",
    "Hold functions, globals and other modules.",
    attributes={
        "sym_name": kinds.SYMBOL_NAME.optional(),
        "sym_visibility": kinds.STRING.optional(),
    },
    regions={"bodyRegion": ONE_BLOCK},
    traits=[
        ISOLATED,
        GRAPH_REGIONS,
        NO_TERMINATOR,
        NO_REGION_ARGUMENTS,
        SYMBOL_TABLE,
        OPTIONAL_SYMBOL,
        SingleBlock(),
    ],
    format="($sym_name^)? attr-dict-with-keyword $bodyRegion",
    default_dialect="builtin",
)

CAST = builtin.op(
    "unrealized_conversion_cast",
    "Bridge two type systems until both sides have been lowered.",
    operands={"inputs": variadic(ANY_TYPE)},
    results={"outputs": variadic(ANY_TYPE)},
    effects=PURE,
    format="($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
)


@MODULE.verifier
def verify_module(op: Signature) -> None:
    for name in sorted(op.discardable):
        if "." not in name:
            raise Invalid(
                f"can only contain attributes with dialect-prefixed names, found: '{name}'"
            )


@CAST.verifier
def verify_cast(op: Signature) -> None:
    if not op.result_types:
        raise Invalid("expected at least one result for cast operation")
