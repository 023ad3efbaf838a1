"""The types of the core dialects, as every lowering for NVIDIA converts them."""

from __future__ import annotations

from barrierc.dialects.gpu.attributes import ADDRESS_SPACE
from barrierc.hardware.address_spaces import GENERIC
from barrierc.ir.terms import Attribute
from barrierc.passes.lowering.to_llvm.converter import LLVMTypes


class NvidiaTypes(LLVMTypes):
    space_dialects = (*LLVMTypes.space_dialects, "gpu")

    def space_number(self, space: Attribute) -> int | None:
        """Upstream reaches private memory through generic pointers."""
        is_private = space is ADDRESS_SPACE.attribute("private")
        return GENERIC if is_private else super().space_number(space)
