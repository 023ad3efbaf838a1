"""Keeps one GPU module, with one target, and drops the host code around it.

What the launches there say of the kernels stays, as attributes. Where there is no GPU module,
everything is device code:

func.func @f() {...}    =>    gpu.module @kernels [#nvvm.target<chip = "sm_90">] {
                                func.func @f() {...}
                              }
"""

from __future__ import annotations

from barrierc.analysis.kernels import Kernels, is_marked_kernel
from barrierc.analysis.target import resolve_chip, triple_of
from barrierc.dialects.common.availability import ChipTarget, check_chip, targets_of
from barrierc.dialects.gpu import CONTAINER, KERNEL
from barrierc.dialects.gpu.functions import is_kernel
from barrierc.dialects.nvvm.availability import ptx_version
from barrierc.dialects.nvvm.target import TargetAttr as NvvmTarget
from barrierc.dialects.rocdl.target import TargetAttr as RocdlTarget
from barrierc.hardware.chip import Chip
from barrierc.hardware.vendors import AMD, NVIDIA, vendor_of
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import ops_named
from barrierc.ir.symbols import symbol_name
from barrierc.ir.tree import Operation, Region
from barrierc.passes.gpu.codegen import features
from barrierc.passes.gpu.codegen.launch_bounds import bound_kernel
from barrierc.passes.options import Option, Options

OPTIONS = (
    Option("module", "", "The name of the module to keep, if there are several."),
    Option("chip", "", "The chip that becomes its only target, if they are to change."),
    Option("features", "", "More features of that chip, with commas between."),
    Option("ptx", 0, "The PTX version, in place of the module's, unless the code needs more."),
)


def run(root: Operation, options: Options) -> None:
    modules = ops_named(root, "gpu.module") or [_wrap(root)]
    module = _choose(modules, options["module"])
    _mark_kernels(module)
    if options["chip"] == "spirv":
        from barrierc.passes.gpu.spirv.prepare import state_interface

        state_interface(module, Kernels(root))
    elif options["chip"]:
        if vendor_of(options["chip"]) not in (NVIDIA, AMD):
            raise module.locate(Invalid(f"unknown chip '{options['chip']}'", bare=True))
        retarget(module, Kernels(root), options["chip"], options["features"], options["ptx"])
    body = root.regions[0].entry
    module.detach()
    for op in reversed(body.ops()):
        op.erase()
    body.append(module)
    root.set_attribute(CONTAINER, None)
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


def _mark_kernels(module: Operation) -> None:
    for kernel in Kernels(module).all:
        if kernel.name != "gpu.launch" and not is_marked_kernel(kernel):
            kernel.set_attribute("kernel" if kernel.name == "gpu.func" else KERNEL, UNIT)


def retarget(module: Operation, host: Kernels, name: str, more_features: str, ptx: int) -> None:
    """A target that the module states for the same chip may say more than its name."""
    chip, own = Chip(name), Kernels(module)
    stated = {kernel: own.geometry(kernel) for kernel in own.all}
    for kernel, geometry in stated.items():
        bound_kernel(kernel, geometry, host, chip)
    try:
        wave_sizes = {each.wave_size for each in stated.values()}
        listed = _features(module, chip, features.split(more_features), ptx, wave_sizes)
    except Invalid as fault:
        raise module.locate(fault) from None
    vendor = RocdlTarget if chip.vendor is AMD else NvvmTarget
    same = [each for each in targets_of(module) if isinstance(each, vendor)]
    target = next((each for each in same if each.chip == chip.name), vendor.of(chip=chip.name))
    module.set_attribute("targets", [target.with_features(listed)])
    if getattr(target, "verify_target", True):
        check_chip(module, chip.name)


def _features(
    module: Operation, chip: Chip, given: list[str], ptx: int, wave_sizes: set[int | None]
) -> list[str]:
    """Of another chip's features only the wave size carries over, since code depends on it."""
    meant = resolve_chip(module)
    triple = triple_of(module)
    if vendor_of(triple) in (NVIDIA, AMD) and vendor_of(triple) is not chip.vendor:
        raise Invalid(f"code for '{triple}' cannot be compiled for {chip}", bare=True)
    listed = list(resolve_chip(module, chip.name).features)
    if triple and meant.version and meant.vendor is AMD and meant.name != chip.name:
        listed = [f"+wavefrontsize{meant.lanes}"]  # lowered code has its chip's lanes built in
    elif meant.vendor is chip.vendor and not listed and len(chip.wave_sizes) > 1:
        listed = features.wave_features(meant.features)
    listed += given
    wanted = {size for size in wave_sizes if size}
    if not wanted or features.wave_features(given):
        wanted.add(features.stated_lanes(listed) or chip.lanes)
    if len(wanted) > 1:
        raise Invalid(
            f"the module cannot have both {min(wanted)} and {max(wanted)} lanes", bare=True
        )
    listed = features.with_lanes(listed, chip, wanted.pop())
    if chip.vendor is not NVIDIA:
        return listed
    # Only now is the version plain to see: some ops are about to become inline PTX.
    version = ptx or features.stated_ptx(listed)
    return features.with_ptx(listed, max(version, ptx_version(module, chip.name)))


def _mark_uniform(module: Operation) -> None:
    """Every thread runs the first block of a kernel, so the reductions there can be expanded."""
    for function in module.regions[0].ops():
        if is_kernel(function) and function.regions and function.regions[0].blocks:
            for op in function.regions[0].entry.ops():
                if op.name in ("gpu.all_reduce", "gpu.subgroup_reduce"):
                    op.set_attribute("uniform", True)
