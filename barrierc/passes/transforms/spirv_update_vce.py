"""Gives a module the least version, capabilities and extensions that its target allows.

    spirv.module Physical64 OpenCL attributes {spirv.target_env = ...} {
      ... spirv.NamedBarrierInitialize ...

becomes

    spirv.module Physical64 OpenCL requires #spirv.vce<v1.1, [NamedBarrier, Addresses, Kernel], []>
"""

from collections.abc import Mapping

from barrierc.dialects.spirv.availability import VceDeduction, target_of
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.tree import Operation


def run(module: Operation, options: Mapping[str, object]) -> None:
    target = target_of(module)
    if target is None:
        help = "`barrierc compile --target spirv` deduces the triple without one"
        raise module.locate(Invalid("missing 'spirv.target_env' attribute", help, bare=True))
    deduction = VceDeduction(target.triple, "target environment")
    deduction.visit(module.walk(post_order=True))
    module.set_attribute("vce_triple", deduction.triple())
