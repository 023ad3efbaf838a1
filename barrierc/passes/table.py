"""Every pass, as a row. Flags, help, pipelines and advice all come from here.

A pass's module loads when the pass is used. It has `run(op, options)`, which returns False if there
is no need to verify the op again, and, if it takes options, `OPTIONS`. A pipeline has
`pipeline_text(options)` in place of `run`, which lists its passes.
A pass that only has something to say has `describe(op, options)`, which gives that text.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from barrierc.passes.options import Option

MODULE = "builtin.module"
FUNCTION = "func.func"


class Pass:
    """`anchor` names the only op that the pass runs on; `lowers`, the dialects that it removes.

    A `vendor_specific` pass adds one vendor's ops or targets, which the manager then compares.
    One that runs LLVM's tools lies in the `package` "driver".
    """

    def __init__(
        self,
        name: str,
        module: str,
        summary: str,
        anchor: str = "",
        lowers: str = "",
        vendor_specific: bool = False,
        package: str = "passes",
    ) -> None:
        self.name = name
        self.module = f"{package}.{module}"
        self.summary = summary
        self.anchor = anchor
        self.lowers = tuple(lowers.split())
        self.vendor_specific = vendor_specific

    def load(self) -> ModuleType:
        return import_module(f"barrierc.{self.module}")

    def options(self) -> Sequence[Option]:
        declared: Sequence[Option] = getattr(self.load(), "OPTIONS", ())
        return declared


def _to_llvm(dialect: str, anchor: str = "") -> Pass:
    summary = f"Lower the {dialect} dialect to llvm"
    return Pass(
        f"convert-{dialect}-to-llvm", f"lowering.to_llvm.{dialect}", summary, anchor, dialect
    )


def _to_spirv(dialect: str) -> Pass:
    summary = f"Lower the {dialect} dialect to spirv"
    return Pass(f"convert-{dialect}-to-spirv", f"lowering.to_spirv.{dialect}", summary)


_ROWS = (
    Pass("canonicalize", "transforms.canonicalize", "Fold constants and simplify"),
    Pass("cse", "transforms.cse", "Merge identical ops that have no effects"),
    Pass("symbol-dce", "transforms.symbol_dce", "Delete private symbols that nothing refers to"),
    Pass(
        "loop-invariant-code-motion",
        "transforms.licm",
        "Move ops out of loops that do not affect them",
    ),
    Pass("strip-debuginfo", "transforms.strip_debuginfo", "Forget all locations"),
    Pass("print-op-stats", "transforms.op_stats", "Count the ops of each name, on standard error"),
    Pass(
        "reconcile-unrealized-casts", "transforms.reconcile_casts", "Delete casts that cancel out"
    ),
    Pass("inline", "inlining.inliner", "Replace calls by the bodies of the functions called"),
    Pass("sccp", "propagation.sccp", "Propagate constants through branches, regions and calls"),
    Pass("int-range-optimizations", "propagation.int_ranges", "Simplify by the ranges of integers"),
    Pass(
        "fold-memref-alias-ops", "memory.fold_aliases", "Access the memrefs behind views directly"
    ),
    Pass("mem2reg", "memory.mem2reg", "Turn stack variables into values"),
    Pass("sroa", "memory.sroa", "Split aggregates on the stack into their members"),
    Pass("arith-expand", "expansion.arith", "Spell rounding divisions and the like in plain arith"),
    Pass(
        "arith-emulate-unsupported-floats",
        "expansion.unsupported_floats",
        "Compute some float types in a wider one",
    ),
    Pass("math-expand-ops", "expansion.math", "Replace math ops by formulas in commoner ones"),
    Pass(
        "convert-math-to-libm",
        "expansion.libm",
        "Turn math ops into calls of C's math library",
        MODULE,
    ),
    Pass("memref-expand", "expansion.memref", "Turn reshapes into reinterpreting casts"),
    Pass("affine-expand-index-ops", "expansion.affine_indices", "Spell linear indices in arith"),
    Pass("scf-forall-to-for", "expansion.forall_to_for", "Turn scf.forall into nests of scf.for"),
    Pass(
        "scf-forall-to-parallel",
        "expansion.forall_to_parallel",
        "Turn scf.forall into scf.parallel",
    ),
    Pass(
        "convert-vector-to-gpu",
        "vector.to_gpu",
        "Turn contractions, with their transfers, into a subgroup's matrix ops",
    ),
    Pass(
        "convert-vector-to-scf",
        "vector.to_scf",
        "Turn transfers of several dimensions, and prints of vectors, into loops",
    ),
    Pass(
        "lower-affine",
        "lowering.lower_affine",
        "Lower affine to scf, memref and arith",
        lowers="affine",
    ),
    Pass(
        "convert-scf-to-cf",
        "lowering.scf_to_cf",
        "Turn loops and ifs into branches",
        lowers="scf",
    ),
    Pass(
        "expand-strided-metadata",
        "transforms.expand_strided_metadata",
        "Turn views of memrefs into arithmetic on offsets, sizes and strides",
    ),
    Pass("lower-vector-mask", "vector.masks", "Move vector.mask into the accesses that it masks"),
    Pass(
        "lower-vector-multi-reduction",
        "vector.multi_reductions",
        "Turn reductions along several dimensions into ops on rows",
    ),
    _to_llvm("arith"),
    _to_llvm("cf", MODULE),
    _to_llvm("func", MODULE),
    _to_llvm("index"),
    _to_llvm("math"),
    _to_llvm("ub"),
    _to_llvm("vector"),
    *map(_to_spirv, ("arith", "cf", "index", "math", "scf", "ub", "vector")),
    Pass(
        "finalize-memref-to-llvm",
        "lowering.to_llvm.memref",
        "Lower the memref dialect to llvm",
        MODULE,
        lowers="memref",
    ),
    Pass(
        "convert-nvvm-to-llvm",
        "lowering.to_llvm.nvvm",
        "Lower nvvm ops without intrinsics to inline PTX",
    ),
    Pass(
        "convert-to-llvm",
        "lowering.to_llvm.everything",
        "Lower to llvm all the dialects that go there directly",
        lowers="arith cf func index math memref ub vector",
    ),
    Pass(
        "convert-arith-to-amdgpu",
        "lowering.arith_to_amdgpu",
        "Turn casts of small floats into amdgpu ops",
    ),
    Pass(
        "amdgpu-emulate-atomics",
        "chips.emulate_atomics",
        "Turn the buffer atomics that a chip lacks into loops",
    ),
    Pass(
        "amdgpu-resolve-strided-metadata",
        "chips.fat_metadata",
        "Read a fat buffer's sizes and strides from its source",
    ),
    Pass(
        "amdgpu-maskedload-to-load",
        "chips.masked_loads",
        "Drop uniform masks, and those of loads from fat buffers",
    ),
    Pass(
        "nvgpu-optimize-shared-memory",
        "chips.swizzle_shared",
        "Permute rows of shared memory, against bank conflicts",
    ),
    Pass("llvm-optimize-for-nvvm-target", "chips.half_division", "Divide f16 by a reciprocal"),
    Pass(
        "convert-amdgpu-to-rocdl",
        "lowering.amdgpu_to_rocdl",
        "Lower amdgpu to rocdl",
        lowers="amdgpu",
        vendor_specific=True,
    ),
    Pass(
        "convert-nvgpu-to-nvvm",
        "lowering.nvgpu_to_nvvm",
        "Lower nvgpu to nvvm",
        lowers="nvgpu",
        vendor_specific=True,
    ),
    Pass(
        "gpu-kernel-outlining",
        "gpu.outlining",
        "Move gpu.launch bodies into kernels",
        MODULE,
    ),
    Pass(
        "gpu-launch-sink-index-computations",
        "gpu.host.sink_indices",
        "Copy constants and sizes into the launches that use them",
    ),
    Pass("gpu-decompose-memrefs", "gpu.host.decompose_memrefs", "Address by offsets in launches"),
    Pass("gpu-async-region", "gpu.host.async_region", "Chain GPU ops by tokens", FUNCTION),
    Pass("gpu-map-parallel-loops", "gpu.host.map_loops", "Map loops to the hardware", FUNCTION),
    Pass(
        "convert-parallel-loops-to-gpu",
        "gpu.host.loops_to_launch",
        "Turn mapped parallel loops into launches",
    ),
    Pass(
        "gpu-eliminate-barriers",
        "gpu.eliminate_barriers",
        "Remove barriers that order no conflicting accesses",
        FUNCTION,
    ),
    Pass("gpu-to-llvm", "gpu.host.to_llvm", "Lower host code to llvm and runtime calls", MODULE),
    Pass(
        "gpu-module-to-binary",
        "programs.binaries",
        "Compile GPU modules for their targets",
        package="driver",
    ),
    Pass(
        "gpu-lower-to-nvvm-pipeline",
        "programs.nvvm",
        "Lower a whole program, and embed its kernels for an NVIDIA chip",
        package="driver",
    ),
    Pass(
        "gpu-lower-to-rocdl-pipeline",
        "programs.rocdl",
        "Lower a whole program, and embed its kernels for an AMD chip",
        package="driver",
    ),
    Pass("llvm-request-c-wrappers", "llvm.c_wrappers", "Ask for C interfaces", FUNCTION),
    Pass(
        "llvm-legalize-for-export",
        "llvm.legalize_for_export",
        "Rewrite branches and debug expressions that LLVM IR cannot state",
    ),
    Pass("set-llvm-module-datalayout", "llvm.data_layout", "State LLVM's data layout", MODULE),
    Pass(
        "ensure-debug-info-scope-on-llvm-func",
        "llvm.debug_scopes",
        "Give functions a debug scope, for line tables",
        MODULE,
    ),
    Pass(
        "convert-gpu-to-nvvm",
        "gpu.nvvm.lowering",
        "Lower kernels to nvvm",
        "gpu.module",
        "gpu",
        vendor_specific=True,
    ),
    Pass(
        "convert-gpu-to-rocdl",
        "gpu.rocdl.lowering",
        "Lower kernels to rocdl",
        "gpu.module",
        "gpu",
        vendor_specific=True,
    ),
    Pass(
        "convert-math-to-nvvm",
        "gpu.nvvm.math",
        "Turn math ops into libdevice calls",
        MODULE,
    ),
    Pass(
        "convert-math-to-rocdl",
        "gpu.rocdl.math",
        "Turn math ops into OCML calls",
        MODULE,
        vendor_specific=True,
    ),
    Pass(
        "nvvm-attach-target",
        "gpu.nvvm.attach",
        "Give GPU modules an NVIDIA target",
        vendor_specific=True,
    ),
    Pass(
        "rocdl-attach-target",
        "gpu.rocdl.attach",
        "Give GPU modules an AMD target",
        vendor_specific=True,
    ),
    Pass(
        "gpu-select-module",
        "gpu.codegen.select_module",
        "Keep one GPU module, for one chip",
        MODULE,
    ),
    Pass(
        "gpu-make-freestanding",
        "gpu.codegen.freestanding",
        "Rewrite what would call the host's runtime",
        "gpu.module",
    ),
    Pass(
        "prepare-for-llc",
        "gpu.codegen.prepare_for_llc",
        "State the chip, layout and alignments, and check its limits",
        MODULE,
    ),
    Pass(
        "rocdl-hoist-lds-dma", "transforms.hoist_lds_dma", "Start LDS DMA ops as early as is safe"
    ),
    _to_spirv("func"),
    _to_spirv("memref"),
    Pass("convert-gpu-to-spirv", "gpu.spirv.lowering", "Lower kernels to spirv", MODULE),
    Pass(
        "map-memref-spirv-storage-class",
        "gpu.spirv.storage_classes",
        "Turn the memory spaces of memrefs into storage classes",
    ),
    Pass(
        "prepare-for-spirv",
        "gpu.spirv.prepare",
        "Rewrite what other targets take but SPIR-V does not",
        "gpu.module",
    ),
    Pass("spirv-attach-target", "gpu.spirv.attach", "Give GPU modules a SPIR-V target"),
    Pass(
        "spirv-lower-abi-attrs",
        "gpu.spirv.abi",
        "Make entry points, and bind their arguments",
        "spirv.module",
    ),
    Pass(
        "spirv-update-vce",
        "transforms.spirv_update_vce",
        "Deduce a module's version, capabilities and extensions",
        "spirv.module",
    ),
)

PASSES: dict[str, Pass] = {row.name: row for row in _ROWS}

# Names that tutorials still use, and what does their work today.
FORMER_NAMES = {
    "convert-memref-to-llvm": "finalize-memref-to-llvm",
    "convert-scf-to-std": "convert-scf-to-cf",
    "convert-std-to-llvm": "convert-to-llvm",
    "convert-affine-to-std": "lower-affine",
}


def passes_that_lower(dialect: str) -> list[str]:
    """The names of the passes that remove a dialect, the most specific first."""
    return [row.name for row in _ROWS if dialect in row.lowers]


def advice_on_pass(name: str) -> str:
    """A help line for a name that is no pass's; empty if nothing comes near."""
    from barrierc.ir.diagnostics import suggestion  # the table alone must stay cheap to import

    return upstream_advice(name) or suggestion(name, PASSES)


def upstream_advice(name: str) -> str:
    """The same, but empty unless upstream has or once had a pass of that name."""
    from barrierc.passes.absent import why_absent

    if name in FORMER_NAMES:
        return f"that pass is now called '{FORMER_NAMES[name]}'"
    return why_absent(name)
