"""Finds a grammar's LALR table: in the wheel, in the cache, or by building it."""

from __future__ import annotations

import os

from barrierc.bundle import PACKAGE_FOLDER, bundled
from barrierc.hints import Final
from barrierc.syntax.lalr.encoding import TableData

_LAYOUT_VERSION: Final = 3


def grammars_folder() -> str:
    """Only a checkout has it."""
    return os.path.join(os.path.dirname(PACKAGE_FOLDER), "grammars")


def grammar_text(name: str) -> str:
    text: str | None = bundled(f"{name}.lark")
    if text is not None:
        return text
    with open(os.path.join(grammars_folder(), f"{name}.lark"), encoding="utf-8") as file:
        return file.read()


def load_table(key: str, is_file: bool) -> TableData:
    """`key` is the name of a file in `grammars/`, or else the text of a grammar."""
    table: TableData | None = bundled(key)
    return table or built_table(grammar_text(key) if is_file else key)


def built_table(grammar: str) -> TableData:
    from barrierc.cache import cached

    return cached(f"table {_LAYOUT_VERSION} {grammar}", lambda: _build(grammar))


def _build(grammar: str) -> TableData:
    from barrierc.syntax.lalr.build import build  # and so Lark

    return build(grammar)
