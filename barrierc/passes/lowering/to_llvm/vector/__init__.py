"""Lowers vectors: first to simpler vector ops of one dimension, and then those to llvm.

%0 = vector.extract %v[1, 2] : f32 from vector<2x4xf32>   =>   %0 = llvm.extractvalue %v[1]
                                                               %1 = llvm.extractelement %0[%c2]
"""

from __future__ import annotations

from collections.abc import Mapping
from math import prod

from barrierc.hints import Any
from barrierc.ir.builtin.elements import written_out
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.to_llvm.converter import LLVMTypes, llvm_target
from barrierc.passes.lowering.to_llvm.vector import (
    lanes,
    masks,
    memory,
    printing,
    reductions,
    reshaping,
    transfers,
    unrolling,
    unsupported,
)
from barrierc.passes.options import Option, parse_options
from barrierc.passes.vector import contractions, outer_products, scans
from barrierc.passes.vector.masks import PATTERNS as MASKED_ACCESSES
from barrierc.rewrite.canonical.vector.masks import KNOWN_MASKS, unwrap_mask
from barrierc.rewrite.canonical.vector.shapes import TRANSPOSE_CHAINS
from barrierc.rewrite.conversion.driver import convert
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Patterns

_CPU_DIALECTS = ("arm-neon", "arm-sve", "arm-i8mm", "arm-bf16", "x86")

OPTIONS = (
    Option("reassociate-fp-reductions", False, "Let LLVM add and multiply lanes in any order"),
    Option("force-32bit-vector-indices", True, "Compute masks with 32-bit lanes"),
    Option("use-vector-alignment", False, "Align accesses as the vector, not as its element"),
    Option("enable-gep-inbounds-nuw", False, "Promise that loads and stores stay in bounds"),
    Option(
        "vector-transpose-lowering",
        "eltwise",
        "How to transpose",
        choices=("eltwise", "llvmintr", "shuffle1d", "shuffle16x16"),
    ),
    Option(
        "vector-contract-lowering",
        "dot",
        "How to multiply matrices",
        choices=tuple(contractions.STRATEGIES),
    ),
    *[Option(f"enable-{name}", False, "Accepted for compatibility") for name in _CPU_DIALECTS],
)


def _rewrites(options: Mapping[str, Any]) -> Patterns:
    return (
        KNOWN_MASKS
        + TRANSPOSE_CHAINS
        + contractions.PATTERNS.given(options["vector-contract-lowering"])
        + outer_products.PATTERNS
        + scans.PATTERNS
        + unrolling.PATTERNS
        + reshaping.PATTERNS
        + reshaping.TRANSPOSES.given(options["vector-transpose-lowering"])
        + transfers.PATTERNS
        + MASKED_ACCESSES
        + masks.PATTERNS
        + masks.COMPARISONS.given(options)
    )


def _conversions(options: Mapping[str, Any]) -> Patterns:
    tunable = masks.CONVERSIONS + memory.PATTERNS + reductions.PATTERNS
    return lanes.PATTERNS + unsupported.PATTERNS + printing.PATTERNS + tunable.given(options)


PATTERNS = _conversions(parse_options(OPTIONS, "force-32bit-vector-indices=0"))

# What gpu-to-llvm rewrites ahead of its conversion.
PLAIN_TRANSFERS = Patterns()
PLAIN_TRANSFERS.on("vector.transfer_read")(transfers.read_by_load)
PLAIN_TRANSFERS.on("vector.transfer_write")(transfers.write_by_store)
PLAIN_TRANSFERS.on("vector.mask")(unwrap_mask)


def _refuse_huge_vectors(root: Operation) -> None:
    """Most rules list the lanes of a vector, or make ops for each of its rows."""
    for signature, op in {each.signature: each for each in reversed(root.walk())}.items():
        for type in (*signature.operand_types, *signature.result_types):
            if signature.definition.dialect == "vector" and isinstance(type, VectorType):
                try:
                    written_out(type.element_count())
                    unrolled(prod(type.shape[:-1]))
                except Invalid as fault:
                    raise op.locate(fault) from None


def run(op: Operation, options: Mapping[str, Any]) -> None:
    _refuse_huge_vectors(op)
    rewrite_greedily(op, _rewrites(options))
    target = llvm_target()
    target.allow("arith", "memref")
    convert(op, _conversions(options), target, LLVMTypes())
