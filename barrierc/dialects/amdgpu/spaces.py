"""AMD's memory spaces, however a memref spells them, and the checks on indexed memrefs."""

from barrierc.dialects.amdgpu import amdgpu
from barrierc.dialects.gpu.attributes import ADDRESS_SPACE as GPU_SPACE
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute
from barrierc.syntax.enums import Enum

# LLVM's numbers
FLAT, GLOBAL, LDS, CONSTANT, PRIVATE, FAT_RAW_BUFFER = 0, 1, 3, 4, 5, 7
GPU_SPACES = {"global": GLOBAL, "workgroup": LDS, "constant": CONSTANT, "private": PRIVATE}
BUFFER_SPACES = {"fat_raw_buffer": FAT_RAW_BUFFER, "buffer_rsrc": 8, "fat_structured_buffer": 9}

ADDRESS_SPACE = Enum("AMDGPU-specific address spaces", " ".join(BUFFER_SPACES)).attribute_kind(
    amdgpu, "address_space", "`<` $value `>`"
)


def space_number(space: Attribute | None) -> int | None:
    """LLVM's number for a memref's memory space; None for one that AMD's chips do not have."""
    if space is None:
        return FLAT
    if isinstance(space, IntegerAttr):
        return space.value
    for kind, numbers in ((GPU_SPACE, GPU_SPACES), (ADDRESS_SPACE, BUFFER_SPACES)):
        if kind.accepts(space):
            return numbers[kind.decode(space)]
    return None


def require_space(op: Signature, operand: str, message: str, *allowed: int) -> None:
    type: MemRefType = op.type_of(operand)
    if space_number(type.space) not in allowed:
        names = [name for name, number in GPU_SPACES.items() if number in allowed]
        raise Invalid(message, f"give the memref the space #gpu.address_space<{names[0]}>")


def require_indices(op: Signature, operand: str, indices: str, noun: str) -> None:
    rank, count = op.type_of(operand).rank, op.count(indices)
    if count != rank:
        raise Invalid(f"expected {rank} {noun} indices, got {count}")
