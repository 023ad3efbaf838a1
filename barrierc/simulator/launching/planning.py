"""Chooses the kernels, and decides the chip and the sizes of each launch."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from math import prod
from typing import Final, NamedTuple

from barrierc.analysis.kernels import Kernels, extent, kernel_name
from barrierc.analysis.target import resolve_chip
from barrierc.hardware.chip import MAX_THREADS, Chip
from barrierc.hardware.vendors import AMD, HOST, NVIDIA, UNKNOWN
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import suggestion
from barrierc.ir.queries import signatures_in
from barrierc.ir.symbols import symbol_name
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.launch import KernelStart, Launch, extent_text
from barrierc.simulator.launching.settings import (
    MAX_EXTENT,
    MAX_LANES,
    MAX_SHARED_BYTES,
    BadSettings,
    Settings,
)
from barrierc.simulator.names import argument_names
from barrierc.simulator.raising import raise_ops

_MOST_IN_CLUSTER: Final = 16
# Without a target, the first of these whose parts occur in an AMD op's name stands for the chip.
_AMD_SIGNS: Final = {
    "gfx1250": ("tensor", ".ds_barrier", "ds.atomic", "async_to_lds", "async.to.lds.b"),
    "gfx1200": ("rocdl.s.barrier.", "rocdl.s.wait.", "wmma"),
    "gfx942": ("",),
}


class Plan(NamedTuple):
    """Without a stated grid, the launch has the smallest that holds the workgroup asked for."""

    launch: Launch
    has_grid: bool
    is_block_guessed: bool  # from the kernel's limit
    assumptions: Sequence[str]


class Input:
    """A module with its ops raised. `source` is its text, which has the names of its values."""

    def __init__(self, root: Operation, settings: Settings, source: Source | None = None) -> None:
        settings.validate()
        if settings.specialization:
            from barrierc.simulator.launching.specialization import specialize

            root = specialize(root, settings.specialization)
        self.root = raise_ops(root)
        self.settings = settings
        self.source = source
        self.kernels = Kernels(self.root)
        self._names: dict[Operation, dict[Value, str]] = {}
        self._op_names: dict[Operation, set[str]] = {}

    def with_settings(self, settings: Settings) -> Input:
        twin = copy(self)
        twin.settings = settings
        return twin

    def names(self, function: Operation) -> dict[Value, str]:
        if function not in self._names:
            self._names[function] = argument_names(function, self.source)
        return self._names[function]

    def chosen_kernels(self) -> list[Operation]:
        """The one that the settings name, or else all."""
        kernels = self.kernels.all or self._uncalled()
        if self.settings.kernel:
            return _named(self.settings.kernel, "kernel", kernels, self.kernels.functions)
        if self.settings.positional and len(kernels) > 1:
            raise self.ambiguity(kernels, "'arguments' can be for only one of the kernels")
        return kernels

    def _uncalled(self) -> list[Operation]:
        called = {str(op.attribute("callee")) for op in self.root.walk()}
        return [op for op in self.kernels.functions if f"@{symbol_name(op)}" not in called]

    def ambiguity(self, kernels: Sequence[Operation], message: str) -> BadSettings:
        names = ", ".join(map(kernel_name, kernels))
        return BadSettings(message, f"choose with --kernel, or 'kernel' in a launch file: {names}")

    def host_functions(self) -> list[Operation]:
        return [op for op in self.kernels.functions if self.kernels.is_host_code(op)]

    def entry(self, name: str) -> Operation:
        return _named(name, "host function", self.host_functions())[0]

    def host_launch(self, function: Operation) -> Launch:
        return Launch(function, Chip(vendor=HOST), is_host=True)

    def plan(self, kernel: Operation, start: KernelStart | None = None) -> Plan:
        """The settings come first, then what the host code asks for, then the kernel's own word."""
        settings, stated = self.settings, self.kernels.geometry(kernel)
        start = start or KernelStart(kernel, kernel, {})
        chip, assumptions = self._chip(kernel, settings.wave_size or stated.wave_size or 0)
        block = settings.block or start.block or stated.block
        is_block_guessed = not block
        if not block and (block := stated.block_bound):
            limit = "as the kernel's limit allows; state it with --block"
            assumptions.append(f"a workgroup is as large {limit}")
        if not block:
            message = f"the size of a workgroup of '{kernel_name(kernel)}' is unknown"
            raise Unsupported(message, "pass --block X,Y,Z", kernel)
        cluster = extent(settings.cluster or start.cluster or stated.cluster or ())
        grid = settings.grid or start.grid or stated.grid
        workgroup = extent(settings.workgroup, 0)
        least = [(at // size + 1) * size if size > 0 else 1 for at, size in zip(workgroup, cluster)]
        sizes = settings.shared_bytes, start.shared_bytes, stated.dynamic_shared_bytes
        shared_bytes = next((each for each in sizes if each is not None), None)
        launch = Launch(kernel, chip, extent(block), extent(grid or least), cluster, shared_bytes)
        _require_possible(launch, start.op)
        if any(at >= size for at, size in zip(workgroup, launch.grid)):
            raise BadSettings(f"workgroup {workgroup} is outside the grid {launch.grid}")
        assumptions.append(f"a {chip.vendor.warp_noun} has {chip.lanes} lanes")
        return Plan(launch, bool(grid), is_block_guessed, assumptions)

    def _chip(self, kernel: Operation, lanes: int) -> tuple[Chip, list[str]]:
        """With what had to be assumed."""
        module = kernel.ancestor("builtin.module", "gpu.module", "spirv.module") or kernel
        if module not in self._op_names:
            self._op_names[module] = {each.definition.name for each in signatures_in(module)}
        names, lanes = self._op_names[module], max(lanes, 0)
        dialects = {name.partition(".")[0] for name in names}
        chip = resolve_chip(kernel, self.settings.target, lanes, dialects)
        if chip.vendor is HOST:  # the triple is that of the code around the kernel
            chip = Chip(vendor=UNKNOWN, lanes=lanes)
        if chip.vendor is not AMD or chip.version:
            return chip, []
        amd = " ".join(name for name in names if name.partition(".")[0] in AMD.dialects)
        guess = next(name for name, parts in _AMD_SIGNS.items() if any(p in amd for p in parts))
        chip = Chip(guess, chip.features, AMD, lanes, chip.triple, chip.data_layout)
        return chip, [f"the chip is a {guess}; say which with --target"]


def _named(name: str, noun: str, *candidates: Sequence[Operation]) -> list[Operation]:
    """From the first of `candidates` that has any."""
    wanted = name.removeprefix("@")
    for functions in candidates:
        if chosen := [op for op in functions if kernel_name(op) == wanted]:
            return chosen
    names = [kernel_name(op) for op in next(filter(None, candidates), ())]
    help = suggestion(wanted, names) or f"the input has: {', '.join(names) or 'none'}"
    raise BadSettings(f"there is no {noun} '{wanted}'", help)


def _require_possible(launch: Launch, op: Operation) -> None:
    block, grid, cluster = [
        extent_text(each) for each in (launch.block, launch.grid, launch.cluster)
    ]
    if min(launch.grid) < 1:
        raise Unsupported(f"a grid of {grid} has no workgroup to run", "pass --grid X,Y,Z", op)
    most = MAX_THREADS * (1 if launch.chip.vendor in (NVIDIA, AMD) else 2)  # as some for Vulkan do
    if launch.thread_count > most:
        raise Unsupported(f"a workgroup of {block} threads is beyond the limit of {most}", op=op)
    impossible = {
        f"a workgroup of {block} threads is": min(launch.block) < 1,
        f"a grid of {grid} workgroups is": max(launch.grid) > MAX_EXTENT,
        f"a cluster of {cluster} workgroups is": min(launch.cluster) < 1
        or prod(launch.cluster) > _MOST_IN_CLUSTER,
        f"{launch.chip.lanes} lanes are": launch.chip.lanes > MAX_LANES,
        f"{launch.shared_bytes} bytes of shared memory are": not (
            0 <= (launch.shared_bytes or 0) <= MAX_SHARED_BYTES
        ),
    }
    for what, is_impossible in impossible.items():
        if is_impossible:
            raise Unsupported(f"{what} beyond any chip", op=op)
    if any(size % step for size, step in zip(launch.grid, launch.cluster)):
        message = f"a grid of {grid} does not divide into clusters of {cluster}"
        raise Unsupported(message, "pass --grid X,Y,Z", op)
