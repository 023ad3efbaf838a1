"""What each op means to the checker: a model writes the op's Python (see `check.code`).

The model of a synchronization op also says in words what the op counts and what it orders, which
`synchronization_of` gives.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Final, NamedTuple, NoReturn

from barrierc.check.layout import space_of
from barrierc.check.values import Stuck
from barrierc.ir.builtin.attributes import SymbolRefAttr
from barrierc.ir.declaration import ANY_EFFECT, UNSPECULATABLE
from barrierc.ir.tree import Operation

if TYPE_CHECKING:
    from barrierc.check.code import Code
    from barrierc.check.launch import Launch
    from barrierc.check.threads import Thread

Model = Callable[["Code"], None]


class Synchronization(NamedTuple):
    """`counts` is empty for an op that counts nothing, such as a fence."""

    counts: str
    orders: str


# The modules that hold each dialect's models.
_MODULES: Final = {
    **dict.fromkeys(("arith", "index", "math", "ub", "builtin"), "integers"),
    **dict.fromkeys(("scf", "cf", "func"), "control"),
    "affine": "affine",
    "memref": "memref",
    "vector": "vector",
    "llvm": "integers control llvm",
    "gpu": "gpu lanes",
    "nvvm": "gpu lanes nvvm mbarrier nvidia_copies nvidia_matrices",
    "nvgpu": "mbarrier nvidia_copies nvidia_matrices",
    "rocdl": "gpu lanes amd amd_copies tdm",
    "amdgpu": "amd amd_copies tdm",
    "spirv": "integers control lanes spirv",
}

RETURNS: Final = {
    *"func.return gpu.return gpu.terminator llvm.return spirv.Return spirv.ReturnValue".split()
}
REGION_EXITS: Final = {
    *"scf.yield scf.condition scf.reduce scf.reduce.return scf.forall.in_parallel".split(),
    *"affine.yield gpu.yield vector.yield memref.alloca_scope.return memref.atomic_yield".split(),
    *"spirv.mlir.merge spirv.mlir.yield".split(),
}
DEAD_ENDS: Final = {"llvm.unreachable", "ub.unreachable", "spirv.Unreachable"}
BRANCHES: Final = {  # by what decides them
    **dict.fromkeys(("cf.br", "llvm.br", "spirv.Branch"), ""),
    **dict.fromkeys(("cf.cond_br", "llvm.cond_br", "spirv.BranchConditional"), "condition"),
    **dict.fromkeys(("cf.switch", "llvm.switch", "spirv.Switch"), "case"),
}
CALLS: Final = ("func.call", "llvm.call", "spirv.FunctionCall")
_FOREIGN: Final = {
    *"func.call_indirect gpu.launch_func llvm.call_intrinsic".split(),
    *"llvm.inline_asm nvvm.inline_ptx nvvm.exit".split(),
}

# Functions of the vendors' device libraries and the C library that work on their arguments alone.
_PURE_LIBRARIES: Final = (
    "__nv_",
    "__ocml_",
    "__ockl_printf",
    "__ockl_get_",
    "printf",
    "vprintf",
    "__assert",
)

_MODELS: Final[dict[str, Model]] = {}
_SYNCHRONIZATIONS: Final[dict[str, Synchronization]] = {}
_ATOMICS: Final[set[str]] = set()
_LOADED: Final[set[str]] = set()


def model(
    *names: str, counts: str = "", orders: str = "", atomic: bool = False
) -> Callable[[Model], Model]:
    """Each of `names` may list several ops. One that `orders` anything synchronizes."""

    def register(write: Model) -> Model:
        for name in " ".join(names).split():
            _MODELS[name] = write
            if orders:
                _SYNCHRONIZATIONS[name] = Synchronization(counts, orders)
            if atomic:
                _ATOMICS.add(name)
        return write

    return register


def harmless(*names: str) -> None:
    """These neither synchronize nor touch memory, and their results are unknown."""
    model(*names)(lambda c: c.give_unknown())


def _load(name: str) -> str:
    dialect = name.partition(".")[0]
    if dialect not in _LOADED:
        _LOADED.add(dialect)
        for module in _MODULES.get(dialect, "").split():
            import_module(f"{__name__}.{module}")
    return name


def synchronization_of(name: str) -> Synchronization | None:
    """What the op of this name counts and orders; None if it does not synchronize."""
    return _SYNCHRONIZATIONS.get(_load(name))


def is_atomic(op: Operation) -> bool:
    if op.name == "llvm.load":
        return bool(op.get("volatile_")) or op.get("ordering") not in (None, "not_atomic")
    return _load(op.name) in _ATOMICS


def is_synchronizing(op: Operation) -> bool:
    """Atomics aside, since they never wait."""
    return synchronization_of(op.name) is not None and op.name not in _ATOMICS


def model_of(op: Operation) -> Model:
    return _MODELS.get(_load(op.name), _without_model)


def callee_of(launch: Launch, op: Operation) -> Operation | None:
    """The function that a call runs, if it has a body."""
    symbol = op.attribute("callee") if op.name in CALLS else None
    callee = launch.symbols.lookup(op, symbol) if isinstance(symbol, SymbolRefAttr) else None
    return callee if callee is not None and callee.regions and callee.regions[0].blocks else None


def is_library_call(op: Operation) -> bool:
    symbol = op.attribute("callee")
    return isinstance(symbol, SymbolRefAttr) and symbol.name.startswith(_PURE_LIBRARIES)


def is_foreign(launch: Launch, op: Operation) -> bool:
    """Whether it runs code that the checker cannot see, or ends its thread."""
    if op.name in CALLS:
        return callee_of(launch, op) is None and not is_library_call(op)
    return op.name in _FOREIGN


def is_opaque(op: Operation) -> bool:
    """Whether it has no model, and might do something that matters."""
    if _load(op.name) in _MODELS or op.name in BRANCHES:
        return False
    if op.name in RETURNS or op.name in REGION_EXITS or op.name in DEAD_ENDS:
        return False
    definition = op.definition
    if op.regions or not definition.registered or op.name in _FOREIGN:
        return True
    if not definition.effects & ~UNSPECULATABLE:
        return False
    if any(space_of(type) for type in op.signature.operand_types):
        return True
    # Many ops that only compute a result declare no effects, so that they stay where they are.
    only_computes = bool(op.results) and not op.name.startswith("nvvm.tcgen05")
    return definition.effects == ANY_EFFECT and not only_computes


def _without_model(c: Code) -> None:
    if c.op.name in DEAD_ENDS:
        c.line(c.call(halt, "t", c.op))
    elif is_opaque(c.op):
        not_modelled(c)
    else:
        c.give_unknown()


def not_modelled(c: Code, what: str = "") -> None:
    what = what or f"'{c.op.name}'"
    c.give_up(f"{what} is not modelled, and may synchronize or touch shared memory")


def halt(t: Thread, op: Operation) -> NoReturn:
    raise Stuck(op, f"{t} traps, or reaches code that is marked unreachable")
