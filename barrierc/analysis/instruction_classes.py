"""Which of `scheduling.INSTRUCTION_CLASSES` an op becomes on an AMD chip, and what it accesses.

Most ops are known by their declared effects and their operands' types. The tables name the rest,
with `*` for any text.
"""

from __future__ import annotations

from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple, TypeVar

from barrierc.dialects.amdgpu.spaces import space_number
from barrierc.dialects.llvm.types import PointerType
from barrierc.dialects.rocdl.scheduling import covered_by
from barrierc.hardware.address_spaces import FLAT, GLOBAL, LDS, PRIVATE
from barrierc.ir.builtin.shaped import MemRefType, VectorType, element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.declaration import FREES, READS, WRITES, OpDef
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type

T = TypeVar("T")

LDS_DMA = "ldsdma"
# Integer arithmetic is scalar where all lanes agree, which only the back end finds out.
INTEGER_ARITHMETIC = frozenset(("valu", "salu"))

# The attribute that holds the mask.
BARRIER_MASKS = {"rocdl.sched.barrier": "mask", "amdgpu.sched_barrier": "opts"}
GROUP_BARRIER = "rocdl.sched.group.barrier"

# Wait counters. The first also counts the ordinary accesses to global memory and to the stack.
VMCNT, ASYNCCNT, TENSORCNT = "vmcnt", "asynccnt", "tensorcnt"


class Copy(NamedTuple):
    """What an LDS DMA op counts on, and the space that it writes. It reads the other."""

    counter: str
    destination: int


COPIES = {
    "amdgpu.gather_to_lds rocdl.load.*to.lds rocdl.raw.ptr.buffer.load.*lds": Copy(VMCNT, LDS),
    "rocdl.global.load.lds rocdl.global.load.async.lds": Copy(VMCNT, LDS),
    "amdgpu.global_load_async_to_lds rocdl.*.load.async.to.lds.b*": Copy(ASYNCCNT, LDS),
    "rocdl.global.store.async.from.lds.b*": Copy(ASYNCCNT, GLOBAL),
    "amdgpu.tensor_load_to_lds rocdl.tensor.load.to.lds": Copy(TENSORCNT, LDS),
    "amdgpu.tensor_store_from_lds rocdl.tensor.store.from.lds": Copy(TENSORCNT, GLOBAL),
}

# Ops whose declared effects claim more than the access that they make.
ACCESSES = {
    "vector.transfer_read vector.gather rocdl.raw.buffer.load": READS,
    "amdgpu.ds_barrier_poll_state amdgpu.global_prefetch rocdl.*.prefetch": READS,
    "vector.transfer_write vector.scatter amdgpu.ds_barrier_init": WRITES,
    "llvm.atomicrmw llvm.cmpxchg amdgpu.ds_*barrier_arrive rocdl.ds.atomic.*": READS | WRITES,
}

_FUNCTIONS = ("exp", "exp2", "log", "sin", "cos", "tanh", "sqrt")
_TRANSCENDENTAL = " ".join(
    f"{stem}.{function}" for stem in ("math", "llvm.intr", "rocdl") for function in _FUNCTIONS
)
# Ops that touch no memory that others can see, whatever effects they declare. The last row's ops
# only rename or arrange values, and become no instruction.
COMPUTATIONS = {
    "rocdl.mfma.* rocdl.smfmac.* rocdl.wmma.* rocdl.swmmac.*": "mfma_wmma",
    "amdgpu.*mfma amdgpu.*wmma gpu.subgroup_mma_compute": "mfma_wmma",
    f"{_TRANSCENDENTAL} *.log2 math.rsqrt rocdl.rsq rocdl.rcp": "transcendental",
    "rocdl.ds_swizzle rocdl.ds_bpermute amdgpu.swizzle_bitmode gpu.shuffle": "all_ds",
    "rocdl.ballot rocdl.read*lane rocdl.update.dpp rocdl.permlane* rocdl.mbcnt.*": "valu",
    "amdgpu.dpp amdgpu.permlane_* rocdl.cvt.* rocdl.*dot* amdgpu.dot": "valu",
    "rocdl.ptr.s.buffer.load": "",  # a scalar load of constants, for which no mask has a bit
    """*.constant *.poison *.bitcast llvm.mlir.undef llvm.mlir.zero llvm.mlir.addressof
        llvm.*value llvm.*element llvm.shufflevector llvm.freeze llvm.ptrtoint llvm.inttoptr
        llvm.trunc arith.trunci arith.index_cast* index.cast* builtin.unrealized_conversion_cast
        vector.extract* vector.insert* vector.*_elements vector.shape_cast vector.broadcast
        vector.shuffle vector.transpose gpu.*_id gpu.*_dim rocdl.*.id.?""": "",
}

