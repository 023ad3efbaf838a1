"""Gives GPU modules an NVIDIA target.

gpu.module @m {...}    =>    gpu.module @m [#nvvm.target<chip = "sm_90">] {...}
"""

from barrierc.dialects.nvvm.target import TargetAttr
from barrierc.ir.builtin.attributes import array_attr, string_attr
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.passes.gpu.attach import attach, target_options
from barrierc.passes.options import Option, Options

DEFAULT = TargetAttr.of()
FLAGS = {
    "fast": "Allow fast math.",
    "ftz": "Flush denormals to zero.",
    "collect-compiler-diagnostics": "Keep what the downstream compiler says.",
}
OPTIONS = (
    *target_options(DEFAULT.triple, DEFAULT.chip),
    *[Option(name, False, summary) for name, summary in FLAGS.items()],
    Option("ptxas-cmd-options", "", "Arguments for ptxas."),
    Option("verify-target-arch", True, "Check the module's ops against the chip."),
)


def run(root: Operation, options: Options) -> None:
    flags: dict[str, Attribute | bool] = {name: options[name] for name in FLAGS}
    if words := options["ptxas-cmd-options"].split():
        flags["ptxas-cmd-options"] = array_attr([string_attr(word) for word in words])
    attach(root, options, TargetAttr.of, flags, verify_target=options["verify-target-arch"])
