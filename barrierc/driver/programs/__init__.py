"""Whole programs: the passes that compile kernels, and embed them in their host code.

Kernels go the way that `compile` takes them, and host code that of upstream's pipelines.
"""

from __future__ import annotations

from barrierc.driver.machines import STAGES, STRUCTURE
from barrierc.hardware.vendors import Vendor
from barrierc.passes.options import Option, Options, settings

TOOL_OPTIONS = (
    Option("l", (), "Bitcode to link"),
    Option("llc", "", "The llc to run, in place of the one that is found"),
    Option("ptxas", "", "The ptxas to run, in place of the one that is found"),
)
OPTIONS = (
    Option("index-bitwidth", 64, "Bits of `index` in kernels"),
    Option("opt-level", 2, "How far LLVM optimizes the kernels"),
    Option("kernel-bare-ptr-calling-convention", False, "Pass memrefs to kernels as pointers"),
    Option("host-bare-ptr-calling-convention", False, "Passed on to gpu-to-llvm"),
    *TOOL_OPTIONS,
)

ON_HOST_TOO = (
    "convert-nvgpu-to-nvvm",
    *[stage.flag for stage in STRUCTURE],
)  # it makes tensor maps
TIDY = ("canonicalize", "cse")


def program_pipeline(
    vendor: Vendor, target: Options, serialization: Options, options: Options
) -> str:
    """`target` has the options of the pass that attaches it, and `serialization` the binary's."""
    bare = options["kernel-bare-ptr-calling-convention"]
    kernels = {"index-bitwidth": options["index-bitwidth"], "use-bare-ptr-memref-call-conv": bare}
    host = {
        "use-bare-pointers-for-host": options["host-bare-ptr-calling-convention"],
        "use-bare-pointers-for-kernels": bare,
        "standalone": True,
    }
    tools = {option.name: options[option.name] for option in TOOL_OPTIONS}
    passes = [
        "gpu-kernel-outlining",
        f"{vendor.dialect}-attach-target{{{settings(target | {'O': options['opt-level']})}}}",
        *_device_passes(vendor, target["chip"], settings(kernels)),
        "convert-func-to-llvm",
        "convert-arith-to-llvm",
        "convert-index-to-llvm",
        *TIDY,
        f"gpu-to-llvm{{{settings(host)}}}",
        f"gpu-module-to-binary{{{settings(serialization | tools)}}}",
        *TIDY,
        "reconcile-unrealized-casts",
    ]
    return ",".join(passes)


def _device_passes(vendor: Vendor, chip: str, convention: str) -> list[str]:
    passes: list[str] = []
    for stage in STAGES[vendor][:-1]:  # gpu-module-to-binary prepares for llc, target by target
        name, _, text = stage.flag.format(chip=chip).partition("=")
        if name == f"convert-gpu-to-{vendor.dialect}":
            text += f" {convention}"
        element = f"{name}{{{text}}}"
        passes.append(element if stage.flag in ON_HOST_TOO else f"gpu.module({element})")
    return passes
