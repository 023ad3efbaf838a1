"""Keeps one GPU module, with one target, and drops the host code around it.

Where there is no GPU module, everything is device code:

func.func @f() {...}    =>    gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
                                func.func @f() {...}
                              }
"""

from __future__ import annotations

from barrierc.dialects.common.availability import ChipTarget, check_chip
from barrierc.dialects.gpu import CONTAINER
from barrierc.dialects.gpu.functions import is_kernel
from barrierc.dialects.nvvm.availability import ptx_version
from barrierc.dialects.nvvm.target import TargetAttr as NvvmTarget
from barrierc.dialects.rocdl.target import TargetAttr as RocdlTarget
from barrierc.hardware.chip import FIRST_PTX
from barrierc.hardware.vendors import AMD, vendor_of
from barrierc.ir.builder import Builder
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import ops_named
from barrierc.ir.symbols import symbol_name
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation, Region
from barrierc.passes.options import Option, Options

OPTIONS = (
    Option("module", "", "The name of the module to keep, if there are several."),
    Option("chip", "", "The chip that becomes its only target, if they are to change."),
)


def run(root: Operation, options: Options) -> None:
    modules = ops_named(root, "gpu.module") or [_wrap(root)]
    module = _choose(modules, options["module"])
    body = root.regions[0].entry
    module.detach()
    for op in reversed(body.ops()):
        op.erase()
    body.append(module)
    root.set_attribute(CONTAINER, None)
    if chip := options["chip"]:
        module.set_attribute("targets", [_target(module, chip)])
        if getattr(module.get("targets")[0], "verify_target", True):
            check_chip(module, chip)
    _mark_uniform(module)


def _wrap(root: Operation) -> Operation:
    """The attributes of the outer module are about this code, so they go with it."""
    if launches := ops_named(root, "gpu.launch_func"):
        raise launches[0].error("is host code, and the file has no GPU module to compile")
    root.set_attribute(CONTAINER, None)
    body = root.regions[0].entry
    b = Builder(root.location if body.first is None else body.first.location)
    block = b.new_block()
    block.take_ops(body.first)
    b.place_at_end(body)
    stated = root.signature.discardable
    targets = [each for each in stated.values() if isinstance(each, ChipTarget)]
    kept = {name: each for name, each in stated.items() if each not in targets}
    root.set_attributes(root.signature.properties)
    name = symbol_name(root) or "kernels"
    return b.create(
        "gpu.module", regions=[Region([block])], extra=kept, sym_name=name, targets=targets or None
    )


def _choose(modules: list[Operation], name: str) -> Operation:
    chosen = [op for op in modules if name in ("", symbol_name(op))]
    if len(chosen) == 1:
        return chosen[0]
    names = ", ".join(symbol_name(op) or "" for op in modules)
    message = f"there are {len(chosen)} GPU modules" if chosen else "there is no GPU module"
    message += f" named '{name}'" if name else ""
    culprit = chosen[1] if chosen else modules[0]
    raise culprit.locate(Invalid(message, f"pick one with --module: {names}", bare=True))


def _target(module: Operation, chip: str) -> Attribute:
    """One that the module states may say more than the chip."""
    vendor = RocdlTarget if vendor_of(chip) is AMD else NvvmTarget
    own = [each for each in module.get("targets") or () if isinstance(each, vendor)]
    target: Attribute = next((each for each in own if each.chip == chip), vendor.of(chip=chip))
    # Only now is the version plain to see: some ops are about to become inline PTX.
    if isinstance(target, NvvmTarget) and (ptx := ptx_version(module, chip)) > FIRST_PTX.get(
        chip, ptx
    ):
        return target.with_feature(f"+ptx{ptx}")
    return target


def _mark_uniform(module: Operation) -> None:
    """Every thread runs the first block of a kernel, so the reductions there can be expanded."""
    for function in module.regions[0].ops():
        if is_kernel(function) and function.regions and function.regions[0].blocks:
            for op in function.regions[0].entry.ops():
                if op.name in ("gpu.all_reduce", "gpu.subgroup_reduce"):
                    op.set_attribute("uniform", True)
