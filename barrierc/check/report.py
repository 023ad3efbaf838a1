"""What a check has to say, as data."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from barrierc.check.timeline import Timeline
from barrierc.ir.diagnostics import ERROR, WARNING, Diagnostic
from barrierc.simulator.faults import INCOMPLETE, Finding

CLEAN: Final = "clean"
FAULTY: Final = "faulty"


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
