"""What all of a vendor's chips have in common."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping

from barrierc.hardware import address_spaces as spaces

# How LLVM's back ends lay out memory, by the first word of a triple.
DATA_LAYOUTS = {
    "amdgcn": "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-"
    "p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-"
    "v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9",
    "nvptx64": "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64",
    "x86_64": "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
    "aarch64": "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-"
    "S128-Fn32",
}
SHORT_POINTER_LAYOUT = (  # of nvptx64, with llc's `--nvptx-short-ptr`
    "e-p3:32:32-p4:32:32-p5:32:32-p6:32:32-p7:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
)
NATURAL_LAYOUT = "e-i64:64-i128:128"  # for a triple that is not listed


class Vendor:
    """`prefixes` start the names of its chips and its triples. `dialects` has the lowest first.

    `size_attributes` gives that dialect's names for a kernel's known sizes.
    """

    def __init__(
        self,
        name: str,
        prefixes: tuple[str, ...] = (),
        dialects: tuple[str, ...] = (),
        triple: str = "",
        warp_noun: str = "warp",
        memories: Mapping[int, str] = spaces.MEMORIES,
        stack_space: int = spaces.GENERIC,
        size_attributes: Mapping[str, str] = {},
        dynamic_memory_alignment: int | None = None,
        largest_block: tuple[int, ...] = (),
        largest_grid: tuple[int, ...] = (),
    ) -> None:
        self.name = name
        self.prefixes = prefixes
        self.dialects = dialects
        self.dialect = dialects[0] if dialects else "gpu"
        self.kernel_attribute = f"{self.dialect}.kernel"
        self.triple = triple
        self.warp_noun = warp_noun
        self.memories = memories
        self.stack_space = stack_space
        self.size_attributes = size_attributes
        self.dynamic_memory_alignment = dynamic_memory_alignment
        self.largest_block = largest_block
        self.largest_grid = largest_grid


NVIDIA = Vendor(
    "NVIDIA",
    prefixes=("sm_", "nvptx"),
    dialects=("nvvm", "nvgpu"),
    triple="nvptx64-nvidia-cuda",
    memories=spaces.NVPTX_MEMORIES,
    size_attributes={"known_block_size": "nvvm.maxntid", "known_cluster_size": "nvvm.cluster_dim"},
    dynamic_memory_alignment=16,
    largest_block=(1024, 1024, 64),
    largest_grid=(2**31 - 1, 65535, 65535),
)
AMD = Vendor(
    "AMD",
    prefixes=("gfx", "amdgcn", "amdgpu"),
    dialects=("rocdl", "amdgpu"),
    triple="amdgcn-amd-amdhsa",
    warp_noun="wave",
    memories=spaces.AMDGPU_MEMORIES,
    stack_space=spaces.PRIVATE,
    size_attributes={"known_block_size": "rocdl.reqd_work_group_size"},
)
SPIRV = Vendor("SPIR-V", prefixes=("spir",), dialects=("spirv",), warp_noun="subgroup")
HOST = Vendor(  # without a triple, the choice is llc's
    "host",
    prefixes=("host",),
    triple=f"{os.uname().machine}-unknown-linux-gnu" if sys.platform == "linux" else "",
)
UNKNOWN = Vendor("")
VENDORS = (NVIDIA, AMD, SPIRV, HOST)


def vendor_of(name: str) -> Vendor:
    """`name` is that of a chip or a dialect, or a triple."""
    matches = [each for each in VENDORS if name.startswith(each.prefixes) or name in each.dialects]
    return matches[0] if matches else UNKNOWN
