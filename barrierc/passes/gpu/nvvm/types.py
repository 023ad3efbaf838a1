"""The types of the core dialects, as every lowering for NVIDIA converts them."""

from __future__ import annotations

from barrierc.dialects.gpu.attributes import ADDRESS_SPACE
from barrierc.dialects.nvvm.attributes import CONSTANT, GENERIC, GLOBAL, SHARED
from barrierc.ir.terms import Attribute
from barrierc.passes.lowering.to_llvm.converter import LLVMTypes

# Upstream reaches private memory through generic pointers.
SPACES = {"global": GLOBAL, "workgroup": SHARED, "private": GENERIC, "constant": CONSTANT}


class NvidiaTypes(LLVMTypes):
    def space_number(self, space: Attribute) -> int | None:
        if ADDRESS_SPACE.accepts(space):
            return SPACES[ADDRESS_SPACE.decode(space)]
        return super().space_number(space)
