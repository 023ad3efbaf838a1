"""Lowers amdgpu to rocdl and llvm, for one chip.

    amdgpu.memory_counter_wait load(1) ds(0)    =>    rocdl.s.wait.dscnt 0      (gfx12)
                                                      rocdl.s.wait.loadcnt 1

Another conversion can include it: use `AMDTypes` as the type converter and add `patterns(chip)`.
"""

from __future__ import annotations

from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import AMD
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation
from barrierc.passes.lowering.amdgpu_to_rocdl import (
    buffers,
    conversions,
    lanes,
    lds,
    matrices,
    sync,
    tdm,
)
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import refuse_odd_types
from barrierc.passes.lowering.amdgpu_to_rocdl.types import AMDTypes
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.driver import Target, convert
from barrierc.rewrite.patterns import Patterns, Rewriter

__all__ = ["OPTIONS", "AMDTypes", "chip_named", "patterns", "run"]

OPTIONS = (Option("chipset", "gfx000", "The chip to lower for, such as gfx942"),)


def chip_named(root: Operation, name: str) -> Chip:
    chip = Chip(name)
    if chip.vendor is not AMD or not chip.version:
        help = "name a chip as LLVM does, such as gfx90a or gfx1250"
        raise root.locate(Invalid(f"Invalid chipset name: {name}", help, bare=True))
    return chip


def patterns(chip: Chip) -> Patterns:
    topics = (buffers, conversions, lanes, lds, matrices, sync, tdm)
    rules = sum((topic.RULES for topic in topics), Patterns()).given(chip).rules
    checked = Patterns()

    @checked.on(*rules)
    def lower(op: Operation, b: Rewriter) -> object:
        refuse_odd_types(op)
        (rule,) = rules[op.name]
        return rule.apply(op, b)

    return checked


def run(root: Operation, options: Options) -> None:
    chip = chip_named(root, options["chipset"])
    target = Target(legal=["llvm", "rocdl", CAST], illegal=["amdgpu"])
    convert(root, patterns(chip), target, AMDTypes(root))
