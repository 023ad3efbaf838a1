"""What can go wrong in a run: faults of the kernel, and things that cannot be simulated."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from typing import Final, NamedTuple

from barrierc.ir.diagnostics import Diagnostic
from barrierc.ir.tree import Operation
from barrierc.simulator.places import Place

RACE: Final = "race"
DEADLOCK: Final = "deadlock"
DIVERGENCE: Final = "divergence"
UNINITIALIZED: Final = "uninitialized"
OUT_OF_BOUNDS: Final = "out-of-bounds"
MISUSE: Final = "barrier-misuse"
UNFINISHED_COPY: Final = "unfinished-copy"  # or a warning
INCOMPLETE: Final = "incomplete"

PROXY_FENCE: Final = "proxy-fence"  # only ever a warning

KINDS: Final = (
    *(RACE, DEADLOCK, DIVERGENCE, UNINITIALIZED, OUT_OF_BOUNDS, MISUSE),
    *(PROXY_FENCE, UNFINISHED_COPY),
)
_MOST_PLACES: Final = 12

Label = tuple[Operation, str]


class Acceptance(NamedTuple):
    """A finding that the user knows of. `file` may be the end of a path, or empty for any."""

    kind: str
    file: str
    line: int

    def covers(self, place: Place) -> bool:
        files = [f"/{at.file}" for at in place.positions() if at.line == self.line]
        return any(not self.file or each.endswith(f"/{self.file}") for each in files)


class Finding:
    """The first of `places` is where it shows; the others explain it."""

    def __init__(self, kind: str, message: str, labels: Sequence[Label], help: str = "") -> None:
        self.kind = kind
        self.message = message
        self.places = [Place.of(op, label) for op, label in labels]
        self.help = help

    @property
    def key(self) -> Hashable:
        """The same for what another run finds at the same op."""
        return self.kind, self.places[0].location, self.places[0].written

    def __str__(self) -> str:
        at = self.places[0].as_json()
        return f"{at['file']}:{at['line']}:{at['column']}: {self.kind}: {self.message}"

    def is_among(self, acceptances: Iterable[Acceptance]) -> bool:
        """A race is accepted at either of its accesses."""
        places = self.places[: 2 if self.kind == RACE else 1]
        return any(
            each.kind == self.kind and each.covers(at) for each in acceptances for at in places
        )

    def add_place(self, op: Operation, label: str) -> None:
        if len(self.places) < _MOST_PLACES:
            place = Place.of(op, label)
            if all(each.location is not place.location for each in self.places):
                self.places.append(place)

    def diagnostic(self, severity: str) -> Diagnostic:
        notes = [each for place in self.places for each in place.notes()]
        message = f"{self.kind}: {self.message}"
        return Diagnostic(self.places[0].location, message, severity, notes, [self.help])

    def as_json(self) -> dict[str, object]:
        places = [place.as_json() for place in self.places]
        return {"kind": self.kind, "message": self.message, "locations": places, "help": self.help}


class Cause(NamedTuple):
    """Why a value is unknown. With `advice` it can be supplied, so its sample proves nothing."""

    source: str
    op: Operation | None = None
    advice: str = ""


class Halt(Exception):
    """Nothing that would happen after the last finding means anything."""


class Unsupported(Exception):
    """The run cannot be followed past `op`, which is by default the op that is executing."""

    def __init__(
        self, message: str, help: str = "", op: Operation | None = None, cause: Cause | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.help = help
        self.op = op
        self.cause = cause

    def as_finding(self, op: Operation) -> Finding:
        """At `op`, unless it has one of its own."""
        labels = [(self.op or op, "")]
        if self.cause is not None and self.cause.op is not None:
            labels.append((self.cause.op, "the unknown value comes from here"))
        return Finding(INCOMPLETE, self.message, labels, self.help)


class Undecided(Unsupported):
    def __init__(self, what: str, cause: Cause, op: Operation | None = None) -> None:
        super().__init__(f"{what} depends on {cause.source}", cause.advice, op, cause)


class OutOfBudget(Unsupported):
    """Ends the whole run, where `Unsupported` stops only the threads that meet it."""


class OutOfMemory(OutOfBudget):
    def __init__(self, op: Operation) -> None:
        help = "make the launch or its buffers smaller, or allow the process more"
        super().__init__("there is not enough memory to go on", help, op)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(noun: str, numbers: Iterable[int]) -> str:
    """Such as "thread 3" or "threads 0-31, 64"."""
    runs: list[list[int]] = []
    for number in sorted(set(numbers)):
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    texts = [str(low) if low == high else f"{low}-{high}" for low, high in runs]
    plural = "" if len(runs) == 1 and runs[0][0] == runs[0][1] else "s"
    return f"{noun}{plural} {', '.join(texts[:4])}{', ...' if len(texts) > 4 else ''}"


def agreeing(threads: Sequence[int], verb: str) -> str:
    """Such as "thread 3 waits" or "threads 0-31 wait"."""
    ending = "" if len(threads) > 1 else "es" if verb.endswith("ch") else "s"
    return f"{listed('thread', threads)} {verb}{ending}"
