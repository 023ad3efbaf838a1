"""What barrierc has to say about its input, as data."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextvars import ContextVar

from barrierc.hints import Any, Final
from barrierc.ir.builtin.locations import Location
from barrierc.ir.recursion import DeepRecursion

ERROR: Final = "error"
WARNING: Final = "warning"
NOTE: Final = "note"
REMARK: Final = "remark"


class Diagnostic:
    """`message` and `notes` keep upstream's wording; `help` holds what barrierc adds."""

    def __init__(
        self,
        location: Location,
        message: str,
        severity: str = ERROR,
        notes: Sequence[Diagnostic] = (),
        help: Sequence[str] = (),
    ) -> None:
        self.location = location
        self.message = message
        self.severity = severity
        self.notes = list(notes)
        self.help = [line for line in help if line]
        self.in_parameter = False  # of a dialect's type or attribute that failed to parse

    def __str__(self) -> str:
        with DeepRecursion():
            place = self.location.file_position()
        where = f"{place.file}:{place.line}:{place.column}" if place else "<unknown>:0"
        return f"{where}: {self.severity}: {self.message}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Diagnostic, (self.location, self.message, self.severity, self.notes, self.help)


class DiagnosticError(Exception):
    """The input is refused, for the reasons in `diagnostics`."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__("\n".join([str(each) for each in diagnostics]))
        self.diagnostics = list(diagnostics)

    def __reduce__(self) -> tuple[Any, ...]:
        return DiagnosticError, tuple(self.diagnostics)


class Invalid(Exception):
    """A fault found by code that knows no location; whoever called it supplies one.

    Raised about an op, the message gets upstream's `'name' op ` in front unless it is `bare`.
    A note is a text, which points where the error does, or a diagnostic of its own.
    """

    def __init__(
        self,
        message: str,
        help: str = "",
        bare: bool = False,
        notes: Sequence[str | Diagnostic] = (),
    ) -> None:
        super().__init__(message)
        self.message = message
        self.help = help
        self.bare = bare
        self.notes = notes

    def at(self, location: Location, prefix: str = "") -> DiagnosticError:
        message = self.message if self.bare else prefix + self.message
        notes = [note(location, each) if isinstance(each, str) else each for each in self.notes]
        return DiagnosticError(Diagnostic(location, message, ERROR, notes, [self.help]))


def note(location: Location, message: str) -> Diagnostic:
    return Diagnostic(location, message, NOTE)


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A help line that names the choice nearest to a misspelt word; empty if none is near."""
    from difflib import get_close_matches  # slow to import, and needed only on failure

    nearest = get_close_matches(word, list(choices), n=1, cutoff=0.7)
    return f"did you mean '{nearest[0]}'?" if nearest else ""


_COLLECTED: Final[ContextVar[list[Diagnostic]]] = ContextVar("collected")


class Collector:
    """`with Collector() as said:` gathers the diagnostics that do not stop the work."""

    def __enter__(self) -> list[Diagnostic]:
        said: list[Diagnostic] = []
        self.token = _COLLECTED.set(said)
        return said

    def __exit__(self, *exception: object) -> None:
        _COLLECTED.reset(self.token)


def report(diagnostic: Diagnostic) -> None:
    """Say something and carry on. Outside a `Collector` it becomes a Python warning."""
    said = _COLLECTED.get(None)
    if said is None:
        import warnings

        warnings.warn(str(diagnostic), stacklevel=2)
    else:
        said.append(diagnostic)
