"""Where an op is, for the person who reads a finding: in their source, and in the IR."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from barrierc.ir.builtin.locations import (
    UNKNOWN,
    CallSiteLocation,
    FileLocation,
    FusedLocation,
    Location,
    NameLocation,
    file_location,
)
from barrierc.ir.diagnostics import Diagnostic, note
from barrierc.ir.terms import intern
from barrierc.ir.tree import Operation


class Place(NamedTuple):
    """`location` is the op's debug location if it has one, and then `written` its line of IR."""

    location: Location
    label: str
    written: FileLocation | None = None

    @staticmethod
    def of(op: Operation, label: str = "") -> Place:
        written, frames = op.location.file_position(), list(_frames(op.location.resolved(), ""))
        if not frames or frames == [written]:
            return Place(written or UNKNOWN, label)
        location: Location = frames[-1]
        for frame in frames[-2::-1]:
            location = intern(CallSiteLocation, frame, location)
        is_own = written is not op.location.resolved().file_position()
        return Place(location, label, written if is_own else None)

    @property
    def line(self) -> int:
        position = self.location.file_position()
        return position.line if position else 0

    def positions(self) -> list[FileLocation]:
        """Its line of source, those of the calls that were inlined, and its line of IR."""
        return [*_frames(self.location, ""), *filter(None, [self.written])]

    def notes(self) -> Iterator[Diagnostic]:
        if self.label:
            yield note(self.location, self.label)
        if self.written is not None:
            yield note(self.written, "in the IR")

    def as_json(self) -> dict[str, object]:
        found = {**_as_json(self.location.file_position()), "label": self.label}
        return found if self.written is None else {**found, "ir": _as_json(self.written)}


def _as_json(at: FileLocation | None) -> dict[str, object]:
    file, line, column = (at.file, at.line, at.column) if at else ("<unknown>", 0, 0)
    return {"file": file, "line": line, "column": column}


def _frames(location: Location, folder: str) -> Iterator[FileLocation]:
    """Innermost first. A file's name is relative to the folder that its debug scope states."""
    location = location.resolved()
    if isinstance(location, FileLocation) and location.line:
        yield file_location(os.path.join(folder, location.file), location.line, location.column)
    elif isinstance(location, NameLocation):
        yield from _frames(location.child, folder)
    elif isinstance(location, CallSiteLocation):
        yield from _frames(location.callee, folder)
        yield from _frames(location.caller, folder)
    elif isinstance(location, FusedLocation):
        file = getattr(location.metadata, "file", None)
        folder = getattr(getattr(file, "directory", None), "value", "") or folder
        parts = (list(_frames(each, folder)) for each in location.parts)
        yield from next(filter(None, parts), ())
