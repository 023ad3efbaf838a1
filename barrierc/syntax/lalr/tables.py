"""Finds a grammar's LALR table: in the wheel, in the cache, or by building it."""

from __future__ import annotations

import marshal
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
    """The table is kept in the user's cache folder, where that can be written."""
    from contextlib import suppress
    from hashlib import sha256

    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    digest = sha256(f"{_LAYOUT_VERSION} {marshal.version} {grammar}".encode()).hexdigest()
    path = os.path.join(home, "barrierc", digest)
    with suppress(OSError, EOFError, ValueError), open(path, "rb") as cached:
        table: TableData = marshal.loads(cached.read())  # a crash may have cut the file short
        return table

    from barrierc.syntax.lalr.build import build

    table = build(grammar)
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        unfinished = f"{path}.{os.getpid()}"  # renamed once whole, for concurrent first runs
        with open(unfinished, "wb") as file:
            marshal.dump(table, file)
        os.replace(unfinished, path)
    return table
