"""SPIR-V's variables, composites, barriers and atomics."""

from __future__ import annotations

from typing import Final

from barrierc.check import memory
from barrierc.check.allocations import Allocation
from barrierc.check.clocks import GLOBAL_MEMORY, RELAXED, SHARED_MEMORY, Order
from barrierc.check.code import Code
from barrierc.check.gates import Use, gate_for, use_gate, wait_at_gate
from barrierc.check.layout import (
    PRIVATE,
    SHARED,
    array_shape,
    lane_count,
    part_count,
    size_of,
    space_of,
    stored_size,
    width_of,
)
from barrierc.check.models import access, gpu, harmless, llvm, model
from barrierc.check.models.integers import datum_of
from barrierc.check.threads import Steps, Thread
from barrierc.check.values import Datum, extracted, regrouped, spread
from barrierc.ir.tree import Operation

_STORAGE: Final = {
    "WorkgroupMemory": SHARED_MEMORY,
    "UniformMemory": GLOBAL_MEMORY,
    "CrossWorkgroupMemory": GLOBAL_MEMORY,
}
_BOTH_WAYS: Final = {"AcquireRelease", "SequentiallyConsistent"}
_NARROW_SCOPES: Final = ("Subgroup", "Invocation")
_BY_SEMANTICS: Final = "the storage classes of its semantics, within its memory scope"

harmless("spirv.KHR.AssumeTrue spirv.ImageWrite spirv.CL.printf")
model("spirv.ConvertPtrToU")(llvm.to_integer)
model("spirv.ConvertUToPtr")(llvm.to_pointer)
model("spirv.PtrCastToGeneric spirv.GenericCastToPtr spirv.GenericCastToPtrExplicit")(llvm.same)
model("spirv.VectorExtractDynamic")(lambda c: c.let(c.call(extracted, *c.op.operands)))


def _own_variable(t: Thread, op: Operation, definition: Operation, size: int, bits: Datum) -> Datum:
    if definition not in t.variables:
        t.variables[definition] = access.new_variable(t, op, size)
        t.variables[definition][0].set_bits(0, size, bits)
    return t.variables[definition]


def _built_in_bits(c: Code, name: str | None) -> object:
    width = width_of(c.op.type_of("pointer").pointee)
    if name in gpu.BY_AXIS:
        lanes = [gpu.BY_AXIS[name](c, axis) for axis in range(3)]
        return f"{c.call(regrouped, lanes, width, 3, 3 * width)}[0]"
    return gpu.SCALARS[name](c) if name in gpu.SCALARS else None


@model("spirv.mlir.addressof")
def address_of(c: Code) -> None:
    name, type = c.op.get("variable"), c.op.type_of("pointer")
    definition = c.launch.symbols.lookup(c.op, name)
    assert definition is not None
    size, space = size_of(type.pointee), space_of(type)
    if space == PRIVATE:
        bits = _built_in_bits(c, definition.get("built_in"))
        c.assign(c.op.results, [c.invoke(_own_variable, definition, size, bits)])
        return
    is_open = "rtarray" in str(type.pointee)
    allocation = Allocation(
        f"@{name}", None if is_open else size, space == SHARED, *array_shape(type.pointee)
    )
    c.bind(c.op.result, (c.program.buffer(definition, allocation), 0))


@model("spirv.Variable")
def variable(c: Code) -> None:
    pointer = c.op.result
    c.assign([pointer], [c.invoke(access.new_variable, size_of(c.op.type_of("pointer").pointee))])
    for initializer in c.op.operands:
        access.write_store(c, pointer, c.of(pointer), initializer)


@model("spirv.mlir.referenceof")
def specialization(c: Code) -> None:
    definition = c.launch.symbols.lookup(c.op, c.op.get("spec_const"))
    if definition is None or definition.name != "spirv.SpecConstant":
        c.give_unknown()
        return
    c.program.assumptions.append("specialization constants keep their defaults")
    c.bind(c.op.result, datum_of(definition.attribute("default_value"), c.op.result.type))


@model("spirv.AccessChain spirv.PtrAccessChain spirv.InBoundsPtrAccessChain")
def access_chain(c: Code) -> None:
    first = c.op.value("element") if "element" in c.op.definition.operands else 0
    llvm.write_offset(
        c, c["base_ptr"], c.op.type_of("base_ptr").pointee, first, c.op.group("indices")
    )


@model("spirv.Load")
def load(c: Code) -> None:
    access.write_load(c, c.op.value("ptr"), c["ptr"])


@model("spirv.Store")
def store(c: Code) -> None:
    access.write_store(c, c.op.value("ptr"), c["ptr"], c.op.value("value"))


@model("spirv.CopyMemory")
def copy(c: Code) -> None:
    c.run(memory.copy, c["target"], c["source"], stored_size(c.op.type_of("target").pointee))


@model("spirv.KHR.CooperativeMatrixLoad spirv.KHR.CooperativeMatrixStore")
def matrix_access(c: Code) -> None:
    op = c.op
    type = op.type_of("result" if op.results else "object")
    rows, columns = type.shape if op.get("matrix_layout") == "RowMajor" else type.shape[::-1]
    stride = f"{c['stride']} * {size_of(op.type_of('pointer').pointee)}"
    row_size = columns * size_of(type.element)
    c.run(gpu.matrix_rows, c["pointer"], rows, row_size, stride, not op.results)


