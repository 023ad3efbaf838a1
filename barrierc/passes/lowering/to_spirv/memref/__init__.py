"""Lowers memrefs that have a storage class to pointers, and their accesses.

%x = memref.load %m[%i]    =>    %p = spirv.AccessChain %m[%zero, %i]
                                 %x = spirv.Load "StorageBuffer" %p
"""

from __future__ import annotations

from collections.abc import Mapping

from barrierc.hints import Any
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_spirv.converter import BOOL_BITS, USE_64BIT_INDEX, lower
from barrierc.passes.lowering.to_spirv.memref import access, buffers

OPTIONS = (BOOL_BITS, USE_64BIT_INDEX)
PATTERNS = access.PATTERNS + buffers.PATTERNS


def run(op: Operation, options: Mapping[str, Any]) -> None:
    lower(op, PATTERNS, options)
