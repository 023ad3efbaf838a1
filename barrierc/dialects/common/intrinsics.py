"""The trait of an op that is one call of an LLVM intrinsic, and so needs no translation code."""

from __future__ import annotations

from functools import cache

from barrierc.bundle import bundled
from barrierc.ir.declaration import OpDef, Trait
from barrierc.ir.dialect import find_dialect
from barrierc.ir.terms import Type

INTRINSICS_KEY = "intrinsics of "  # and a dialect's name, in the bundle


class Intrinsic(Trait):
    """`Intrinsic("llvm.ctlz", overloads="in", arguments="in is_zero_poison")`.

    `overloads` names, in LLVM's order, the fields whose types are appended to `name`: results,
    operands (the first, of a variadic group) or typed attributes. `res.0` is an element of a
    struct.

    `arguments` names the fields that are passed; by default, all operands in order. An attribute
    is passed as an immediate: a number keeps its type, a unit attribute is an i1, and an enum is
    its number as an i32, or as an i8 if written `name:i8`. `name:const` refuses an operand that is
    not a constant, and `false` is that constant.

    `returns` is the type of the call, for an op that may state another. That is an error only if
    the result is used.

    These attributes of the op reach the call without being named: `fastmathFlags`, `range`,
    `arg_attrs`, `res_attrs`, `access_groups`, `alias_scopes`, `noalias_scopes`, `tbaa`, and the
    operand bundles in `op_bundle_operands`.
    """

    has_rule = False  # the rule named `DIALECT.*` translates the op, and makes the call itself

    def __init__(
        self,
        name: str,
        overloads: str = "",
        arguments: str | None = None,
        returns: Type | None = None,
    ) -> None:
        self.name = name
        self.overloads = overloads
        self.arguments = arguments
        self.returns = returns

    def fields(self, definition: OpDef) -> list[str]:
        """The entries of `arguments`."""
        if self.arguments is None:
            return [name for name in definition.operands if name != "op_bundle_operands"]
        return self.arguments.split()


@cache
def ops_by_intrinsic(dialect_name: str) -> dict[str, str]:
    """The names of the ops with this trait. The bundle saves loading the whole dialect."""
    names: dict[str, str] | None = bundled(INTRINSICS_KEY + dialect_name)
    if names is not None:
        return names
    dialect = find_dialect(dialect_name)
    assert dialect is not None
    traits = {name: each.find(Intrinsic) for name, each in dialect.load_all().ops.items()}
    return {trait.name: name for name, trait in traits.items() if trait is not None}
