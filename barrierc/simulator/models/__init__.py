"""What each op does when it runs: a model compiles the op into steps (see `runtime.compiler`).

    @model("nvvm.bar.warp.sync", counts="the lanes of its mask", orders="all memory, among those")
    def warp_sync(op: Operation, c: Compiler) -> None:
        c.wait(gather_masked, op.value("mask"))
        c.run(lambda lanes: lanes.workgroup.clocks.exchange(lanes.threads, FULL))

A model raises `Unsupported` for a form that it does not cover. That of a synchronization op also
says in words what the op counts and what it orders, for `barrierc explain`.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Final, NamedTuple

from barrierc.ir.declaration import OpDef, Trait
from barrierc.ir.tree import Operation

if TYPE_CHECKING:
    from barrierc.simulator.runtime.compiler import Compiler

Model = Callable[[Operation, "Compiler"], None]


class Synchronization(NamedTuple):
    """`counts` is empty for an op that counts nothing, such as a fence."""

    counts: str
    orders: str


# The modules that hold each dialect's models. Those of `_BY_TRAIT` serve every dialect.
_BY_TRAIT: Final = "core.arithmetic core.control core.calls"
_NVIDIA: Final = """nvidia.barriers nvidia.fences nvidia.mbarriers nvidia.clusters nvidia.warps
    nvidia.copies nvidia.bulk nvidia.descriptors nvidia.tma nvidia.launch_control
    nvidia.registers nvidia.conversions nvidia.small_integers nvidia.matrices.tiles
    nvidia.matrices.mma nvidia.matrices.wmma nvidia.matrices.wgmma nvidia.matrices.tcgen05"""
_AMD: Final = (
    "amd.barriers amd.counters amd.lds_barriers amd.buffers amd.copies amd.tdm amd.lanes "
    "amd.transposes amd.matrices amd.conversions amd.dispatch"
)
_FUNCTIONS: Final = "@"  # starts the name of a function that the input only declares
_MODULES: Final = {
    "llvm": "llvm.pointers llvm.aggregates llvm.memory llvm.globals llvm.vectors",
    "builtin": "casts",
    "memref": "memref.allocation memref.elements memref.views memref.copies",
    "vector": "vector.lanes vector.masks vector.memory vector.reductions host.printing",
    _FUNCTIONS: "host.printing host.printf host.runner host.system host.streams host.mosaic",
    "affine": "affine",
    "gpu": "memref.allocation host.launches host.printf gpu.ids gpu.barriers gpu.lanes "
    "gpu.warp_regions gpu.matrices",
    "nvvm": f"gpu.ids {_NVIDIA}",
    "nvgpu": _NVIDIA,
    "ptx": _NVIDIA,
    "rocdl": f"gpu.ids {_AMD}",
    "amdgpu": _AMD,
    "amdgcn": f"gpu.ids {_AMD}",
    "spirv": """spirv.constants spirv.control spirv.composites spirv.variables spirv.memory
        spirv.synchronization spirv.groups spirv.matrices spirv.numbers spirv.images
        host.printf""",
}

_MODELS: Final[dict[str, Model]] = {}
_TRAIT_MODELS: Final[list[tuple[Callable[[OpDef], object], Model]]] = []
_SYNCHRONIZATIONS: Final[dict[str, Synchronization]] = {}
_LOADED: Final[set[str]] = set()


def model(*names: str, counts: str = "", orders: str = "") -> Callable[[Model], Model]:
    """Each of `names` may list several ops."""

    def register(compile: Model) -> Model:
        for name in " ".join(names).split():
            _MODELS[name] = compile
            if orders:
                _SYNCHRONIZATIONS[name] = Synchronization(counts, orders)
        return compile

    return register


def trait_model(trait: Trait | type[Trait]) -> Callable[[Model], Model]:
    """For every op that has a trait, or one of a class, and no model by name."""

    def register(compile: Model) -> Model:
        if isinstance(trait, Trait):
            _TRAIT_MODELS.append((lambda definition: definition.has(trait), compile))
        else:
            _TRAIT_MODELS.append((lambda definition: definition.find(trait), compile))
        return compile

    return register


def _load(dialect: str) -> None:
    if dialect not in _LOADED:
        _LOADED.add(dialect)
        for module in f"{_BY_TRAIT} {_MODULES.get(dialect, '')}".split():
            import_module(f"{__name__}.{module}")


def model_for(definition: OpDef) -> Model | None:
    _load(definition.dialect)
    by_trait = (compile for applies, compile in _TRAIT_MODELS if applies(definition))
    return _MODELS.get(definition.name) or next(by_trait, None)


def library_model(function: str) -> Model | None:
    """That of a call to a function which has no body in the input."""
    _load(_FUNCTIONS)
    return _MODELS.get(_FUNCTIONS + function)


def synchronization_of(name: str) -> Synchronization | None:
    """What the op of this name counts and orders; None if it does not synchronize."""
    _load(name.partition(".")[0])
    return _SYNCHRONIZATIONS.get(name)
