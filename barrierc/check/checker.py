"""Checks each kernel of a module."""

from __future__ import annotations

from barrierc.analysis.kernels import Kernels, extent, kernel_name
from barrierc.analysis.target import resolve_chip
from barrierc.check.detector import RaceDetector
from barrierc.check.report import Report
from barrierc.hardware.address_spaces import address_space_of
from barrierc.ir.builtin.locations import Source
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.budget import Budget, Progress
from barrierc.simulator.faults import Cause
from barrierc.simulator.launch import Launch
from barrierc.simulator.memory.address_space import AddressSpace
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.names import argument_names
from barrierc.simulator.raising import raise_ops
from barrierc.simulator.runtime.execution import execute
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.settings import Settings, find_kernels, parameters_of
from barrierc.simulator.values.memrefs import extent_in_bytes, new_memref
from barrierc.simulator.values.numbers import uniform, width_of
from barrierc.simulator.values.unknown import Datum


def check(
    root: Operation,
    settings: Settings,
    source: Source | None = None,
    progress: Progress | None = None,
) -> list[Report]:
    """`source` is the text of `root`, which names arguments that state a location of their own."""
    settings.validate()
    root = raise_ops(root)
    kernels, reports = Kernels(root), []
    for kernel in find_kernels(root, settings):
        stated = kernels.geometry(kernel)
        chip = resolve_chip(kernel, settings.target, settings.wave_size or stated.wave_size or 0)
        block = extent(settings.block or stated.block or stated.block_bound or ())
        grid = extent(settings.grid or stated.grid or ())
        launch = Launch(
            kernel, chip, block, grid, extent(stated.cluster or ()), stated.dynamic_shared_bytes
        )
        addresses = AddressSpace(Budget(settings.max_steps, progress))
        machine = Machine(launch, addresses, RaceDetector())
        machine.allows_unknown = True
        names = argument_names(kernel, source)
        execute(
            machine,
            {
                each: _argument(machine, each, names[each], settings)
                for each in parameters_of(kernel)
            },
        )
        report = Report(kernel_name(kernel))
        report.findings = list(dict.fromkeys(machine.findings.values()))
        report.gaps, report.warnings = list(machine.gaps.values()), list(machine.warnings.values())
        report.assumptions = list(machine.assumptions)
        reports.append(report)
    return reports


def _argument(machine: Machine, parameter: Value, name: str, settings: Settings) -> Datum:
    type, addresses, given = parameter.type, machine.addresses, settings.arguments.get(name)
    if isinstance(type, MemRefType):
        layout = machine.launch.chip.layout
        size = extent_in_bytes(layout, type, type.shape)
        buffer = Buffer(f"%{name}", size, shape=type.shape, element_size=layout.size(type.element))
        return new_memref(
            addresses.add_unknown(buffer), type, [uniform(each) for each in type.shape]
        )
    if address_space_of(type) is not None:
        return addresses.add_unknown(Buffer(f"%{name}", None if given is None else int(given)))
    if given is not None:
        return uniform(int(given), width_of(type))
    return addresses.unknown(
        type, Cause(f"the argument %{name}", advice=f"pass --arg {name}=VALUE")
    )
