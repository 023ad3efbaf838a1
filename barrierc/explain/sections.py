"""The form of an explanation, which the command line draws."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from barrierc.ir.tree import Operation


class Table(NamedTuple):
    """Without `columns`, each row is a label and its text."""

    rows: Sequence[Sequence[str]]
    columns: Sequence[str] = ()


class Section(NamedTuple):
    title: str
    parts: Sequence[str | Table]


def about(op: Operation, subject: str, *parts: str | Table) -> Section:
    """A section headed like a diagnostic, so that editors can jump to the op."""
    place = op.location.file_position()
    where = f"{place.file}:{place.line}:{place.column}: " if place else ""
    return Section(where + subject, parts)


def line_of(op: Operation) -> str:
    place = op.location.file_position()
    return str(place.line) if place else "?"
