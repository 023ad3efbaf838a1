"""Which functions of a module are kernels, and what the input states of how each is launched."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import prod

from barrierc.dialects.gpu.functions import is_kernel
from barrierc.dialects.gpu.launch import BLOCK, CLUSTER, GRID, sizes_of
from barrierc.hints import Final, NamedTuple
from barrierc.ir.builtin.attributes import (
    ArrayAttr,
    DenseArrayAttr,
    IntegerAttr,
    StringAttr,
    string_attr,
)
from barrierc.ir.symbols import SymbolTables, symbol_name, symbol_references, visibility
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation

Extent = tuple[int, int, int]

FUNCTIONS: Final = ("gpu.func", "llvm.func", "func.func", "spirv.func")
DEVICE_MODULES: Final = ("gpu.module", "spirv.module")
FLAT_SIZE_RANGE: Final = "amdgpu-flat-work-group-size"

_SIZE: Final = string_attr("WorkgroupSize")
_MARKS: Final = ("nvvm.kernel", "rocdl.kernel", "spirv.entry_point_abi")
_BLOCK: Final = (
    "known_block_size",
    "gpu.known_block_size",
    "nvvm.reqntid",
    "rocdl.reqd_work_group_size",
    "reqd_work_group_size",
)
_FLAT_BOUND: Final = (
    "rocdl.max_flat_work_group_size",
    "rocdl.flat_work_group_size",
    FLAT_SIZE_RANGE,
)
_GRID: Final = ("known_grid_size", "gpu.known_grid_size")
_CLUSTER: Final = ("known_cluster_size", "gpu.known_cluster_size", "nvvm.cluster_dim")
_NO_FIXED_CLUSTER: Final = ((0, 0, 0), (1024, 1024, 1024))  # of `amdgpu-cluster-dims`


class Geometry(NamedTuple):
    """What the input states of a launch; None where it is silent, or its launches disagree.

    `block_bound` is only a limit on the number of threads, as `__launch_bounds__` gives.
    """

    block: Extent | None
    block_bound: Extent | None
    grid: Extent | None
    cluster: Extent | None
    wave_size: int | None
    dynamic_shared_bytes: int | None


def extent(sizes: Sequence[int], fill: int = 1) -> Extent:
    x, y, z = [*sizes, fill, fill, fill][:3]
    return x, y, z


def kernel_name(kernel: Operation) -> str:
    position = kernel.location.file_position()
    return symbol_name(kernel) or f"launch-{position.line if position else 0}"


def is_marked_kernel(function: Operation) -> bool:
    """By an attribute of any dialect, or by its calling convention."""
    convention = function.get("CConv").lower() if function.name == "llvm.func" else ""
    return (
        is_kernel(function)
        or any(function.attribute(mark) is not None for mark in _MARKS)
        or convention.endswith(("kernel", "kernelcc"))
    )


def passthrough(function: Operation) -> dict[str, str]:
    """The LLVM attributes that the llvm dialect has no field for. A flag's value is empty."""
    listed = function.attribute("passthrough")
    entries: dict[str, str] = {}
    for entry in listed.elements if isinstance(listed, ArrayAttr) else ():
        parts = entry.elements if isinstance(entry, ArrayAttr) else [entry]
        key, value, *_ = [each.value for each in parts if isinstance(each, StringAttr)] + ["", ""]
        entries[key] = value
    return entries


def stated_block(kernel: Operation) -> Extent | None:
    """The size of a workgroup, if the kernel's own attributes fix it."""
    return _first(_Statements(kernel).of_kernel(*_BLOCK))


def _defaults(op: Operation, attribute: str) -> list[int]:
    """Of the integer specialization constants that the attribute names."""
    symbols = SymbolTables()
    named = [symbols.lookup(op, name) for name in op.get(attribute)]
    values = [each.attribute("default_value") for each in named if each is not None]
    return [each.value for each in values if isinstance(each, IntegerAttr)]


