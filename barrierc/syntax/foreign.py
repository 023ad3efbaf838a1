"""Passes over an op of an unknown dialect that is written in its own syntax.

Nothing says where such an op ends, so it is taken to end where, outside all brackets, a line
starts as a statement does.
"""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.syntax.lexer import BLOCK_KEY, END_KEY, STRING_KEY, VALUE_KEY
from barrierc.syntax.reader import Reader, Use

# What holds device code. It is never passed over, and neither is anything inside it.
DEVICE_CODE: Final = ("gpu.module", "gpu.launch", "spirv.module")
MOST_RESULTS: Final = 1000  # with no types to count, `%r:N` alone says how many there are

_OPENERS: Final = ("(", "[", "{")
_CLOSERS: Final = (")", "]", "}")


def skip_foreign_op(reader: Reader) -> list[Use] | None:
    """Give the blocks that the op names, or None if it turns out to hold device code."""
    successors: list[Use] = []
    depth = 0
    reader.advance()
    while reader.key != END_KEY and (depth or not _is_past_statement(reader)):
        if reader.key in DEVICE_CODE:
            return None
        if reader.key == BLOCK_KEY and not depth:
            successors.append(Use(reader.spelling, reader.start))
        depth += (reader.key in _OPENERS) - (reader.key in _CLOSERS)
        reader.advance()
    return successors


def _is_past_statement(reader: Reader) -> bool:
    if reader.key in _CLOSERS:
        return True
    text, end = reader.text, reader.previous_end
    if "\n" not in text[end : reader.start] or text.endswith((",", ":", "=", "->"), 0, end):
        return False
    if reader.is_word:
        return "." in reader.key or reader.key in ("return", "call", "module")
    return reader.key in (VALUE_KEY, STRING_KEY, BLOCK_KEY) or reader.spelling[0] in "#!"
