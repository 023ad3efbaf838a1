"""Runs a whole program, or one kernel, on real data."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from io import BytesIO
from typing import NamedTuple

import numpy as np

from barrierc.analysis.kernels import FUNCTIONS, kernel_name
from barrierc.check.detector import RaceDetector
from barrierc.check.overlaps import Overlaps, footprint_in
from barrierc.check.report import Report
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import ERROR, WARNING, Diagnostic, DiagnosticError, report
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.budget import Budget, Progress
from barrierc.simulator.faults import Halt, Unsupported
from barrierc.simulator.launch import KernelStart, Launch
from barrierc.simulator.launching.arguments import Arguments, check_names, parameters_of, supplied
from barrierc.simulator.launching.buffers import GivenBuffers
from barrierc.simulator.launching.by_value import copied_in
from barrierc.simulator.launching.planning import Input
from barrierc.simulator.launching.settings import BadSettings, Settings
from barrierc.simulator.memory.address_space import AddressSpace
from barrierc.simulator.monitor import Monitor
from barrierc.simulator.runtime.execution import execute
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import Datum


class Outcome(NamedTuple):
    """`buffers` has those that were given contents, by position or binding.

    A run that has not `finished` has no buffers, and says why among its report's findings or gaps.
    """

    report: Report
    finished: bool
    buffers: dict[str, Array]

    def diagnostics(self) -> list[Diagnostic]:
        """A gap is an error only if it kept the run from its end, and not just the checks."""
        severities = [
            (self.report.findings, ERROR),
            (self.report.gaps, WARNING if self.finished else ERROR),
            (self.report.warnings, WARNING),
        ]
        return [each.diagnostic(severity) for found, severity in severities for each in found]


def run(
    root: Operation,
    settings: Settings,
    write: Callable[[bytes], object],
    source: Source | None = None,
    progress: Progress | None = None,
    checks: bool = True,
    in_place: bool = False,
) -> Outcome:
    """`write` takes what is printed. With `in_place`, the given arrays themselves are changed."""
    return _Run(Input(root, settings, source), write, progress, checks, in_place).outcome()


def run_in_place(root: Operation, settings: Settings, checks: bool) -> str:
    """Gives what is printed. Raises the errors, and reports the warnings."""
    printed = BytesIO()
    outcome = run(root, settings, printed.write, checks=checks, in_place=True)
    diagnostics = outcome.diagnostics()
    if errors := [each for each in diagnostics if each.severity == ERROR]:
        raise DiagnosticError(*errors)
    for warning in diagnostics:
        report(warning)
    return printed.getvalue().decode(errors="replace")


class _Run:
    def __init__(
        self,
        input: Input,
        write: Callable[[bytes], object],
        progress: Progress | None,
        checks: bool,
        in_place: bool,
    ) -> None:
        self.input = input
        self.settings = input.settings
        self.write = write
        self.checks = checks
        self.addresses = AddressSpace(Budget(self.settings.max_steps, progress))
        self.buffers = GivenBuffers(self.addresses, self.settings, zeroed=True, in_place=in_place)
        self.function, self.is_program = _starting_point(input)
        self.report = Report(kernel_name(self.function))
        self.finished = True
        self.overlaps: Overlaps | None = None

    def outcome(self) -> Outcome:
        try:
            self._start()
            self._require_results()
        except Unsupported as reason:
            self.finished = False
            self.report.add_gap(reason, self.function)
        self.report.conclude(self.settings)
        placed = self.buffers.placed if self.finished else {}
        return Outcome(self.report, self.finished, {at: placed[at].working for at in placed})

    def _start(self) -> None:
        function, settings = self.function, self.settings
        names, parameters = self.input.names(function), parameters_of(function)
        owner = "entry function" if self.is_program else "kernel"
        check_names(settings, [[names[each] for each in parameters]], owner)
        if self.is_program:
            machine = self._machine(self.input.host_launch(function), Monitor())
            machine.start_kernel = self._start_kernel
            if self.checks:
                self.overlaps = Overlaps(machine, lambda _, gap: self.report.leave_open(gap))
        else:
            plan = self.input.plan(function)
            if plan.is_block_guessed:
                message = f"the size of a workgroup of '{self.report.kernel}' is only bounded"
                raise Unsupported(message, "pass --block X,Y,Z")
            machine = self._kernel_machine(plan.launch)
            machine.bindings = self.buffers.bindings(settings)
            machine.push_constants = self.buffers.push_constants(settings)
        arguments = Arguments(machine, self.buffers)
        givens = supplied(settings, names, parameters)
        self._execute(machine, {each: arguments.parameter(each, *givens[each]) for each in givens})

    def _machine(self, launch: Launch, monitor: Monitor) -> Machine:
        machine = Machine(launch, self.addresses, monitor, self.write)
        machine.acceptances = self.settings.accepted
        return machine

    def _kernel_machine(self, launch: Launch) -> Machine:
        self.addresses.begin_launch()
        return self._machine(launch, RaceDetector() if self.checks else Monitor())

    def _execute(self, machine: Machine, given: Mapping[Value, Datum]) -> None:
        execute(machine, copied_in(machine, given, self.input.names(machine.launch.kernel)))
        self.report.add(machine)
        self.finished &= not (machine.has_halted or machine.has_lost_threads)

    def _start_kernel(self, start: KernelStart) -> None:
        if start.block is None or start.grid is None:
            raise Unsupported("the sizes of this launch depend on data that was not given")
        launch = self.input.plan(start.kernel, start).launch
        self._execute(self._kernel_machine(launch), start.given)
        if not self.finished:
            raise Halt
        if self.overlaps is not None:
            self.overlaps.add_launch(start, footprint_in(self.addresses))

    def _require_results(self) -> None:
        """What is given back must not rest on samples of what nobody gave."""
        if not self.finished:
            return
        for given, working, buffer in self.buffers.placed.values():
            allocation = self.addresses.allocations.get(buffer.number)
            code = 0 if allocation is None else int(np.max(allocation.codes, initial=0))
            if code:
                cause = self.addresses.causes[code]
                message = f"what {buffer.name} holds in the end depends on {cause.source}"
                advice = cause.advice or "give it with --arg or in a launch file"
                raise Unsupported(message, "" if cause.op else advice, cause=cause)
            is_copy = self.buffers.in_place and not given.flags.writeable
            if is_copy and given.tobytes() != working.tobytes():
                raise BadSettings(f"the kernel changes {buffer.name}, whose array is read-only")


def _starting_point(input: Input) -> tuple[Operation, bool]:
    """The function to run, and whether it is host code. By default it is `main` or the kernel."""
    settings = input.settings
    kernel_settings = "kernel", "block", "grid", "cluster", "bindings", "push_constants"
    for_kernel = [name for name in kernel_settings if getattr(settings, name)]
    if settings.entry and for_kernel:
        message = f"'{for_kernel[0]}' is for one kernel, and --entry runs a whole program"
        raise BadSettings(message, "leave out one of the two")
    has_main = "main" in map(kernel_name, input.host_functions())
    if settings.entry or (has_main and not for_kernel):
        return input.entry(settings.entry or "main"), True
    kernels = input.chosen_kernels()
    hosts = {each.ancestor(*FUNCTIONS) if each.name == "gpu.launch" else None for each in kernels}
    if len(hosts) == 1 and (host := hosts.pop()) is not None:
        return host, True
    if not kernels:
        raise BadSettings("the input has no function to run")
    if len(kernels) > 1:
        raise input.ambiguity(kernels, "the input has several kernels, and no function 'main'")
    return kernels[0], False
