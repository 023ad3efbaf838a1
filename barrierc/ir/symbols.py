"""Named ops, and the tables in which they are looked up."""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.builtin.attributes import StringAttr, SymbolRefAttr
from barrierc.ir.declaration import ANY_EFFECT, SYMBOL_TABLE, TreeTrait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation

NAME: Final = "sym_name"
VISIBILITY: Final = "sym_visibility"
VISIBILITIES: Final = ("public", "private", "nested")


class Symbol(TreeTrait):
    """The op is known by its `sym_name`, which an `optional` symbol may lack."""

    def __init__(self, optional: bool = False) -> None:
        self.optional = optional

    def implied_effects(self) -> int | None:
        return ANY_EFFECT

    def verify_op(self, op: Operation) -> None:
        if self.optional and op.attribute(NAME) is None:
            return
        if symbol_name(op) is None:
            raise Invalid(f"requires string attribute '{NAME}'")
        stated = op.attribute(VISIBILITY)
        if stated is not None and not isinstance(stated, StringAttr):
            raise Invalid(
                f"requires visibility attribute '{VISIBILITY}' to be a string attribute, "
                f"but got {stated}"
            )
        if visibility(op) not in VISIBILITIES:
            raise Invalid(
                f'visibility expected to be one of ["public", "private", "nested"], '
                f"but got {stated}"
            )
        parent = op.parent()
        if parent is not None and parent.definition.registered and not is_symbol_table(parent):
            raise Invalid("symbol's parent must have the SymbolTable trait")


SYMBOL: Final = Symbol()
OPTIONAL_SYMBOL: Final = Symbol(optional=True)


def symbol_name(op: Operation) -> str | None:
    name = op.attribute(NAME)
    return name.value if isinstance(name, StringAttr) else None


def visibility(op: Operation) -> str:
    stated = op.attribute(VISIBILITY)
    return stated.value if isinstance(stated, StringAttr) else "public"


def is_symbol_table(op: Operation) -> bool:
    return op.definition.has(SYMBOL_TABLE)


def nearest_table(op: Operation) -> Operation | None:
    """The op itself, or the nearest one around it, that is a symbol table."""
    table: Operation | None = op
    while table is not None and not is_symbol_table(table):
        table = table.parent()
    return table


@mypyc_attr(allow_interpreted_subclasses=True)
class SymbolTables:
    """Indexes each table on first use. Whoever then adds or removes symbols updates `of`."""

    def __init__(self) -> None:
        self.indexes: dict[Operation, dict[str, Operation]] = {}
        self.memo: dict[object, Any] = {}  # for the checks of one run of the verifier

    def of(self, table: Operation) -> dict[str, Operation]:
        index = self.indexes.get(table)
        if index is None:
            index = self.indexes[table] = {}
            for op in table.regions[0].ops():
                name = symbol_name(op)
                if name is not None:
                    index.setdefault(name, op)
        return index

    def lookup_in(self, table: Operation, symbol: str | SymbolRefAttr) -> Operation | None:
        found: Operation | None = table
        for name in (symbol,) if isinstance(symbol, str) else symbol.path:
            if found is None or not is_symbol_table(found):
                return None
            found = self.of(found).get(name)
        return found

    def lookup(self, user: Operation, symbol: str | SymbolRefAttr) -> Operation | None:
        """The op that a reference on `user` names."""
        table = nearest_table(user)
        return None if table is None else self.lookup_in(table, symbol)


def lookup_nearest(user: Operation, name: str) -> Operation | None:
    """For a folder, which has no `SymbolTables` and must not index the module for each op."""
    table = nearest_table(user)
    if table is None:
        return None
    region = table.regions[0]
    found = (region.symbol_hints or {}).get(name)
    if found is None or found.parent() is not table or symbol_name(found) != name:
        region.symbol_hints = SymbolTables().of(table)
        return region.symbol_hints.get(name)
    return found


def symbol_references(attributes: Mapping[str, Attribute]) -> list[SymbolRefAttr]:
    """The references in these attributes, at any depth."""
    found: list[SymbolRefAttr] = []
    pending = list(attributes.values())
    while pending:
        attribute = pending.pop()
        if isinstance(attribute, SymbolRefAttr):
            found.append(attribute)
        else:
            pending.extend(attribute.nested_attributes())
    return found
