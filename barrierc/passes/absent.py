"""The passes that upstream has and barrierc leaves out, so as not to take them for misspellings."""

from __future__ import annotations

from barrierc.ir.dialect import ABSENT_DIALECTS

# A pass belongs to a dialect that one of its words names, by the dialect's name or one of these.
_WORDS_FOR_DIALECTS = {
    "bufferization": "buffer buffers bufferize",
    "sparse_tensor": "sparse sparsification sparsifier",
    "tensor": "tensors",
    "acc": "openacc",
    "omp": "openmp",
    "arm_neon": "neon",
    "arm_sme": "sme",
    "arm_sve": "sve",
    "ml_program": "mlprogram",
    "shard": "sharding",
}

# Those that work on dialects that barrierc has, by the start of their names.
_OTHERS = {
    "affine-": """data-copy-generate expand-index-ops-as-affine fold-memref-alias-ops
        loop-coalescing loop-fusion loop-invariant-code-motion loop-normalize loop-tile loop-unroll
        loop-unroll-jam parallelize pipeline-data-transfer raise-from-memref scalrep
        simplify-min-max simplify-structures simplify-with-bounds super-vectorize""",
    "amdgpu-": "fold-memrefs-ops",
    "arith-": "emulate-wide-int int-range-narrowing unsigned-when-equivalent",
    "convert-": """affine-for-to-gpu arith-to-apfloat gpu-to-llvm-spv math-to-apfloat math-to-funcs
        spirv-to-llvm""",
    "llvm-": "add-comdats target-to-data-layout target-to-target-features use-default-visibility",
    "math-": "extend-to-supported-types sincos-fusion uplift-to-fma",
    "memref-": "elide-reinterpret-cast emulate-wide-int",
    "scf-for-": """loop-canonicalization loop-peeling loop-range-folding loop-specialization
        to-while""",
    "scf-parallel-": "for-to-nested-fors loop-fusion loop-specialization loop-tiling",
    "spirv-": """canonicalize-gl promote-to-replicated-constants rewrite-inserts
        unify-aliased-resource webgpu-prepare""",
    "": """bubble-down-memory-space-casts composite-fixed-point-pass control-flow-sink
        decorate-spirv-composite-type-layout duplicate-function-elimination enable-arm-streaming
        expand-realloc flatten-memref form-expressions generate-runtime-verification lift-cf-to-scf
        loop-invariant-subset-hoisting lower-host-to-llvm
        lower-vector-to-from-elements-to-shuffle-tree normalize-memrefs
        offload-livein-value-canonicalization optimize-allocation-liveness print-ir
        reify-result-shapes remove-dead-values resolve-ranked-shaped-type-result-dims
        resolve-shaped-type-result-dims simplify-depthwise-conv snapshot-op-locations
        static-memory-planner-analysis symbol-privatize topological-sort view-op-graph""",
}


def why_absent(name: str) -> str:
    """A help line for a name that is in no row of the pass table; empty if it is not upstream's."""
    words = name.split("-")
    if words[0] == "test" or words[-1] == "test":
        return "barrierc leaves out upstream's test passes"
    if any(name == start + end for start, ends in _OTHERS.items() for end in ends.split()):
        return f"'{name}' is an upstream pass that barrierc leaves out"
    dialects = {word: each for each, names in _WORDS_FOR_DIALECTS.items() for word in names.split()}
    for word in words:
        if (dialect := dialects.get(word, word)) in ABSENT_DIALECTS:
            return f"barrierc leaves out upstream's {dialect} dialect, and its passes"
    return ""
