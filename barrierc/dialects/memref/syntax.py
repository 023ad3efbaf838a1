"""The grammar of the memref dialect, and the rules that the affine dialect shares."""

from __future__ import annotations

from barrierc.dialects.common.grammar import COMMON
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar("memref", uses=[COMMON])

PREFETCH_HINTS = {
    "isWrite": kinds.BOOL,
    "localityHint": kinds.in_range(kinds.I32, 0, 3),
    "isDataCache": kinds.BOOL,
}


@GRAMMAR.action
def prefetch_hints(reader: Reader, use: str, locality: int, cache: str) -> tuple[bool, int, bool]:
    if use not in ("read", "write"):
        raise Invalid("rw specifier has to be 'read' or 'write'")
    if cache not in ("data", "instr"):
        raise Invalid("cache type has to be 'data' or 'instr'")
    return use == "write", locality, cache == "data"


@GRAMMAR.printer("prefetch_hints")
def print_prefetch_hints(p: Printer, op: Operation, write: bool, locality: int, data: bool) -> str:
    return f"{'write' if write else 'read'}, locality<{locality}>, {'data' if data else 'instr'}"