class Kernels:
    """The kernels under `root`: functions and `gpu.launch` ops.

    Where nothing is marked as one, a public function that nothing refers to and that returns
    nothing is a kernel.
    """

    def __init__(self, root: Operation) -> None:
        ops = root.walk()
        self.functions = [op for op in ops if op.name in FUNCTIONS and op.regions[0].blocks]
        self._launches: dict[tuple[str | None, ...], list[Operation]] = {}
        self._modes: dict[tuple[Operation | None, str], dict[str, Sequence[int]]] = {}
        self._sizes: dict[Operation | None, Sequence[int]] = {}  # that override a module's modes
        inline: list[Operation] = []
        for op in ops:
            if op.name == "gpu.launch":
                inline.append(op)
            elif op.name == "gpu.launch_func":
                self._launches.setdefault(tuple(op.get("kernel").path[-2:]), []).append(op)
            elif op.name == "spirv.EntryPoint":
                self._modes.setdefault((op.parent(), op.get("fn")), {})
            elif op.name == "spirv.ExecutionMode":
                modes = self._modes.setdefault((op.parent(), op.get("fn")), {})
                modes[op.get("execution_mode")] = op.get("values")
            elif op.name == "spirv.ExecutionModeId":
                modes = self._modes.setdefault((op.parent(), op.get("fn")), {})
                modes[op.get("execution_mode")] = _defaults(op, "values")
            elif op.name == "spirv.SpecConstantComposite" and op.attribute("built_in") is _SIZE:
                self._sizes[op.parent()] = _defaults(op, "constituents")
        self.all = [op for op in self.functions if self._is_marked(op)] + inline
        if not self.all:
            self.all = self._unreferenced(ops)

    def _is_marked(self, function: Operation) -> bool:
        is_entry_point = (function.parent(), symbol_name(function)) in self._modes
        return is_entry_point or is_marked_kernel(function)

    def is_host_code(self, function: Operation) -> bool:
        return not self._is_marked(function) and function.ancestor(*DEVICE_MODULES) is None

    def _unreferenced(self, ops: Sequence[Operation]) -> list[Operation]:
        referenced = {
            reference.name
            for signature in {op.signature for op in ops}
            for reference in symbol_references(signature.properties)
        }
        has_host_code = any(op.name in DEVICE_MODULES for op in ops)
        return [
            function
            for function in self.functions
            if symbol_name(function) not in referenced
            and _is_public(function)
            and not function.get("function_type").results
            and (function.ancestor(*DEVICE_MODULES) is not None or not has_host_code)
        ]

    def launches_of(self, kernel: Operation) -> list[Operation]:
        """The ops of the host code that start it."""
        if kernel.name == "gpu.launch":
            return [kernel]
        module = kernel.parent()
        path = symbol_name(module) if module else None, symbol_name(kernel)
        return self._launches.get(path, [])

    def launched_with(self, kernel: Operation, operand: str) -> int | None:
        """An operand that is the same constant wherever the host code launches the kernel."""
        groups = [launch.group(operand) for launch in self.launches_of(kernel)]
        numbers = {constant_integer(group[0]) if group else None for group in groups}
        return numbers.pop() if len(numbers) == 1 else None

    def launched_extents(self, kernel: Operation, level: tuple[str, ...]) -> list[Extent | None]:
        """The `BLOCK`, `GRID` or `CLUSTER` of each launch; None for one that is not constant."""
        found: list[Extent | None] = []
        for launch in self.launches_of(kernel):
            sizes = [constant_integer(size) for size in sizes_of(launch, level)]
            known = [size for size in sizes if size is not None]
            found.append(extent(known) if len(known) == len(level) else None)
        return found

    def specialized_block(self, kernel: Operation) -> Extent | None:
        """The size that a SPIR-V kernel takes from the defaults of specialization constants."""
        modes = self._modes.get((kernel.parent(), kernel_name(kernel)), {})
        return _first(self._sizes.get(kernel.parent()), modes.get("LocalSizeId"))

    def geometry(self, kernel: Operation) -> Geometry:
        """The kernel's attributes come first, then its module's, then its launches."""
        stated = _Statements(kernel)
        modes = self._modes.get((kernel.parent(), kernel_name(kernel)), {})
        abi = kernel.attribute("spirv.entry_point_abi")
        abi_size = getattr(abi, "workgroup_size", None)
        lanes = stated.of_module("ttg.threads-per-warp")
        warps = stated.of_module("ttg.total-num-warps") or stated.of_module("ttg.num-warps")
        amd_cluster = stated.of_kernel("amdgpu-cluster-dims")
        wave_size = (
            modes.get("SubgroupSize")
            or stated.of_kernel("intel_reqd_sub_group_size")
            or [size for size in [getattr(abi, "subgroup_size", None)] if size]
            or lanes
        )
        shared = stated.of_module("ttg.shared")
        return Geometry(
            block=_first(
                stated.of_kernel(*_BLOCK),
                self.specialized_block(kernel),
                modes.get("LocalSize"),
                getattr(abi_size, "values", abi_size),
                [prod(warps + lanes)] if warps and lanes else None,
                self._launched(kernel, BLOCK),
            ),
            block_bound=_first(
                stated.of_kernel("nvvm.maxntid"), stated.of_kernel(*_FLAT_BOUND)[-1:]
            ),
            grid=_first(stated.of_kernel(*_GRID), self._launched(kernel, GRID)),
            cluster=_first(
                stated.of_kernel(*_CLUSTER),
                None if amd_cluster in _NO_FIXED_CLUSTER else amd_cluster,
                stated.of_module("ttg.num-ctas"),
                self._launched(kernel, CLUSTER),
            ),
            wave_size=wave_size[0] if wave_size else None,
            dynamic_shared_bytes=(
                shared[0] if shared else self.launched_with(kernel, "dynamicSharedMemorySize")
            ),
        )

    def _launched(self, kernel: Operation, level: tuple[str, ...]) -> Extent | None:
        extents = set(self.launched_extents(kernel, level))
        return extents.pop() if len(extents) == 1 else None


def _is_public(function: Operation) -> bool:
    linkage = function.get("linkage") if function.name == "llvm.func" else "external"
    return visibility(function) == "public" and linkage not in ("private", "internal")


def _first(*candidates: Sequence[int] | None) -> Extent | None:
    return next((extent(sizes) for sizes in candidates if sizes), None)


class _Statements:
    """Reads numbers from attributes, whether they are arrays, integers or text like `128,1,1`."""

    def __init__(self, kernel: Operation) -> None:
        self.kernel = kernel
        self.passthrough = passthrough(kernel)

    def of_kernel(self, *names: str) -> tuple[int, ...]:
        return _numbers(self.kernel.attribute(name) or self.passthrough.get(name) for name in names)

    def of_module(self, name: str) -> tuple[int, ...]:
        module = self.kernel.parent()
        return _numbers([module.attribute(name)] if module else [])


def _numbers(attributes: Iterable[object]) -> tuple[int, ...]:
    """Of the first that holds any."""
    for attribute in attributes:
        if isinstance(attribute, DenseArrayAttr):
            return tuple([int(each) for each in attribute.values])
        if isinstance(attribute, IntegerAttr):
            return (attribute.value,)
        text = attribute.value if isinstance(attribute, StringAttr) else attribute
        parts = [each.lstrip(" ") for each in text.split(",")] if isinstance(text, str) else [""]
        if all(each.isascii() and each.isdigit() and len(each) <= 18 for each in parts):
            return tuple([int(each) for each in parts])
    return ()
