"""The machines that `barrierc compile` knows, and the passes that lead to each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from barrierc.hardware import vendors
from barrierc.hardware.chip import AMD_CHIPS, NVIDIA_CHIPS
from barrierc.hardware.vendors import AMD, HOST, NVIDIA, vendor_of
from barrierc.hints import NamedTuple
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.queries import ops_named, signatures_in
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify
from barrierc.passes.manager import Pipeline
from barrierc.passes.options import settings
from barrierc.rewrite.conversion.declined import Declined, not_legalized

SPIRV = "spirv"
LOWERED = ("llvm", "nvvm", "rocdl")  # the dialects in which every pipeline ends
LOWERED_BY_ONE_PASS = ("nvgpu",)  # a later pass would only stumble over the types of what is left
SMALL_FLOATS = "arith-on-small-floats"  # what a stage may be needed by, beside ops and dialects
TRANSFERS = "vector.transfer_read vector.transfer_write"


class Stage:
    """A pass, as a flag in which `{chip}` stands for the chip, and `{release}` for an option.

    It runs if the input has one of the ops or dialects that `needed_by` names, or if that is empty.
    """

    def __init__(self, flag: str, needed_by: str = "") -> None:
        self.flag = flag
        self.needed_by = set(needed_by.split())


VECTORS = (
    Stage("lower-vector-multi-reduction", "vector.multi_reduction"),
    Stage("lower-vector-mask", "vector.mask"),
    # Unrolled, because a stack buffer is slow on a GPU, and is never freed inside a loop.
    Stage("convert-vector-to-scf=full-unroll", TRANSFERS),
)
STRUCTURE = (
    *VECTORS,
    Stage("expand-strided-metadata", "memref"),
    Stage("lower-affine", f"affine memref {TRANSFERS}"),
    Stage("convert-vector-to-llvm", f"vector nvgpu {SMALL_FLOATS}"),
    Stage("convert-scf-to-cf", "scf affine vector nvgpu memref.copy"),
)
# For casts that the chip lacks. NVIDIA's `cvt` cannot narrow as `arith` does, since it saturates.
SMALL_CASTS = Stage("arith-expand=include-f8 include-f4e2m1", SMALL_FLOATS)
ENTRY_POINTS = Stage("spirv-lower-abi-attrs=standalone")

STAGES = {
    HOST: [
        *STRUCTURE,
        SMALL_CASTS,
        Stage("gpu-to-llvm=standalone", "gpu"),
        Stage("convert-to-llvm"),
        Stage("reconcile-unrealized-casts"),
        Stage(f"prepare-for-llc=triple={HOST.triple}"),
    ],
    NVIDIA: [
        Stage("gpu-make-freestanding", "memref llvm"),
        Stage("convert-nvgpu-to-nvvm", "nvgpu"),
        *STRUCTURE,
        SMALL_CASTS,
        Stage("convert-gpu-to-nvvm=standalone"),
        Stage("convert-nvvm-to-llvm", "nvvm nvgpu"),
        Stage("reconcile-unrealized-casts"),
        Stage("prepare-for-llc"),
    ],
    AMD: [
        Stage("gpu-make-freestanding", "memref llvm"),
        Stage("convert-arith-to-amdgpu=chipset={chip} standalone", SMALL_FLOATS),
        *STRUCTURE,
        SMALL_CASTS,
        Stage(
            "amdgpu-emulate-atomics=chipset={chip} check-only",
            "amdgpu.raw_buffer_atomic_fadd amdgpu.raw_buffer_atomic_fmax",
        ),
        Stage("convert-gpu-to-rocdl=chipset={chip} runtime=HIP standalone"),
        Stage("reconcile-unrealized-casts"),
        Stage("prepare-for-llc{release}"),
    ],
    vendors.SPIRV: [
        Stage("inline", "func.call"),
        Stage("symbol-dce", "func.func memref.global"),
        Stage("scf-forall-to-for", "scf.forall"),
        *VECTORS,
        Stage("fold-memref-alias-ops", "memref"),
        Stage("lower-affine", "affine memref vector"),
        Stage("canonicalize"),
        Stage("prepare-for-spirv"),
        Stage("fold-memref-alias-ops", "memref.copy"),
        Stage("lower-affine", "memref.copy"),
        Stage("canonicalize"),
        Stage("convert-gpu-to-spirv=standalone"),
        ENTRY_POINTS,
        Stage("canonicalize"),
        Stage("cse"),
    ],
}
TARGETS = (*NVIDIA_CHIPS, *AMD_CHIPS, "host", SPIRV)


class Goal(NamedTuple):
    """What to compile for. `ptx` is 0 for the module's own version, or else the least.

    For host code with kernels, `device` is their chip, and `embedding` has more options of its
    pipeline.
    """

    chip: str
    module: str = ""
    features: str = ""
    ptx: int = 0
    for_llvm22: bool = False
    device: str = ""
    embedding: Mapping[str, object] = {}


def _describe(op: Signature) -> list[str]:
    elements = map(element_of, (*op.operand_types, *op.result_types))
    is_small = any(isinstance(each, FloatType) and each.width <= 8 for each in elements)
    dialect = op.definition.dialect
    casts = dialect == "arith" or op.name == "vector.contract"
    return [op.name, dialect, *[SMALL_FLOATS] * (is_small and casts)]


def pipeline(root: Operation, goal: Goal) -> list[str]:
    """The passes that take `root` to the llvm or spirv dialect, as flags without their dashes."""
    if goal.chip == SPIRV and (modules := ops_named(root, "spirv.module")):
        functions = [op for module in modules for op in module.regions[0].ops()]
        return [ENTRY_POINTS.flag] * any(op.attribute("spirv.entry_point_abi") for op in functions)
    if goal.device:
        return [_program_flag(goal), STAGES[HOST][-1].flag]
    flags, vendor = [], vendor_of(goal.chip)
    names = {name for each in signatures_in(root) for name in _describe(each)}
    if vendor is not HOST:
        flags += ["canonicalize"] * (goal.chip == SPIRV and "gpu.launch" in names)  # for its size
        flags += ["gpu-kernel-outlining=sink-constants"] * ("gpu.launch" in names)
        choices = {name: getattr(goal, name) for name in ("chip", "module", "features", "ptx")}
        options = [f"{name}={value}" for name, value in choices.items() if value]
        flags.append(f"gpu-select-module={' '.join(options)}")
    needed = [stage for stage in STAGES[vendor] if not stage.needed_by or stage.needed_by & names]
    release = "=llvm22" * goal.for_llvm22
    return flags + [stage.flag.format(chip=goal.chip, release=release) for stage in needed]


def _program_flag(goal: Goal) -> str:
    vendor = vendor_of(goal.device)
    prefix = "cubin-" if vendor is NVIDIA else ""
    options = {f"{prefix}chip": goal.device, f"{prefix}features": goal.features, **goal.embedding}
    return f"gpu-lower-to-{vendor.dialect}-pipeline={settings(options)}"


def lower(root: Operation, flags: Sequence[str]) -> None:
    """Run a `pipeline`, and refuse the first op that it declined to lower."""
    with Declined() as reasons:
        for flag in flags:
            name, _, options = flag.partition("=")
            step = Pipeline()
            step.add_flag(name, options)
            step.run(root, verify_each=False)
            _refuse_declined(root, reasons, lambda dialect: dialect in LOWERED_BY_ONE_PASS)
    _refuse_declined(root, reasons, lambda dialect: dialect not in LOWERED)
    verify(root)


def _refuse_declined(
    root: Operation, reasons: Mapping[Operation, str], is_final: Callable[[str], bool]
) -> None:
    if refused := {op for op in reasons if is_final(op.definition.dialect)}:
        for op in root.walk():
            if op in refused:
                raise not_legalized(op, reasons[op])
