"""Gathers every parser table into the one file that the wheel ships."""

from __future__ import annotations

import marshal
import os

from barrierc.ir.dialect import all_dialects
from barrierc.syntax.formats.ops import op_syntax
from barrierc.syntax.formats.respelt import former_format, respelt_formats
from barrierc.syntax.lalr.tables import grammar_text, grammars_folder, table_bytes
from barrierc.syntax.releases import FORMER_NAMES


def build_shipped_tables(destination: str) -> None:
    names = [entry.removesuffix(".lark") for entry in sorted(os.listdir(grammars_folder()))]
    grammars = {name: grammar_text(name) for name in names}
    for dialect in all_dialects():
        formats = [op_syntax(definition) for definition in dialect.ops.values()]
        formats += [each for op in dialect.ops.values() for _, each in respelt_formats(op)]
        for cls in [*dialect.types.values(), *dialect.attributes.values()]:
            formats.append(cls.schema.syntax())
        grammars.update({each.grammar: each.grammar for each in formats if each is not None})
    for former in FORMER_NAMES.values():
        grammars[former_format(former).grammar] = former_format(former).grammar
    tables = {key: table_bytes(grammar) for key, grammar in grammars.items()}
    texts = {f"{name}.lark": grammars[name].encode() for name in names}  # `explain` quotes them
    with open(destination, "wb") as file:
        marshal.dump(tables | texts, file)
