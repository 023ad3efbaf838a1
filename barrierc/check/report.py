"""What a check has to say, as data."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from barrierc.check.timeline import Recorder, Timeline
from barrierc.ir.diagnostics import ERROR, WARNING, Diagnostic
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import INCOMPLETE, Finding, Unsupported
from barrierc.simulator.launching.settings import Settings
from barrierc.simulator.runtime.machine import Machine

CLEAN: Final = "clean"
FAULTY: Final = "faulty"


class Report:
    """The outcome for one kernel. `gaps` are the reasons why parts of it went unchecked.

    `accepted` are the findings and warnings that the user knows of.
    """

    def __init__(self, kernel: str) -> None:
        self.kernel = kernel
        self.findings: list[Finding] = []
        self.gaps: list[Finding] = []
        self.warnings: list[Finding] = []
        self.accepted: list[Finding] = []
        self.assumptions: list[str] = []
        self.timeline: Timeline | None = None

    @property
    def verdict(self) -> str:
        return FAULTY if self.findings else INCOMPLETE if self.gaps else CLEAN

    def assume(self, *assumptions: str) -> None:
        self.assumptions = list(dict.fromkeys([*self.assumptions, *assumptions]))

    def add(self, machine: Machine) -> None:
        """What one run has found. What an earlier run found at the same place is told once."""
        is_first = self.timeline is None or (machine.findings and not self.findings)
        if is_first and isinstance(machine.monitor, Recorder):
            self.timeline = machine.monitor.chosen()
        _extend(self.findings, dict.fromkeys(machine.findings.values()))
        _extend(self.gaps, machine.gaps.values())
        _extend(self.warnings, machine.warnings.values())
        _extend(self.accepted, machine.accepted.values())
        self.assume(*machine.assumptions)

    def add_gap(self, reason: Unsupported, op: Operation) -> None:
        """At `op`, unless the reason has a place of its own."""
        self.leave_open(reason.as_finding(op))

    def leave_open(self, gap: Finding) -> None:
        _extend(self.gaps, [gap])

    def conclude(self, settings: Settings) -> None:
        """Set aside the warnings that are accepted, and make errors of the rest if asked to."""
        known = [each for each in self.warnings if each.is_among(settings.accepted)]
        self.accepted += known
        self.warnings = [each for each in self.warnings if each not in known]
        if settings.warnings_as_errors:
            self.findings, self.warnings = self.findings + self.warnings, []

    def diagnostics(self) -> list[Diagnostic]:
        errors = [finding.diagnostic(ERROR) for finding in self.findings]
        return errors + [each.diagnostic(WARNING) for each in self.gaps + self.warnings]


def _extend(told: list[Finding], found: Iterable[Finding]) -> None:
    known = {each.key for each in told}
    told += [each for each in found if each.key not in known]


def verdict_of(reports: Sequence[Report]) -> str:
    verdicts = {report.verdict for report in reports}
    return next((each for each in (FAULTY, INCOMPLETE) if each in verdicts), CLEAN)


def as_json(reports: Sequence[Report]) -> dict[str, object]:
    return {
        "verdict": verdict_of(reports),
        "findings": [each.as_json() for report in reports for each in report.findings],
        "incomplete": [each.as_json() for report in reports for each in report.gaps],
        "warnings": [each.as_json() for report in reports for each in report.warnings],
        "accepted": [each.as_json() for report in reports for each in report.accepted],
        "kernels": [
            {"name": report.kernel, "verdict": report.verdict, "assumptions": report.assumptions}
            for report in reports
        ],
    }
