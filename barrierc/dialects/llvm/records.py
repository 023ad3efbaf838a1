"""Attributes that are plain records, declared as one row each."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import STRUCT, AliasedAttr, LazyNotation
from barrierc.hints import Any
from barrierc.syntax.formats.terms import REQUIRED
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.parametric import DialectAttribute, declare, parameter

# A field's notation, and the value that it has where it is left out.
FieldKinds = Mapping[str, tuple[Notation, Any]]


def record(
    mnemonic: str, fields: str, kinds: FieldKinds, bases: tuple[type, ...] = (AliasedAttr,)
) -> type[DialectAttribute]:
    """Declare `#llvm.mnemonic<key = value, ...>`.

    A field is `name:kind`, or `name` where its kind has the same name; a final `!` makes it
    required. A kind that is not in `kinds` is the mnemonic of another attribute.
    """
    members: dict[str, Any] = {"__module__": __name__}
    for field in fields.split():
        name, _, kind = field.rstrip("!").partition(":")
        notation, default = kinds.get(kind or name) or (LazyNotation(kind), None)
        members[name] = parameter(notation, REQUIRED if field.endswith("!") else default)
    cls: type[DialectAttribute] = type(mnemonic, bases, members)
    return declare(llvm, mnemonic, STRUCT, camel_keys=True)(cls)
