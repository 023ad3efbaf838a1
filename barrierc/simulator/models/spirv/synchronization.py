"""Barriers and atomics, with their scopes and storage classes."""

from __future__ import annotations

from typing import Final

from barrierc.hardware.address_spaces import Memory
from barrierc.ir import interfaces
from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.models.core import accesses
from barrierc.simulator.models.core.accesses import ATOMIC_ORDER
from barrierc.simulator.models.gpu.barriers import named_barrier, uniform_barrier
from barrierc.simulator.models.llvm.memory import fence
from barrierc.simulator.runtime.compiler import Compiler
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.barriers import Barrier, barrier_for
from barrierc.simulator.sync.clocks import (
    ALL_MEMORY,
    DEVICE,
    GLOBAL_MEMORY,
    SHARED_MEMORY,
    WARP,
    WORKGROUP,
    Order,
)
from barrierc.simulator.sync.exchanges import order_warps
from barrierc.simulator.sync.rendezvous import gather_warps
from barrierc.simulator.values.numbers import uniform, width_of

_STORAGE: Final = {
    "WorkgroupMemory": SHARED_MEMORY,
    "UniformMemory": GLOBAL_MEMORY,
    "CrossWorkgroupMemory": GLOBAL_MEMORY,
}
_MEMORIES: Final = {Memory.SHARED: SHARED_MEMORY, Memory.GENERIC: ALL_MEMORY}
_SCOPES: Final = {"Invocation": WARP, "Subgroup": WARP, "Workgroup": WORKGROUP}
_BOTH_WAYS: Final = frozenset({"AcquireRelease", "SequentiallyConsistent"})
_IMAGE_WRITERS: Final = ("spirv.ImageWrite", "spirv.ImageTexelPointer")
_BY_SEMANTICS: Final = "the storage classes of its semantics, within its memory scope"
_VISIBLE: Final = "what a barrier or atomic orders is non-private, and made available and visible"
_IMAGES_AS_BUFFERS: Final = "a barrier that orders images or buffers orders both"


class _Module:
    """What a barrier's meaning takes from the rest of its module."""

    def __init__(self, module: Operation) -> None:
        ops = module.walk()
        self.has_vulkan_model = module.attribute("memory_model") is not None and (
            module.get("memory_model") == "Vulkan"
        )
        self.writes_images = any(op.name in _IMAGE_WRITERS for op in ops)
        fences = [op.get("memory_semantics") for op in ops if op.name == "spirv.MemoryBarrier"]
        self.fenced_both_ways = frozenset().union(*[each for each in fences if each & _BOTH_WAYS])

    def memories(self, semantics: frozenset[str]) -> int:
        memories = {_STORAGE.get(each, 0) for each in semantics}
        if self.writes_images and "ImageMemory" in semantics:
            memories.add(GLOBAL_MEMORY)
        return sum(memories)


def _module(c: Compiler) -> _Module:
    around = c.op.ancestor("spirv.module") or c.op.root()
    if (_Module, around) not in c.machine.objects:
        c.machine.objects[_Module, around] = _Module(around)
    module: _Module = c.machine.objects[_Module, around]
    return module


def _order(c: Compiler, attribute: str = "memory_semantics", own: int = 0) -> Order:
    """An atomic orders its `own` storage class too. A barrier pairs only with those it names."""
    module, semantics, scope = _module(c), c.op.get(attribute), c.op.get("memory_scope")
    mask = 0 if scope == "Invocation" else module.memories(semantics) | own
    release = mask if semantics & {"Release", *_BOTH_WAYS} else 0
    acquire = mask if semantics & {"Acquire", *_BOTH_WAYS} else 0
    if module.has_vulkan_model and release | acquire:
        c.machine.assume(_VISIBLE)
    if module.writes_images and (release | acquire) & GLOBAL_MEMORY:
        c.machine.assume(_IMAGES_AS_BUFFERS)
    return Order(release, acquire, _SCOPES.get(scope, DEVICE), carriers=own or mask)


@model(
    "spirv.MemoryBarrier",
    orders=_BY_SEMANTICS + ", but only through a control barrier, or an atomic in such a class",
)
def memory_barrier(op: Operation, c: Compiler) -> None:
    c.run(fence, _order(c))


def _passed_on(c: Compiler, order: Order) -> Order:
    """What a control barrier passes between its invocations, also for the fences around it.

    Before Vulkan's memory model, GLSL's `memoryBarrierBuffer(); barrier();` needs no second fence.
    """
    module = _module(c)
    is_legacy = order.acquire and not module.has_vulkan_model
    implied = module.memories(module.fenced_both_ways) if is_legacy else 0
    return order._replace(acquire=order.acquire | implied, carriers=ALL_MEMORY)


