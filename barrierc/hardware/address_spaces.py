"""LLVM's address spaces, the names that dialects give them, and the memory that each reaches."""

from __future__ import annotations

from functools import cache

from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import MemRefType, element_of
from barrierc.ir.terms import Attribute, Type

# NVPTX and AMDGPU agree on these. AMD says flat and LDS, and NVIDIA says local.
GENERIC, GLOBAL, SHARED, CONSTANT, PRIVATE = 0, 1, 3, 4, 5
FLAT, LDS, LOCAL = GENERIC, SHARED, PRIVATE
TENSOR, SHARED_CLUSTER, PARAMETER = 6, 7, 101  # NVPTX
CONSTANT_32_BIT, FAT_RAW_BUFFER, BUFFER_RESOURCE, FAT_STRUCTURED_BUFFER = 6, 7, 8, 9  # AMDGPU

GPU_SPACES = {"global": GLOBAL, "workgroup": SHARED, "constant": CONSTANT, "private": PRIVATE}
NVVM_SPACES = {
    "generic": GENERIC,
    "global": GLOBAL,
    "shared": SHARED,
    "constant": CONSTANT,
    "local": LOCAL,
    "tensor": TENSOR,
    "shared_cluster": SHARED_CLUSTER,
}
BUFFER_SPACES = {
    "fat_raw_buffer": FAT_RAW_BUFFER,
    "buffer_rsrc": BUFFER_RESOURCE,
    "fat_structured_buffer": FAT_STRUCTURED_BUFFER,
}
STORAGE_CLASSES = {  # of SPIR-V; any other is global
    "Generic": GENERIC,
    "Workgroup": SHARED,
    **dict.fromkeys(("UniformConstant", "PushConstant"), CONSTANT),
    **dict.fromkeys(("Function", "Private", "Input"), PRIVATE),
}
_SPELLINGS = {
    "#gpu.address_space": GPU_SPACES,
    "#nvvm.memory_space": NVVM_SPACES,
    "#amdgpu.address_space": BUFFER_SPACES,
    "#spirv.storage_class": STORAGE_CLASSES,
}
_DIALECTS = ("gpu", "nvvm", "amdgpu", "spirv", "llvm")


class Memory:
    """What an address reaches. Unlike a number, this means the same with every vendor."""

    GENERIC = "generic"
    GLOBAL = "global"
    SHARED = "workgroup"
    CONSTANT = "constant"
    PRIVATE = "private"
    CLUSTER_SHARED = "cluster"
    TENSOR = "tensor"
    PARAMETER = "parameter"
    BUFFER = "buffer"  # global memory, through a resource that checks the bounds


MEMORIES = {
    GENERIC: Memory.GENERIC,
    SHARED: Memory.SHARED,
    CONSTANT: Memory.CONSTANT,
    PRIVATE: Memory.PRIVATE,
}
NVPTX_MEMORIES = MEMORIES | {
    TENSOR: Memory.TENSOR,
    SHARED_CLUSTER: Memory.CLUSTER_SHARED,
    PARAMETER: Memory.PARAMETER,
}
AMDGPU_MEMORIES = MEMORIES | {
    CONSTANT_32_BIT: Memory.CONSTANT,
    **dict.fromkeys(BUFFER_SPACES.values(), Memory.BUFFER),
}


@cache
def space_number(space: Attribute | None, dialects: tuple[str, ...] = _DIALECTS) -> int | None:
    """The number of a memref's memory space; None if it is no name from one of `dialects`."""
    if space is None:
        return GENERIC
    if isinstance(space, IntegerAttr):
        return space.value
    name, _, case = str(space).removesuffix(">").partition("<")
    if name[1:].partition(".")[0] not in dialects:
        return None
    if name in _SPELLINGS:
        return _SPELLINGS[name].get(case, GLOBAL)
    return getattr(space, "address_space", None)


def address_space_of(type: Type) -> int | None:
    """That of a memref, a pointer or a vector of pointers; None for any other type.

    A memory space that no dialect here defines counts as global.
    """
    if isinstance(type, MemRefType):
        number = space_number(type.space)
        return GLOBAL if number is None else number
    return getattr(element_of(type), "address_space", None)
