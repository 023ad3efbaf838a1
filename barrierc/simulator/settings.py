"""What the user says of a launch."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Final, NamedTuple

from barrierc.analysis.kernels import Kernels, kernel_name
from barrierc.ir.diagnostics import suggestion
from barrierc.ir.tree import BlockArgument, Operation
from barrierc.simulator.budget import MAX_STEPS

MAX_LANES: Final = 128


class BadSettings(ValueError):
    """The settings do not fit the input."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.help = help


class Settings(NamedTuple):
    """What is left out comes from the kernel. `arguments` are by name, without the `%`."""

    target: str = ""
    kernel: str = ""
    arguments: Mapping[str, int | str] = {}
    block: Sequence[int] = ()
    grid: Sequence[int] = ()
    workgroup: Sequence[int] = ()
    wave_size: int = 0
    max_steps: int = MAX_STEPS
    timeline: bool = False

    def validate(self) -> None:
        extents = ("block", self.block, 1), ("grid", self.grid, 1), ("workgroup", self.workgroup, 0)
        for name, numbers, least in extents:
            if len(numbers) > 3 or min(numbers, default=least) < least:
                given = ",".join(map(str, numbers))
                raise BadSettings(f"{name} '{given}' is not one to three numbers from {least} up")
        if not 0 <= self.wave_size <= MAX_LANES:  # 0 leaves it to the kernel
            raise BadSettings(f"the wave size must be from 1 to {MAX_LANES}, not {self.wave_size}")
        if self.max_steps < 1:
            raise BadSettings(f"the budget of steps must be 1 or more, not {self.max_steps}")


def find_kernels(root: Operation, settings: Settings) -> list[Operation]:
    """The one that the settings name, or else all."""
    found = Kernels(root)
    kernels, functions = found.all, found.functions
    if settings.kernel:
        wanted = settings.kernel.removeprefix("@")
        chosen = [op for op in kernels if kernel_name(op) == wanted]
        chosen = chosen or [op for op in functions if kernel_name(op) == wanted]
        if not chosen:
            names = [kernel_name(op) for op in kernels or functions]
            help = suggestion(wanted, names) or f"the input has: {', '.join(names) or 'none'}"
            raise BadSettings(f"there is no kernel '{wanted}'", help)
        return chosen
    return kernels


def parameters_of(kernel: Operation) -> list[BlockArgument]:
    if kernel.name == "gpu.launch":
        return []
    return kernel.regions[0].entry.arguments[: len(kernel.get("function_type").inputs)]
