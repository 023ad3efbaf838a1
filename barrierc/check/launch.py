"""Which kernels to check, and how each is launched."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from math import prod
from typing import Final, NamedTuple

from barrierc.analysis.kernels import FUNCTIONS, Extent, Kernels, extent, kernel_name
from barrierc.analysis.target import resolve_chip
from barrierc.check.layout import GENERIC, LAYOUT, SHARED, space_of
from barrierc.check.values import Stuck
from barrierc.dialects.gpu.functions import buffers_of
from barrierc.dialects.gpu.launch import launch_buffers
from barrierc.dialects.llvm.types import pointer
from barrierc.hardware.address_spaces import SHARED_CLUSTER
from barrierc.hardware.chip import MAX_THREADS, NVIDIA_CHIPS, Chip
from barrierc.hardware.vendors import AMD, NVIDIA
from barrierc.ir.builtin.locations import Source, SourceOffset
from barrierc.ir.diagnostics import suggestion
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.tree import BlockArgument, Operation, Value

MAX_STEPS: Final = 200_000_000
MAX_LANES: Final = 128
_MOST_IN_CLUSTER: Final = 1024

_MODULES: Final = ("builtin.module", "gpu.module", "spirv.module")
# Without a target, ops whose names have one of these parts tell the generation.
_GFX1250_OPS: Final = ("tensor", ".ds_barrier", "ds.atomic", "async_to_lds", "async.to.lds.b")
_GFX12_OPS: Final = ("rocdl.s.barrier.", "rocdl.s.wait.", "wmma")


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


def argument_names(kernel: Operation, source: Source | None) -> dict[Value, str]:
    """A gpu.launch also has those of the function around it."""
    host = kernel.ancestor(*FUNCTIONS) if kernel.name == "gpu.launch" else None
    return (_written_names(host, source) if host else {}) | _written_names(kernel, source)


def _written_names(kernel: Operation, source: Source | None) -> dict[Value, str]:
    """The tree keeps no names, so they are read from the text."""
    arguments = kernel.regions[0].entry.arguments
    names: dict[Value, str] = {argument: f"arg{at}" for at, argument in enumerate(arguments)}
    if source and not all(isinstance(each.location, SourceOffset) for each in arguments):
        # These state a location of their own, so their function is found by its name.
        head = re.search(rf'func\s[^@\n]*@"?{re.escape(kernel_name(kernel))}"?\s*\(', source.text)
        if head:
            written = re.compile(r"%([\w$.-]+)\s*:").finditer(source.text, head.end())
            names.update(zip(arguments, (match[1] for match in written)))
    for argument in arguments:
        at = argument.location
        if isinstance(at, SourceOffset):
            match = re.compile(r"%([\w$.-]+)").match(at.source.text, at.offset)
            names[argument] = match[1] if match else names[argument]
    return names


def result_name(op: Operation, noun: str) -> str:
    """As it is written in the text; failing that, by its line."""
    at = op.location
    if isinstance(at, SourceOffset):
        before = at.source.text[at.source.text.rfind("\n", 0, at.offset) + 1 : at.offset]
        if match := re.search(r"(%[\w$.-]+)\s*=\s*$", before):
            return match[1]
    position = at.file_position()
    return f"the {noun} of line {position.line if position else 0}"


def extent_text(sizes: Extent) -> str:
    return "x".join(map(str, sizes))


class Surroundings:
    """What the ops of a module tell about all of its kernels."""

    def __init__(self, module: Operation) -> None:
        ops = module.walk()
        self.op_names = {op.name for op in ops}
        self.hides_shared = any(_hides_shared(op) for op in ops)


class Input:
    """The ops to check and their text, with what is looked up once for all kernels."""

    def __init__(self, root: Operation, source: Source | None) -> None:
        self.source = source
        self.symbols = SymbolTables()
        self.kernels = Kernels(root)
        self._surroundings: dict[Operation, Surroundings] = {}

    def around(self, kernel: Operation) -> Surroundings:
        module = kernel.ancestor(*_MODULES) or kernel
        if module not in self._surroundings:
            self._surroundings[module] = Surroundings(module)
        return self._surroundings[module]


class Launch:
    """Raises `Stuck` if the size of a workgroup is stated nowhere."""

    def __init__(self, input: Input, kernel: Operation, settings: Settings) -> None:
        self.kernel = kernel
        self.name = kernel_name(kernel)
        self.settings = settings
        self.symbols = input.symbols
        self.names = argument_names(kernel, input.source)
        self.assumptions: list[str] = []
        around = input.around(kernel)
        self._kernels = input.kernels
        self._stated = input.kernels.geometry(kernel)
        self.order: dict[Operation | None, int] = {op: at for at, op in enumerate(kernel.walk())}
        self.buffers = self._buffers()
        is_disguised = any(space_of(each.type) != SHARED for each in self.buffers[SHARED])
        self.hides_shared = is_disguised or around.hides_shared
        self._choose_chip(around.op_names)
        self.block = self._block()
        self.thread_count = prod(self.block)
        if min(self.block) < 1 or self.thread_count > MAX_THREADS:
            message = f"a workgroup of {extent_text(self.block)} threads is more than any chip has"
            message += f", {MAX_THREADS}"
            raise Stuck(kernel, message)
        self.stated_grid = settings.grid or self._stated.grid or ()
        self.workgroup = extent(settings.workgroup, 0)
        self.grid = extent(self.stated_grid or [each + 1 for each in self.workgroup])
        if min(self.grid) < 1:
            message = f"a grid of {extent_text(self.grid)} has no workgroup to run"
            raise Stuck(kernel, message, "pass --grid X,Y,Z")
        if any(at >= size for at, size in zip(self.workgroup, self.grid)):
            raise BadSettings(f"workgroup {self.workgroup} is outside the grid {self.grid}")
        self.reads_workgroup = False  # set as its ops are modelled
        self.cluster = extent(self._stated.cluster or ())
        if min(self.cluster) < 1 or prod(self.cluster) > _MOST_IN_CLUSTER:
            message = f"a cluster of {extent_text(self.cluster)} workgroups is beyond any chip"
            raise Stuck(kernel, message)
        self.assumptions[:0] = [
            f"workgroup {self.workgroup} runs alone, with {extent_text(self.block)} threads",
            f"a {self.warp_noun} has {self.wave_size} lanes",
        ]

    def _buffers(self) -> dict[str, list[BlockArgument]]:
        if self.kernel.name == "gpu.launch":
            return launch_buffers(self.kernel)
        return buffers_of(self.kernel) if self.kernel.name == "gpu.func" else {SHARED: []}

    def _choose_chip(self, names: set[str]) -> None:
        target, dialects = self.settings.target, {name.partition(".")[0] for name in names}
        chip = resolve_chip(self.kernel, target, dialects=dialects)
        is_amd = chip.vendor is AMD and chip.version
        if target and not (is_amd or target in (*NVIDIA_CHIPS, "spirv")):
            help = "name an NVIDIA chip such as sm_90a, an AMD chip such as gfx942, or spirv"
            raise BadSettings(
                f"unknown target '{target}'", suggestion(target, NVIDIA_CHIPS) or help
            )
        LAYOUT.set(chip.layout)
        self.vendor = chip.vendor
        self.has_lds_barriers = any(part in name for name in names for part in _GFX1250_OPS)
        self.generation = chip.generation
        if self.vendor == AMD and not chip.version:
            amd = [name for name in names if name.startswith(("rocdl.", "amdgpu."))]
            is_new = any(part in name for name in amd for part in _GFX1250_OPS + _GFX12_OPS)
            self.generation = 12 if is_new else 9
            chip = Chip(f"gfx{self.generation}00", chip.features)
            self.assumptions.append(f"the chip is a gfx{self.generation}; say which with --target")
        self.warp_noun = self.vendor.warp_noun
        sizes = [self.settings.wave_size, self._stated.wave_size]
        usual = chip.lanes
        self.wave_size: int = next((size for size in sizes if size and size > 0), usual)
        if self.wave_size > MAX_LANES:
            raise Stuck(self.kernel, f"{self.wave_size} lanes are beyond any chip")

    def _block(self) -> Extent:
        sizes = self.settings.block or self._stated.block or self._stated.block_bound
        if not sizes:
            message = f"the size of a workgroup of '{self.name}' is unknown"
            raise Stuck(self.kernel, message, "pass --block X,Y,Z")
        return extent(sizes)

    def launched_with(self, operand: str, index: int = 0) -> int | None:
        """An operand that is the same constant wherever the module launches the kernel."""
        return self._kernels.launched_with(self.kernel, operand, index)

    def last_workgroup(self) -> Extent | None:
        """The grid's far corner, if none was chosen and that one may behave differently."""
        if self.settings.workgroup or not self.reads_workgroup or self.grid == (1, 1, 1):
            return None
        return extent([size - 1 for size in self.grid])

    def thread_id(self, number: int, axis: int) -> int:
        return number // prod(self.block[:axis]) % self.block[axis]

    def may_touch_shared(self, op: Operation) -> bool:
        types = op.signature.operand_types
        if self.vendor == NVIDIA and pointer(SHARED_CLUSTER) in types:  # on AMD, a buffer
            return True
        spaces = {space_of(type) for type in types}
        return SHARED in spaces or (GENERIC in spaces and self.hides_shared)


def _hides_shared(op: Operation) -> bool:
    """Whether it can give a pointer to shared memory whose type does not say so."""
    if not any(space_of(type) == GENERIC for type in op.signature.result_types):
        return False
    return op.name == "llvm.inttoptr" or SHARED in map(space_of, op.signature.operand_types)
