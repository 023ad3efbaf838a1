"""Diagnostics as people and `FileCheck` read them.

kernel.mlir:3:8: error: custom op 'arith.addx' is unknown
  %c = arith.addx %a, %b : i32
       ^
help: did you mean 'arith.addi'?
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from unicodedata import combining, east_asian_width

from barrierc.cli.console import Console, printable
from barrierc.driver.encoding import decode
from barrierc.hints import Final
from barrierc.ir.builtin.locations import CallSiteLocation, FileLocation, NameLocation, Source
from barrierc.ir.diagnostics import ERROR, NOTE, REMARK, WARNING, Diagnostic, note

Span = tuple[str, str]  # a text and its rich style

_STYLES: Final = {ERROR: "bold red", WARNING: "bold magenta", NOTE: "bold", REMARK: "bold blue"}
_WIDEST_EXCERPT: Final = 240
_DEEPEST_CALL_STACK: Final = 10
_LARGEST_SOURCE: Final = 1 << 22
_ELLIPSIS: Final = "..."


def show_diagnostics(diagnostics: Sequence[Diagnostic], source: Source, console: Console) -> None:
    spans = [
        (printable(text), style) for each in diagnostics for text, style in _spans(each, source)
    ]
    if console.stderr.isatty() and not os.environ.get("NO_COLOR"):
        console.say(_coloured(spans))
    else:
        console.say("".join([text for text, _ in spans]))


def _coloured(spans: Sequence[Span]) -> str:
    from rich.console import Console as RichConsole
    from rich.text import Text

    terminal = RichConsole(force_terminal=True, soft_wrap=True)
    with terminal.capture() as capture:
        terminal.print(Text.assemble(*spans), end="")
    return capture.get()


def _spans(
    diagnostic: Diagnostic, source: Source, shown: FileLocation | None = None
) -> Iterator[Span]:
    """A note about the place that was `shown` just before does not repeat its line."""
    place = diagnostic.location.file_position()
    yield (f"{place.file}:{place.line}:{place.column}: " if place else "<unknown>:0: "), "bold"
    yield f"{diagnostic.severity}: ", _STYLES[diagnostic.severity]
    yield diagnostic.message, "bold"
    yield "\n", ""
    if place is not None and place is not shown and (line := _line_at(place, source)):
        text, indent = _excerpt(line, place.column)
        yield f"{text}\n{' ' * indent}", ""
        yield "^", "bold green"
        yield "\n", ""
    for each in [*_callers(diagnostic), *diagnostic.notes]:
        yield from _spans(each, source, place)
        place = each.location.file_position()
    for advice in diagnostic.help:
        yield "help: ", "bold cyan"
        yield f"{advice}\n", ""


def _callers(diagnostic: Diagnostic) -> list[Diagnostic]:
    location = diagnostic.location.resolved()
    callers: list[Diagnostic] = []
    while diagnostic.severity != NOTE and len(callers) < _DEEPEST_CALL_STACK:
        if isinstance(location, NameLocation):
            location = location.child
        elif isinstance(location, CallSiteLocation):
            location = location.caller
            callers.append(note(location, "called from"))
        else:
            break
    return callers


def _line_at(place: FileLocation, source: Source) -> str:
    """From the input, or else from the source file that a debug location names."""
    if place.file != source.name:
        source = Source(_text_of(place.file), place.file)
    source.position(0)  # indexes the lines
    index = place.line - source.first_line
    if not 0 <= index < len(source.line_starts):
        return ""
    start = source.line_starts[index]
    end = source.text.find("\n", start)
    return source.text[start : end if end >= 0 else None].rstrip("\r")


def _text_of(path: str) -> str:
    """Empty unless it is an ordinary file of a source's size."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _LARGEST_SOURCE:
            return ""
        with open(path, "rb") as file:
            return decode(file.read(_LARGEST_SOURCE))
    except OSError:
        return ""


def _excerpt(line: str, column: int) -> tuple[str, int]:
    """The part of `line` to show, and how far to indent the caret under it."""
    caret = min(max(column - 1, 0), len(line))
    start = max(0, min(caret - _WIDEST_EXCERPT // 2, len(line) - _WIDEST_EXCERPT))
    end = start + _WIDEST_EXCERPT
    before = (_ELLIPSIS if start else "") + line[start:caret]
    after = line[caret:end] + (_ELLIPSIS if end < len(line) else "")
    return (before + after).expandtabs(), _width(before.expandtabs())


def _width(text: str) -> int:
    """In a terminal's cells, of which a Chinese or Japanese character takes two."""
    return sum([0 if combining(each) else 1 + (east_asian_width(each) in "WF") for each in text])
