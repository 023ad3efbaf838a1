"""What the user says of a launch."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final, NamedTuple

from barrierc.hardware.chip import NVIDIA_CHIPS, Chip
from barrierc.hardware.vendors import AMD
from barrierc.ir.diagnostics import suggestion
from barrierc.simulator.budget import MAX_STEPS
from barrierc.simulator.faults import Acceptance
from barrierc.simulator.values.numbers import Array

MAX_LANES: Final = 128
MAX_EXTENT: Final = (1 << 32) - 1
MAX_SHARED_BYTES: Final = (1 << 24) - 1  # what a shared address has room for


class BadSettings(ValueError):
    """The settings do not fit the input."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.help = help


class GivenTensorMap(NamedTuple):
    """Row-major, outermost first. `strides` count elements, and are empty for a dense tensor."""

    shape: Sequence[int]
    box: Sequence[int]
    element: str
    swizzle_bytes: int
    strides: Sequence[int]
    fills_nan: bool


class GivenBuffer(NamedTuple):
    """With a `tensor_map`, the argument is that map, and this is the tensor that it describes.

    Likewise with `encode`, which gives the bytes of a descriptor from the tensor's address.
    """

    size: int | None = None
    array: Array | None = None
    tensor_map: GivenTensorMap | None = None
    encode: Callable[[int], Array] | None = None


# None if unknown; a number; the text of `--arg`; a `GivenBuffer`; or a list of a struct's members.
Given = Any


class Settings(NamedTuple):
    """What is left out comes from the kernel.

    `arguments` are by name, without the `%`, or by position, and override `positional`.
    """

    target: str = ""
    kernel: str = ""
    arguments: Mapping[str, Given] = {}
    block: Sequence[int] = ()
    grid: Sequence[int] = ()
    workgroup: Sequence[int] = ()
    wave_size: int = 0
    max_steps: int = MAX_STEPS
    timeline: bool = False
    cluster: Sequence[int] = ()
    shared_bytes: int | None = None
    positional: Sequence[Given] = ()
    bindings: Mapping[int, GivenBuffer] = {}
    push_constants: Sequence[Given] = ()
    specialization: Mapping[int, float] = {}
    entry: str = ""
    accepted: Sequence[Acceptance] = ()
    warnings_as_errors: bool = False

    def overridden(self, **flags: Any) -> Settings:
        """By those of `flags` that are not None."""
        return self._replace(**{name: each for name, each in flags.items() if each is not None})

    def validate(self) -> None:
        for name, least in (("block", 1), ("grid", 1), ("cluster", 1), ("workgroup", 0)):
            numbers = getattr(self, name)
            given = ",".join(map(str, numbers))
            if len(numbers) > 3 or min(numbers, default=least) < least:
                raise BadSettings(f"{name} '{given}' is not one to three numbers from {least} up")
            if max(numbers, default=0) > MAX_EXTENT:
                raise BadSettings(f"{name} '{given}' does not fit 32 bits")
        if not 0 <= self.wave_size <= MAX_LANES:  # 0 leaves it to the kernel
            raise BadSettings(f"the wave size must be from 1 to {MAX_LANES}, not {self.wave_size}")
        if self.max_steps < 1:
            raise BadSettings(f"the budget of steps must be 1 or more, not {self.max_steps}")
        if not 0 <= (self.shared_bytes or 0) <= MAX_SHARED_BYTES:
            limits = f"from 0 to {MAX_SHARED_BYTES} bytes"
            raise BadSettings(f"dynamic shared memory must have {limits}, not {self.shared_bytes}")
        chip = Chip(self.target)
        if self.target not in ("", "spirv", *NVIDIA_CHIPS) and not (
            chip.vendor is AMD and chip.version
        ):
            help = "name an NVIDIA chip such as sm_90a, an AMD chip such as gfx942, or spirv"
            help = suggestion(self.target, NVIDIA_CHIPS) or help
            raise BadSettings(f"unknown target '{self.target}'", help)
