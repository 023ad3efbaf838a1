"""One module's way from its input to LLVM IR, assembly or a binary."""

from __future__ import annotations

from barrierc.analysis.kernels import is_marked_kernel
from barrierc.analysis.target import resolve_chip, triple_of
from barrierc.dialects.common.availability import chip_of, targets_of
from barrierc.driver.machines import SPIRV, TARGETS, Goal
from barrierc.driver.toolchain import WRITTEN_FOR_LLVM, Toolchain
from barrierc.hardware.chip import FIRST_PTX
from barrierc.hardware.vendors import AMD, HOST, NVIDIA, vendor_of
from barrierc.ir.diagnostics import WARNING, Diagnostic, Invalid, report
from barrierc.ir.symbols import symbol_name
from barrierc.ir.tree import Operation
from barrierc.passes.gpu.codegen.features import split, stated_ptx

KINDS_OF_TARGET = "an NVIDIA chip such as sm_90a, an AMD chip such as gfx942, host, or spirv"
MACHINE_CODE = ("asm", "obj")


def first_op(root: Operation) -> Operation:
    """Where to report a fault of the whole input; an implicit module has no line of its own."""
    return next((op for region in root.regions for op in region.ops()), root)


def complete_goal(root: Operation, asked: Goal, tools: Toolchain, emit: str) -> Goal:
    """What the user left open comes from the input, and from the tools that are there."""
    if root.name != "builtin.module":
        raise Invalid("must lie in a module to be compiled", "drop --no-implicit-module")
    holders = [op for op in root.walk() if op.regions]
    modules = [op for op in holders if op.name == "gpu.module"]
    modules = [op for op in modules if asked.module in ("", symbol_name(op))]
    chip = _choose_chip(holders, [*modules, root], asked.chip)
    goal = asked._replace(chip=chip)
    if vendor_of(chip) is HOST:
        return goal._replace(device=_choose_device(holders, asked.device))
    if asked.device:
        raise Invalid("only host code has a device", "give --target host", bare=True)
    if vendor_of(chip) is NVIDIA:
        targets = [each for op in (*modules, root) for each in targets_of(op) if each.chip == chip]
        stated = stated_ptx(split(asked.features)) or stated_ptx(
            each for target in targets for each in split(target.features)
        )
        versions = [stated, tools.newest_ptx(FIRST_PTX.get(chip, 0))]
        return goal._replace(ptx=min(filter(None, versions), default=0))
    if vendor_of(chip) is AMD and emit in MACHINE_CODE:
        release = tools.required_llc().release
        return goal._replace(for_llvm22=0 < release <= WRITTEN_FOR_LLVM)
    return goal


def _choose_device(holders: list[Operation], device: str) -> str:
    """The chip for which host code embeds its kernels; empty if it needs none."""
    kernels = [op for op in holders if op.name in ("gpu.module", "gpu.launch")]
    device = device or next(filter(None, map(chip_of, kernels)), "")
    for op in kernels:
        if not device:
            help = "name the chip for it with --device, or compile it alone with --target CHIP"
            raise op.error("is device code", help)
        if chip_of(op) not in ("", device):
            raise op.error(f"is for {chip_of(op)}, so it cannot be embedded for {device}")
        if vendor_of(device) not in (NVIDIA, AMD):
            raise op.error(f"is for '{device}', which is no chip of NVIDIA's or AMD's")
    return device


def _choose_chip(holders: list[Operation], modules: list[Operation], target: str) -> str:
    for op in holders:
        is_device = op.name != "gpu.module" and vendor_of(triple_of(op)) in (NVIDIA, AMD)
        if is_device and vendor_of(target) is HOST:
            raise op.error("is device code", "compile it with a chip as the target")
        if op.name == "spirv.module" and target not in ("", SPIRV):
            raise op.error(f"cannot be compiled for {target}", "use --target spirv")
    if target:
        return target
    if any(op.name == "spirv.module" for op in holders):
        return SPIRV
    chip = next(filter(None, (resolve_chip(module).name for module in modules)), "")
    if chip not in TARGETS:
        message = f"unknown target '{chip}'" if chip else "there is no target to compile for"
        raise Invalid(message, f"give --target {KINDS_OF_TARGET}", bare=True)
    return chip


def generate(
    root: Operation,
    chip: str,
    tools: Toolchain,
    emit: str,
    level: int | None = None,
    keeps_names: bool = False,
) -> list[str] | bytes:
    """The output for a `root` that has been through its pipeline. `emit` is llvm, asm or obj."""
    if chip == SPIRV:
        if emit == "asm":
            help = "run spirv-dis on the binary"
            raise Invalid("there is no assembly to emit for SPIR-V", help, bare=True)
        from barrierc.targets.spirv import compile_module

        return compile_module(root)
    from barrierc.driver.backend import Backend
    from barrierc.driver.translation import translate

    module = root if vendor_of(chip) is HOST else first_op(root)
    backend = Backend(module, "".join(translate(root, keeps_names=keeps_names)), tools, level)
    if emit in MACHINE_CODE:
        return backend.assembly() if emit == "asm" else backend.binary()
    return backend.annotated_ir()


def warn_of_no_kernel(root: Operation, chip: str) -> None:
    """For a `root` that has been through its pipeline."""
    if vendor_of(chip) in (NVIDIA, AMD):
        module = first_op(root)
        ops = module.regions[0].ops()
        if not any(is_marked_kernel(op) and op.regions[0].blocks for op in ops if op.regions):
            help = "a kernel is marked as one, or is public, returns nothing and is never called"
            report(Diagnostic(module.location, "the output holds no kernel", WARNING, help=[help]))