_MEMORY_CLASSES = {READS: "read", WRITES: "write"}


def _row(table: Mapping[str, T], name: str) -> T | None:
    for patterns, row in table.items():
        if any(fnmatchcase(name, pattern) for pattern in patterns.split()):
            return row
    return None


@cache
def copy_of(definition: OpDef) -> Copy | None:
    """None unless the op is an LDS DMA op."""
    return _row(COPIES, definition.name) if definition.registered else None


@cache
def computation_of(definition: OpDef) -> str | None:
    """The op's row of `COMPUTATIONS`, if it has one."""
    return _row(COMPUTATIONS, definition.name) if definition.registered else None


@cache
def access_of(definition: OpDef) -> int:
    """`READS`, `WRITES` or both, for an op that accesses what its operands point to; else 0."""
    if not definition.registered or computation_of(definition) is not None:
        return 0
    declared = 0 if definition.effects & FREES else definition.effects & (READS | WRITES)
    return _row(ACCESSES, definition.name) or declared


def space_of(type: Type) -> int | None:
    """For a memref or pointers: `LDS`, `PRIVATE`, `GLOBAL`, or `FLAT` if it may be any of them."""
    if isinstance(type, MemRefType):
        number = space_number(type.space) or FLAT
    elif isinstance(pointer := element_of(type), PointerType):
        number = pointer.address_space
    else:
        return None
    return number if number in (FLAT, LDS, PRIVATE) else GLOBAL


def accessed_spaces(op: Signature) -> dict[int | None, int]:
    """For an access, the space of each operand that is an address, by its position.

    A buffer op that takes its resource as plain words has `GLOBAL` under None.
    """
    spans = op.operand_spans()
    start, end = spans.get("addr") or spans.get("ptr") or (0, len(op.operand_types))
    spaces = {at: space_of(op.operand_types[at]) for at in range(start, end)}
    if "rsrc" in spans and spaces[spans["rsrc"][0]] is None:
        return {None: GLOBAL}
    return {at: space for at, space in spaces.items() if space is not None}


@cache
def classes_of(op: Signature) -> frozenset[str]:
    """The narrowest classes of the op's instructions. Empty if it has none, or they are unknown."""
    definition = op.definition
    if copy_of(definition) is not None:
        return frozenset([LDS_DMA])
    if (computation := computation_of(definition)) is not None:
        return frozenset(computation.split())
    if access := access_of(definition):
        return frozenset(
            f"{'ds' if space == LDS else 'vmem'}_{direction}"
            for space in accessed_spaces(op).values()
            for effect, direction in _MEMORY_CLASSES.items()
            if access & effect
        )
    types = op.operand_types + op.result_types
    is_view = any(isinstance(type, MemRefType) for type in types)
    if definition.effects & FREES or definition.regions or is_view:
        return frozenset()
    if not (op.operand_types and op.result_types):
        return frozenset()
    needs_lanes = any(isinstance(type, FloatType | VectorType) for type in types)
    return frozenset(["valu"]) if needs_lanes else INTEGER_ARITHMETIC


def lets_cross(mask: frozenset[str], classes: frozenset[str]) -> bool:
    """Whether a scheduling barrier is sure to let an op of these classes cross."""
    return classes <= covered_by(mask)


def may_take(mask: frozenset[str], classes: frozenset[str]) -> bool:
    """Whether a scheduling group may hold an op of these classes."""
    return not classes.isdisjoint(covered_by(mask))
