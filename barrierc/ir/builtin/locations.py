"""Where an op came from."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence

from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.builtin.spelling import TermPrinter, quote
from barrierc.ir.recursion import DeepRecursion
from barrierc.ir.terms import Attribute, intern


class Source:
    """A text to parse: a whole file, or a chunk of one that starts on `first_line`."""

    def __init__(self, text: str, name: str = "<input>", first_line: int = 1) -> None:
        self.text = text
        self.name = name
        self.first_line = first_line
        self.line_starts: list[int] = []

    def position(self, offset: int) -> FileLocation:
        starts = self.line_starts
        if not starts:
            starts.append(0)
            while (newline := self.text.find("\n", starts[-1])) >= 0:
                starts.append(newline + 1)
        index = bisect_right(starts, offset) - 1
        return file_location(self.name, self.first_line + index, offset - starts[index] + 1)


@mypyc_attr(allow_interpreted_subclasses=True)
class Location(Attribute):
    def resolved(self) -> Location:
        """The interned location that this one stands for."""
        return self

    def file_position(self) -> FileLocation | None:
        """The place that a diagnostic should show."""
        return None

    def spell_inner(self, printer: TermPrinter) -> str:
        """The text inside `loc(...)`."""
        return "[unknown]" if printer.pretty_locations else "unknown"

    def spell(self, printer: TermPrinter) -> str:
        inner = self.spell_inner(printer)
        return inner if printer.pretty_locations else f"loc({inner})"

    def alias(self) -> str:
        return "loc"

    def __reduce__(self) -> Any:
        """Outside its tree, a location is cut down to its place in a file."""
        with DeepRecursion():
            at = self.file_position()
        return (fuse, ([],)) if at is None else (file_location, (at.file, at.line, at.column))

    def nested(self, printer: TermPrinter) -> str:
        """The text inside another location, or after an op."""
        location = self.resolved()
        text = printer.text(location)
        return text if printer.pretty_locations or text.startswith("#") else text[len("loc(") : -1]


UNKNOWN: Final = Location()


class FileLocation(Location):
    def __init__(self, file: str, line: int, column: int, end_line: int, end_column: int) -> None:
        self.file = file
        self.line = line
        self.column = column
        self.end_line = end_line
        self.end_column = end_column

    def file_position(self) -> FileLocation | None:
        return self

    def spell_inner(self, printer: TermPrinter) -> str:
        is_bare = printer.pretty_locations and self.file.isprintable()
        start = f"{self.file if is_bare else quote(self.file)}:{self.line}:{self.column}"
        if self.end_line != self.line:
            return f"{start} to {self.end_line}:{self.end_column}"
        return start if self.end_column == self.column else f"{start} to :{self.end_column}"


def file_location(file: str, line: int, column: int) -> FileLocation:
    return intern(FileLocation, file, line, column, line, column)


@mypyc_attr(allow_interpreted_subclasses=True)
class LazyLocation(Location):
    """Stands for a location that is worked out only when someone asks."""

    def file_position(self) -> FileLocation | None:
        return self.resolved().file_position()

    def spell_inner(self, printer: TermPrinter) -> str:
        return self.resolved().spell_inner(printer)


class SourceOffset(LazyLocation):
    __slots__ = ("offset", "source")

    def __init__(self, source: Source, offset: int) -> None:
        self.source = source
        self.offset = offset

    def resolved(self) -> Location:
        return self.source.position(self.offset)


class WrittenLocation(LazyLocation):
    """Stands for an op's debug location, if any, but shows diagnostics its own line of the IR."""

    __slots__ = ("debug", "offset", "source")

    def __init__(self, source: Source, offset: int, debug: Location) -> None:
        self.source = source
        self.offset = offset
        self.debug = debug

    def resolved(self) -> Location:
        return self.debug.resolved()

    def file_position(self) -> FileLocation | None:
        return self.source.position(self.offset)


class NameLocation(Location):
    def __init__(self, name: str, child: Location) -> None:
        self.name = name
        self.child = child

    def file_position(self) -> FileLocation | None:
        return self.child.file_position()

    def spell_inner(self, printer: TermPrinter) -> str:
        child = "" if self.child is UNKNOWN else f"({self.child.nested(printer)})"
        return quote(self.name) + child


class CallSiteLocation(Location):
    def __init__(self, callee: Location, caller: Location) -> None:
        self.callee = callee
        self.caller = caller

    def file_position(self) -> FileLocation | None:
        return self.callee.file_position()

    def spell_inner(self, printer: TermPrinter) -> str:
        callee, caller = self.callee.nested(printer), self.caller.nested(printer)
        if not printer.pretty_locations:
            return f"callsite({callee} at {caller})"
        is_frame = isinstance(self.callee, NameLocation) and isinstance(self.caller, FileLocation)
        return f"{callee} at {caller}" if is_frame else f"{callee}\n at {caller}"


class FusedLocation(Location):
    def __init__(self, parts: tuple[Location, ...], metadata: Attribute | None) -> None:
        self.parts = parts
        self.metadata = metadata

    def file_position(self) -> FileLocation | None:
        for part in self.parts:
            if (position := part.file_position()) is not None:
                return position
        return None

    def spell_inner(self, printer: TermPrinter) -> str:
        metadata = "" if self.metadata is None else f"<{printer.text(self.metadata)}>"
        keyword = "" if printer.pretty_locations else "fused"
        return f"{keyword}{metadata}[{', '.join([part.nested(printer) for part in self.parts])}]"


def fuse(locations: Sequence[Location], metadata: Attribute | None = None) -> Location:
    """One location for several, without repeats, unknowns or needless nesting."""
    parts: dict[Location, None] = {}
    for each in locations:
        location = each.resolved()
        if isinstance(location, FusedLocation) and location.metadata is metadata:
            parts.update(dict.fromkeys(location.parts))
        elif location is not UNKNOWN:
            parts[location] = None
    distinct = tuple(parts) or (UNKNOWN,)
    if len(distinct) == 1 and metadata is None:
        return distinct[0]
    return intern(FusedLocation, distinct, metadata)
