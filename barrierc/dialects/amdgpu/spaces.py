"""AMD's memory spaces, however a memref spells them, and the checks on indexed memrefs."""

from barrierc.dialects.amdgpu import amdgpu
from barrierc.hardware.address_spaces import BUFFER_SPACES, GPU_SPACES, space_number
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.syntax.enums import Enum

ADDRESS_SPACE = Enum("AMDGPU-specific address spaces", " ".join(BUFFER_SPACES)).attribute_kind(
    amdgpu, "address_space", "`<` $value `>`"
)


def require_space(op: Signature, operand: str, message: str, *allowed: int) -> None:
    type: MemRefType = op.type_of(operand)
    if space_number(type.space, ("gpu", "amdgpu")) not in allowed:
        names = [name for name, number in GPU_SPACES.items() if number in allowed]
        raise Invalid(message, f"give the memref the space #gpu.address_space<{names[0]}>")


def require_indices(op: Signature, operand: str, indices: str, noun: str) -> None:
    rank, count = op.type_of(operand).rank, op.count(indices)
    if count != rank:
        raise Invalid(f"expected {rank} {noun} indices, got {count}")