def _execution_scope(op: Operation) -> str:
    scope: str = op.get("execution_scope")
    if scope not in _SCOPES:
        raise Unsupported(f"a barrier with the execution scope {scope} is not modelled")
    return scope.lower()


@model(
    "spirv.ControlBarrier", counts="every invocation of its execution scope", orders=_BY_SEMANTICS
)
def control_barrier(op: Operation, c: Compiler) -> None:
    """It is also a fence, which matters only for memory that reaches beyond its invocations."""
    scope, order = _execution_scope(op), _order(c)
    is_fence = scope == "invocation" or order.scope > _SCOPES[op.get("execution_scope")]
    if is_fence:
        c.run(fence, order)
    if scope != "invocation":
        uniform_barrier(c, scope, _passed_on(c, order))
    if scope == "workgroup" and order.scope == WARP:
        c.run(order_warps, _passed_on(c, order))
    if is_fence:
        c.run(fence, order)


@model("spirv.MemoryNamedBarrier", counts="subgroups, not invocations", orders=_BY_SEMANTICS)
def memory_named_barrier(op: Operation, c: Compiler) -> None:
    order = _order(c)
    c.run(fence, order)
    named_barrier(c, op.value("named_barrier"), _passed_on(c, order))
    if order.scope == WARP:
        c.run(order_warps, _passed_on(c, order))
    c.run(fence, order)


def _split_barrier(lanes: Lanes) -> Barrier:
    return barrier_for(lanes.workgroup, "split", "the split barrier")


def _arrive(lanes: Lanes, order: Order) -> None:
    _split_barrier(lanes).arrive(lanes, order)


def _wait(lanes: Lanes, order: Order) -> None:
    _split_barrier(lanes).wait(lanes, order)


@model(
    "spirv.INTEL.ControlBarrierArrive spirv.INTEL.ControlBarrierWait",
    counts="every invocation of its execution scope",
    orders=_BY_SEMANTICS + ", from the arrival to the wait",
)
def split_barrier(op: Operation, c: Compiler) -> None:
    order, trait = _order(c), op.definition.find(interfaces.Barrier)
    assert trait is not None
    if _execution_scope(op) != "workgroup":
        raise Unsupported("a split barrier of less than a workgroup is not modelled")
    c.wait(gather_warps)
    if trait.arrives:
        c.run(fence, order)
        c.run(_arrive, order._replace(carriers=ALL_MEMORY))
    else:
        c.wait(_wait, order._replace(carriers=ALL_MEMORY))
        c.run(fence, order)


def _atomic_order(c: Compiler, attribute: str = "semantics") -> Order:
    own = _MEMORIES.get(c.chip.memory_of(c.op.type_of("pointer")), GLOBAL_MEMORY)
    return _order(c, attribute, own)


_UPDATES: Final = "Exchange IAdd ISub SMin SMax UMin UMax And Or Xor IIncrement IDecrement"


@model(
    *[f"spirv.Atomic{each}" for each in _UPDATES.split()],
    "spirv.EXT.AtomicFAdd spirv.EXT.AtomicFMin spirv.EXT.AtomicFMax",
    orders=ATOMIC_ORDER,
)
def atomic_update(op: Operation, c: Compiler) -> None:
    pointer, *given = op.operands
    operand = given[0] if given else uniform(1, width_of(op.result.type))
    accesses.combine_atomically(c, pointer, operand, _atomic_order(c))


@model("spirv.AtomicLoad", orders=ATOMIC_ORDER)
def atomic_load(op: Operation, c: Compiler) -> None:
    c.define(accesses.load(c, op.value("pointer"), op.result.type, _atomic_order(c)))


@model("spirv.AtomicStore", orders=ATOMIC_ORDER)
def atomic_store(op: Operation, c: Compiler) -> None:
    accesses.store(c, op.value("pointer"), op.value("value"), _atomic_order(c))


@model("spirv.AtomicCompareExchange spirv.AtomicCompareExchangeWeak", orders=ATOMIC_ORDER)
def compare_and_swap(op: Operation, c: Compiler) -> None:
    pointer, value, comparator = op.operands
    orders = [_atomic_order(c, each) for each in ("equal_semantics", "unequal_semantics")]
    c.define(accesses.compare_and_swap(c, pointer, comparator, value, *orders))