@model("spirv.CompositeConstruct")
def construct(c: Code) -> None:
    count = lane_count(c.op.result.type)
    if count:
        llvm.write_picks(c, c.op.operands, range(count))
    elif part_count(c.op.result.type):
        c.let(list(c.op.operands))
    else:
        c.give_unknown()


@model("spirv.CompositeExtract")
def extract(c: Code) -> None:
    llvm.write_extract(c, c.op.value("composite"), c.op.get("indices"))


@model("spirv.CompositeInsert")
def insert(c: Code) -> None:
    llvm.write_insert(c, c.op.value("composite"), c.op.value("object"), c.op.get("indices"))


@model("spirv.VectorInsertDynamic")
def insert_lane(c: Code) -> None:
    llvm.write_insert(c, c.op.value("vector"), c.op.value("component"), [c.op.value("index")])


@model("spirv.VectorShuffle")
def shuffle(c: Code) -> None:
    llvm.write_picks(c, c.op.operands, c.op.get("components"))


@model("spirv.All spirv.Any")
def test_lanes(c: Code) -> None:
    count = lane_count(c.op.type_of("vector"))
    total = f"sum({c.call(spread, c['vector'], count)})"
    c.let(f"{total} == {count}" if c.op.name == "spirv.All" else f"{total} != 0")


def _order(op: Operation, attribute: str = "memory_semantics") -> Order:
    semantics, scope = op.get(attribute), op.get("memory_scope")
    mask = 0 if scope == "Invocation" else sum({_STORAGE.get(each, 0) for each in semantics})
    return Order(
        mask if semantics & {"Release", *_BOTH_WAYS} else 0,
        mask if semantics & {"Acquire", *_BOTH_WAYS} else 0,
        scope in _NARROW_SCOPES,
    )


@model(
    "spirv.MemoryBarrier",
    orders=_BY_SEMANTICS + ", but only through a control barrier or an atomic",
)
def memory_barrier(c: Code) -> None:
    c.run(llvm.fence, _order(c.op))


def _across_subgroups(c: Code) -> Order:
    """What a barrier orders between subgroups; what it orders within each is written here."""
    order = _order(c.op)
    if not order.narrow:
        return order
    c.run(gpu.warp_barrier, order)
    return RELAXED


@model(
    "spirv.ControlBarrier", counts="every invocation of its execution scope", orders=_BY_SEMANTICS
)
def control_barrier(c: Code) -> None:
    scope, order = c.op.get("execution_scope"), _order(c.op)
    if scope not in _NARROW_SCOPES:
        c.run(gpu.uniform_barrier, _across_subgroups(c))
        return
    c.run(llvm.fence, order._replace(acquire=0))
    if scope == "Subgroup":
        c.run(gpu.warp_barrier, order)
    c.run(llvm.fence, order._replace(release=0))


@model("spirv.MemoryNamedBarrier", counts="subgroups, not invocations", orders=_BY_SEMANTICS)
def named_barrier(c: Code) -> None:
    c.run(gpu.named_barrier, _across_subgroups(c), c["named_barrier"])


def _split_barrier(t: Thread, op: Operation, order: Order, scope: str) -> Steps:
    members = [t.warp] if scope in _NARROW_SCOPES else t.machine.warps
    gate = gate_for(t, ("split", members[0], len(members)), "the split barrier")
    gate.members = members
    if op.name.endswith("Arrive"):
        yield from use_gate(t, op, gate, Use(order, waits=False))
    else:
        yield from wait_at_gate(t, op, gate, order.acquire)


@model(
    "spirv.INTEL.ControlBarrierArrive spirv.INTEL.ControlBarrierWait",
    counts="every invocation of its execution scope",
    orders=_BY_SEMANTICS + ", from the arrival to the wait",
)
def split_barrier(c: Code) -> None:
    scope, order = c.op.get("execution_scope"), _order(c.op)
    reaches_all = scope in _NARROW_SCOPES or not order.narrow
    c.run(_split_barrier, order if reaches_all else RELAXED, c.quoted(scope))


_UPDATES: Final = {
    **{
        f"spirv.Atomic{each}": each
        for each in "Exchange IAdd ISub SMin SMax UMin UMax And Or Xor".split()
    },
    "spirv.AtomicIIncrement": "IAdd",
    "spirv.AtomicIDecrement": "ISub",
    "spirv.EXT.AtomicFAdd": "FAdd",
}


@model(*_UPDATES, orders=access.ATOMIC_ORDER, atomic=True)
def atomic_update(c: Code) -> None:
    pointer, *given = c.op.operands
    operand = given[0] if given else 1
    access.write_combine(
        c, pointer, c["pointer"], _order(c.op, "semantics"), _UPDATES[c.op.name], operand
    )


@model("spirv.AtomicLoad spirv.AtomicStore", orders=access.ATOMIC_ORDER, atomic=True)
def atomic_access(c: Code) -> None:
    base, order = c.op.value("pointer"), _order(c.op, "semantics")
    if c.op.results:
        access.write_atomic_load(c, base, c["pointer"], order)
    else:
        access.write_atomic_store(c, base, c["pointer"], order, c.op.value("value"))


@model(
    "spirv.AtomicCompareExchange spirv.AtomicCompareExchangeWeak",
    orders=access.ATOMIC_ORDER,
    atomic=True,
)
def compare_and_swap(c: Code) -> None:
    pointer, value, comparator = c.op.operands
    order = _order(c.op, "equal_semantics")
    c.assign(c.op.results, [access.write_swap(c, pointer, c["pointer"], order, comparator, value)])
