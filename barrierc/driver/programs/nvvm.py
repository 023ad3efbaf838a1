"""gpu-lower-to-nvvm-pipeline: from a whole program to host code that embeds its kernels."""

from barrierc.dialects.nvvm.target import TargetAttr
from barrierc.driver import programs
from barrierc.driver.programs import program_pipeline
from barrierc.hardware.vendors import NVIDIA
from barrierc.passes.options import Option, Options

OPTIONS = (
    *programs.OPTIONS,
    Option("cubin-triple", NVIDIA.triple, "The target triple"),
    Option("cubin-chip", TargetAttr.of().chip, "The chip"),
    Option("cubin-features", "", "LLVM's target features"),
    Option("cubin-format", "fatbin", "What to embed: llvm, isa, bin or fatbin"),
    Option("ptxas-cmd-options", "", "Arguments for ptxas"),
    Option("allow-pattern-rollback", True, "Accepted for compatibility"),
)


def pipeline_text(options: Options) -> str:
    target = {name: options[f"cubin-{name}"] for name in ("triple", "chip", "features")}
    target["ptxas-cmd-options"] = options["ptxas-cmd-options"]
    return program_pipeline(NVIDIA, target, {"format": options["cubin-format"]}, options)
