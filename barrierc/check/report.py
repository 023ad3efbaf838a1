"""What a check has to say, as data."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

from barrierc.check.timeline import Timeline
from barrierc.ir.builtin.locations import Location
from barrierc.ir.diagnostics import ERROR, WARNING, Diagnostic, note
from barrierc.ir.tree import Operation

RACE: Final = "race"
DEADLOCK: Final = "deadlock"
DIVERGENCE: Final = "divergence"
UNINITIALIZED: Final = "uninitialized"
OUT_OF_BOUNDS: Final = "out-of-bounds"
MISUSE: Final = "barrier-misuse"

# Only ever warnings.
PROXY_FENCE: Final = "proxy-fence"
UNFINISHED_COPY: Final = "unfinished-copy"

CLEAN: Final = "clean"
FAULTY: Final = "faulty"
INCOMPLETE: Final = "incomplete"

Label = tuple[Operation, str]


class Place(NamedTuple):
    location: Location
    label: str

    def as_json(self) -> dict[str, object]:
        at = self.location.file_position()
        file, line, column = (at.file, at.line, at.column) if at else ("<unknown>", 0, 0)
        return {"file": file, "line": line, "column": column, "label": self.label}


class Finding:
    """The first of `places` is where it shows; the others explain it."""

    def __init__(self, kind: str, message: str, labels: Sequence[Label], help: str = "") -> None:
        self.kind = kind
        self.message = message
        self.places = [Place(op.location, label) for op, label in labels]
        self.help = help

    def diagnostic(self, severity: str) -> Diagnostic:
        notes = [note(place.location, place.label) for place in self.places if place.label]
        message = f"{self.kind}: {self.message}"
        return Diagnostic(self.places[0].location, message, severity, notes, [self.help])

    def as_json(self) -> dict[str, object]:
        places = [place.as_json() for place in self.places]
        return {"kind": self.kind, "message": self.message, "locations": places, "help": self.help}


def divergence(op: Operation, who: str, labels: Sequence[Label]) -> Finding:
    message = f"{who} must reach this '{op.name}' together, but only some do"
    help = "move it out of the branch or loop in which the threads differ"
    return Finding(DIVERGENCE, message, labels, help)


class Report:
    """The outcome for one kernel. `gaps` are the reasons why parts of it went unchecked."""

    def __init__(self, kernel: str) -> None:
        self.kernel = kernel
        self.findings: list[Finding] = []
        self.gaps: list[Finding] = []
        self.warnings: list[Finding] = []
        self.assumptions: list[str] = []
        self.timeline: Timeline | None = None

    @property
    def verdict(self) -> str:
        return FAULTY if self.findings else INCOMPLETE if self.gaps else CLEAN

    def assume(self, assumption: str) -> None:
        if assumption not in self.assumptions:
            self.assumptions.append(assumption)

    def diagnostics(self) -> list[Diagnostic]:
        errors = [finding.diagnostic(ERROR) for finding in self.findings]
        return errors + [each.diagnostic(WARNING) for each in self.gaps + self.warnings]


def verdict_of(reports: Sequence[Report]) -> str:
    verdicts = {report.verdict for report in reports}
    return next((each for each in (FAULTY, INCOMPLETE) if each in verdicts), CLEAN)


def as_json(reports: Sequence[Report]) -> dict[str, object]:
    return {
        "verdict": verdict_of(reports),
        "findings": [each.as_json() for report in reports for each in report.findings],
        "incomplete": [each.as_json() for report in reports for each in report.gaps],
        "warnings": [each.as_json() for report in reports for each in report.warnings],
        "kernels": [
            {"name": report.kernel, "verdict": report.verdict, "assumptions": report.assumptions}
            for report in reports
        ],
    }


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
