"""What differs between the vendors in a kernel's attributes and memory."""

from __future__ import annotations

from collections.abc import Mapping


class Vendor:
    """`size_attributes` gives the dialect's names for a kernel's known sizes."""

    def __init__(
        self,
        dialect: str,
        size_attributes: Mapping[str, str],
        stack_space: int,
        dynamic_memory_alignment: int | None,
    ) -> None:
        self.dialect = dialect
        self.kernel_attribute = f"{dialect}.kernel"
        self.size_attributes = size_attributes
        self.stack_space = stack_space
        self.dynamic_memory_alignment = dynamic_memory_alignment


NVIDIA = Vendor(
    "nvvm",
    {"known_block_size": "nvvm.maxntid", "known_cluster_size": "nvvm.cluster_dim"},
    stack_space=0,
    dynamic_memory_alignment=16,
)
AMD = Vendor(
    "rocdl",
    {"known_block_size": "rocdl.reqd_work_group_size"},
    stack_space=5,
    dynamic_memory_alignment=None,
)
VENDORS = {vendor.dialect: vendor for vendor in (NVIDIA, AMD)}
