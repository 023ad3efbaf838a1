"""Gives GPU modules an AMD target.

gpu.module @m {...}    =>    gpu.module @m [#rocdl.target<chip = "gfx942">] {...}
"""

from barrierc.dialects.rocdl.target import TargetAttr
from barrierc.ir.tree import Operation
from barrierc.passes.gpu.attach import attach, target_options
from barrierc.passes.options import Option, Options

DEFAULT = TargetAttr.of()

# Each is recorded, under its key, where it differs from its default.
FLAGS = {
    "no_wave64": Option("wave64", True, "Run 64 lanes to a wave."),
    "fast": Option("fast", False, "Allow fast, relaxed math."),
    "daz": Option("daz", False, "Take denormals as zero."),
    "finite_only": Option("finite-only", False, "Assume that no float is infinite or NaN."),
    "unsafe_math": Option("unsafe-math", False, "Allow unsafe math."),
    "unsafe_sqrt": Option("correct-sqrt", True, "Round square roots correctly."),
}
OPTIONS = (
    *target_options(DEFAULT.triple, DEFAULT.chip),
    Option("abi", DEFAULT.abi, "The ABI version."),
    *FLAGS.values(),
)


def run(root: Operation, options: Options) -> None:
    flags = {key: options[option.name] != option.default for key, option in FLAGS.items()}
    attach(root, options, TargetAttr.of, flags, abi=options["abi"])
