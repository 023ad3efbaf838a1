"""Finds a grammar's LALR table: in the wheel, in the cache, or by building it."""

from __future__ import annotations

import marshal
import os
from typing import Final

from barrierc.syntax.lalr.encoding import TableData

SHIPPED_NAME: Final = "tables.marshal"
_LAYOUT_VERSION: Final = 2

_SHIPPED: Final[dict[str, bytes]] = {}


def _package_folder() -> str:
    from barrierc import syntax

    return str(syntax.__path__[0])


def grammars_folder() -> str:
    """Only a checkout has it."""
    return os.path.join(os.path.dirname(os.path.dirname(_package_folder())), "grammars")


def _shipped(key: str) -> bytes | None:
    if not _SHIPPED:
        path = os.path.join(_package_folder(), SHIPPED_NAME)
        if os.path.exists(path):
            with open(path, "rb") as file:
                _SHIPPED.update(marshal.loads(file.read()))
    return _SHIPPED.get(key)


def grammar_text(name: str) -> str:
    shipped = _shipped(f"{name}.lark")
    if shipped is not None:
        return shipped.decode()
    with open(os.path.join(grammars_folder(), f"{name}.lark"), encoding="utf-8") as file:
        return file.read()


def load_table(key: str, is_file: bool) -> TableData:
    """`key` is the name of a file in `grammars/`, or else the text of a grammar."""
    shipped = _shipped(key)
    table: TableData = marshal.loads(shipped or table_bytes(grammar_text(key) if is_file else key))
    return table


def table_bytes(grammar: str) -> bytes:
    """The marshalled table, kept in the user's cache folder where that can be written."""
    from contextlib import suppress
    from hashlib import sha256

    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    digest = sha256(f"{_LAYOUT_VERSION} {marshal.version} {grammar}".encode()).hexdigest()
    path = os.path.join(home, "barrierc", digest)
    with suppress(OSError, EOFError, ValueError), open(path, "rb") as cached:
        data = cached.read()
        marshal.loads(data)  # a crash may have cut the file short
        return data

    from barrierc.syntax.lalr.build import build

    data = marshal.dumps(build(grammar))
    with suppress(OSError):
        os.makedirs(os.path.dirname(path), exist_ok=True)
        unfinished = f"{path}.{os.getpid()}"  # renamed once whole, for concurrent first runs
        with open(unfinished, "wb") as file:
            file.write(data)
        os.replace(unfinished, path)
    return data
