"""Locations that a text states, but whose own text is read later or not at all."""

from __future__ import annotations

from barrierc.hints import TYPE_CHECKING, Final
from barrierc.ir.builtin.locations import UNKNOWN, LazyLocation, Location

if TYPE_CHECKING:
    from barrierc.syntax.reader import Reader

_STEM: Final = "#loc"


class LateLocation(LazyLocation):
    """A `loc(...)` at `start` that is known to be valid, and is read when someone asks for it."""

    __slots__ = ("reader", "start", "target")

    def __init__(self, reader: Reader, start: int) -> None:
        self.reader = reader
        self.start = start
        self.target: Location | None = None

    def resolved(self) -> Location:
        if self.target is None and self.start:
            self.target = self.reader.location_at(self.start)
        return self.target or UNKNOWN


class AliasLocation(LateLocation):
    """`loc(#name)`, first met at `offset`. Its definition usually comes at the end of the file.

    `start` is 0 unless the location memo has passed over that.
    """

    __slots__ = ("depth", "offset")

    def __init__(self, reader: Reader, offset: int) -> None:
        super().__init__(reader, 0)
        self.offset = offset
        self.depth = 0


class LocationAliases:
    """By name. A printed file has `#loc1` and so on for each op, which a list holds best."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.numbered: list[AliasLocation | None] = []
        self.named: dict[str, AliasLocation] = {}
        self.limit = len(reader.text) // len(_STEM)  # keeps the list in proportion to the file

    def _number(self, name: str) -> int:
        """0 for a name that the list does not hold."""
        if not name.startswith(_STEM):
            return 0
        number = 0
        for at in range(len(_STEM), len(name)):
            digit = ord(name[at]) - ord("0")
            number = number * 10 + digit
            if not (0 <= digit <= 9 and 0 < number < self.limit):
                return 0
        return number

    def mention(self, name: str, offset: int) -> AliasLocation:
        number = self._number(name)
        if not number:
            if name not in self.named:
                self.named[name] = AliasLocation(self.reader, offset)
            return self.named[name]
        while len(self.numbered) <= number:
            self.numbered.append(None)
        location = self.numbered[number]
        if location is None:
            location = self.numbered[number] = AliasLocation(self.reader, offset)
        return location

    def passed_over(self, name: str) -> AliasLocation | None:
        """The alias, if the location memo has passed over its definition."""
        number = self._number(name)
        is_listed = 0 < number < len(self.numbered)
        location = self.numbered[number] if is_listed else self.named.get(name)
        return location if location is not None and location.start else None

    def listed(self, passed_over: bool) -> list[tuple[str, AliasLocation]]:
        """Either those or the others, with their names, in the order of their first mention."""
        found = [pair for pair in self.named.items() if bool(pair[1].start) == passed_over]
        for number, location in enumerate(self.numbered):
            if location is not None and bool(location.start) == passed_over:
                found.append((f"{_STEM}{number}", location))
        return sorted(found, key=lambda pair: pair[1].offset)
