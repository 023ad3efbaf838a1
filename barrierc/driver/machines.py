"""The machines that `barrierc compile` knows, and the passes that lead to each."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from barrierc.dialects.nvvm.availability import ptx_version
from barrierc.hardware import vendors
from barrierc.hardware.chip import AMD_CHIPS, NVIDIA_CHIPS
from barrierc.ir.queries import signatures_in
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify
from barrierc.passes.manager import Pipeline
from barrierc.rewrite.conversion.declined import Declined, not_legalized

SPIRV = "spirv"
LOWERED = ("llvm", "nvvm", "rocdl")  # the dialects in which every pipeline ends
LOWERED_BY_ONE_PASS = ("nvgpu",)  # a later pass would only stumble over the types of what is left


class Stage:
    """A pass, as a flag in which `{chip}` stands for the chip.

    It runs if the input has one of the ops or dialects that `needed_by` names, or if that is empty.
    """

    def __init__(self, flag: str, needed_by: str = "") -> None:
        self.flag = flag
        self.needed_by = set(needed_by.split())


STRUCTURE = (
    Stage("expand-strided-metadata", "memref"),
    Stage("lower-affine", "affine memref"),
    Stage("convert-vector-to-llvm", "vector nvgpu"),
    Stage("convert-scf-to-cf", "scf affine vector nvgpu"),
)


class Family:
    """Chips that share a pipeline. `library` is where the functions named `prefix...` live."""

    def __init__(
        self, chips: Sequence[str], stages: Sequence[Stage], prefix: str = "", library: str = ""
    ) -> None:
        self.chips = chips
        self.stages = stages
        self.prefix = prefix
        self.library = library


HOST = Family(
    ["host"],
    [
        *STRUCTURE,
        Stage("convert-to-llvm"),
        Stage("reconcile-unrealized-casts"),
        Stage(f"prepare-for-llc=triple={vendors.HOST.triple}"),
    ],
)
NVIDIA = Family(
    NVIDIA_CHIPS,
    [
        Stage("convert-nvgpu-to-nvvm", "nvgpu"),
        *STRUCTURE,
        Stage("convert-gpu-to-nvvm=standalone"),
        Stage("convert-nvvm-to-llvm", "nvvm nvgpu"),
        Stage("reconcile-unrealized-casts"),
        Stage("prepare-for-llc"),
    ],
    prefix="__nv_",
    library="libdevice.10.bc, from the CUDA toolkit",
)
AMD = Family(
    AMD_CHIPS,
    [
        *STRUCTURE,
        Stage("convert-gpu-to-rocdl=chipset={chip} runtime=HIP standalone"),
        Stage("reconcile-unrealized-casts"),
        Stage("prepare-for-llc"),
    ],
    prefix="__oc",
    library="ocml.bc and ockl.bc, from ROCm's device libraries",
)
FAMILIES = {chip: family for family in (NVIDIA, AMD, HOST) for chip in family.chips}
TARGETS = (*FAMILIES, SPIRV)


def pipeline(root: Operation, chip: str, module: str = "") -> list[str]:
    """The passes that take `root` to the llvm dialect, as flags without their dashes."""
    if chip == SPIRV:
        return []
    stages = FAMILIES[chip].stages
    flags = []
    present = {each.definition for each in signatures_in(root)}
    names = {name for each in present for name in (each.name, each.dialect)}
    if FAMILIES[chip] is not HOST:
        flags += ["gpu-kernel-outlining=sink-constants"] * ("gpu.launch" in names)
        flags.append(f"gpu-select-module=chip={chip}" + (f" module={module}" if module else ""))
    needed = [stage for stage in stages if not stage.needed_by or stage.needed_by & names]
    return flags + [stage.flag.format(chip=chip) for stage in needed]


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


def llc_flags(root: Operation, chip: str) -> list[str]:
    """For a module that has been through its pipeline."""
    if FAMILIES[chip] is HOST:
        return ["-relocation-model=pic"]
    stated = root.regions[0].ops()[0].get("targets")[0].features
    features = [stated] if stated else []
    if FAMILIES[chip] is NVIDIA:  # of several versions, llc takes the highest
        features.append(f"+ptx{ptx_version(root, chip)}")
    return [f"-mcpu={chip}", *([f"-mattr={','.join(features)}"] if features else [])]
