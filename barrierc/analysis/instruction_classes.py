"""Which of `scheduling.INSTRUCTION_CLASSES` an op becomes on an AMD chip, and what it accesses.

Ops are known by their traits and their operands' types. The tables name those that the back end
treats otherwise.
"""

from __future__ import annotations

from functools import cache

from barrierc.dialects.llvm.types import PointerType
from barrierc.dialects.rocdl.scheduling import covered_by
from barrierc.hardware.address_spaces import FLAT, GLOBAL, LDS, PRIVATE, space_number
from barrierc.ir.builtin.shaped import MemRefType, TensorType, VectorType, element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.declaration import FREES, PURE, READS, WRITES, OpDef
from barrierc.ir.interfaces import (
    ASYNCCNT,
    CROSS_LANE,
    MATRIX_PRODUCT,
    PREFETCHES,
    TENSORCNT,
    VMCNT,
    Access,
    AsyncCopy,
    accesses_of,
)
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.semantics.operations import Computes

LDS_DMA = "ldsdma"
# Integer arithmetic is scalar where all lanes agree, which only the back end finds out.
INTEGER_ARITHMETIC = frozenset(("valu", "salu"))

# The attribute that holds the mask.
BARRIER_MASKS = {"rocdl.sched.barrier": "mask", "amdgpu.sched_barrier": "opts"}
GROUP_BARRIER = "rocdl.sched.group.barrier"

_TRANSCENDENTAL = ("exp", "exp2", "log", "log2", "sin", "cos", "tanh", "sqrt", "rsqrt", "rcp")
_THROUGH_LDS = ("rocdl.ds_swizzle", "rocdl.ds_bpermute", "amdgpu.swizzle_bitmode", "gpu.shuffle")
SCALAR_LOAD = "rocdl.ptr.s.buffer.load"  # of constants, for which no mask has a bit
# These only rename or arrange values, and become no instruction.
_REARRANGING = """llvm.insertvalue llvm.extractvalue llvm.insertelement llvm.extractelement
    llvm.shufflevector llvm.freeze llvm.ptrtoint llvm.inttoptr arith.index_cast arith.index_castui
    index.casts index.castu builtin.unrealized_conversion_cast vector.bitcast vector.extract
    vector.insert vector.extract_strided_slice vector.insert_strided_slice vector.from_elements
    vector.to_elements vector.shape_cast vector.broadcast vector.shuffle vector.transpose""".split()

_MEMORY_CLASSES = {READS: "read", WRITES: "write"}


@cache
def copy_of(definition: OpDef) -> AsyncCopy | None:
    """None unless the op is an LDS DMA op."""
    copy = definition.find(AsyncCopy)
    return copy if copy is not None and copy.queue in (VMCNT, ASYNCCNT, TENSORCNT) else None


def computation_of(definition: OpDef) -> str | None:
    """The class of an op that accesses nothing, where its types do not decide; empty for none."""
    trait = definition.find(Computes)
    operation = "" if trait is None else trait.operation.removesuffix(".turns")
    if definition.name in (*_REARRANGING, SCALAR_LOAD) or operation in ("bitcast", "trunc"):
        return ""
    if operation in _TRANSCENDENTAL:
        return "transcendental"
    if definition.has(MATRIX_PRODUCT):
        return "mfma_wmma"
    if definition.has(CROSS_LANE) and not definition.regions:
        return "all_ds" if definition.name in _THROUGH_LDS else "valu"
    if definition.dialect == "rocdl" and definition.effects == PURE and definition.operands:
        return None if definition.name == "rocdl.make.buffer.rsrc" else "valu"
    return "valu" if definition.name == "amdgpu.dot" else None


def space_of(type: Type) -> int | None:
    """For a memref or pointers: `LDS`, `PRIVATE`, `GLOBAL`, or `FLAT` if it may be any of them."""
    if isinstance(type, MemRefType):
        number = space_number(type.space) or FLAT
    elif isinstance(pointer := element_of(type), PointerType):
        number = pointer.address_space
    else:
        return None
    return number if number in (FLAT, LDS, PRIVATE) else GLOBAL


def accessed_spaces(op: Signature) -> list[tuple[Access, int]]:
    """A buffer resource may be plain words. A tensor lies in no space, and is left out."""
    spaces = [(each, op.type_of(each.address)) for each in accesses_of(op.definition)]
    return [
        (access, GLOBAL if (space := space_of(type)) is None else space)
        for access, type in spaces
        if not isinstance(type, TensorType)
    ]


@cache
def classes_of(op: Signature) -> frozenset[str]:
    """The narrowest classes of the op's instructions. Empty if it has none, or they are unknown."""
    definition = op.definition
    if copy_of(definition) is not None:
        return frozenset([LDS_DMA])
    if (computation := computation_of(definition)) is not None:
        return frozenset(computation.split())
    if definition.has(PREFETCHES):
        return frozenset(["vmem_read"])
    if accesses := accessed_spaces(op):
        return frozenset(
            f"{'ds' if space == LDS else 'vmem'}_{direction}"
            for access, space in accesses
            for effect, direction in _MEMORY_CLASSES.items()
            if access.mode & effect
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
