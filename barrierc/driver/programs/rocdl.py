"""gpu-lower-to-rocdl-pipeline: from a whole program to host code that embeds its kernels."""

from barrierc.driver import programs
from barrierc.driver.programs import program_pipeline
from barrierc.hardware.vendors import AMD
from barrierc.passes.options import Option, Options, PipelineError

OPTIONS = (
    *programs.OPTIONS,
    Option("triple", AMD.triple, "The target triple"),
    Option("chip", "", "The chip, such as gfx942; it must be given"),
    Option("features", "", "LLVM's target features"),
    Option("abi", "600", "The version of the code object"),
    Option("wave64", True, "If false, run 32 lanes to a wave"),
    Option("binary-format", "fatbin", "What to embed: llvm, isa, bin or fatbin"),
    Option("rocdl-cmd-options", "", "Passed on to gpu-module-to-binary"),
)


def pipeline_text(options: Options) -> str:
    if not options["chip"]:
        raise PipelineError("gpu-lower-to-rocdl-pipeline needs a chip", "give it chip=gfx942, say")
    target = {name: options[name] for name in ("triple", "chip", "features", "abi", "wave64")}
    serialization = {"format": options["binary-format"], "opts": options["rocdl-cmd-options"]}
    return program_pipeline(AMD, target, serialization, options)
