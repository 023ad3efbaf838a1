"""`barrierc compile`: from kernels to LLVM IR, assembly or SPIR-V, with no passes to name."""

from __future__ import annotations

import shlex

import click

from barrierc.cli import job
from barrierc.cli.commands import SectionedCommand, input_argument
from barrierc.cli.console import Console, Content
from barrierc.cli.flags import Options, UsageError
from barrierc.dialects.common.availability import chip_of
from barrierc.driver import machines
from barrierc.driver.machines import FAMILIES, HOST, SPIRV, TARGETS
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import WARNING, Diagnostic, Invalid, report, suggestion
from barrierc.ir.symbols import symbol_name
from barrierc.ir.tree import Operation

KINDS_OF_TARGET = "an NVIDIA chip such as sm_90a, an AMD chip such as gfx942, host, or spirv"


@click.command(
    "compile",
    cls=SectionedCommand,
    sections=[job.INPUT, job.OUTPUT, job.PRINTING, job.DIAGNOSTICS],
    short_help="Compile kernels for a chip, choosing the passes.",
)
@input_argument
@click.option(
    "--target",
    default="",
    metavar="TARGET",
    shell_complete=lambda context, parameter, start: [t for t in TARGETS if t.startswith(start)],
    help=f"One of: {KINDS_OF_TARGET}. By default, the module's target attribute decides.",
)
@click.option("--module", default="", metavar="NAME", help="The GPU module, if there are several.")
@click.option(
    "--emit",
    type=click.Choice(["llvm", "mlir", "asm"]),
    default="llvm",
    help="LLVM IR (or a SPIR-V binary), the MLIR just before it, or llc's assembly.",
)
@click.option("--print-pipeline", is_flag=True, help="Only print the flags for 'barrierc opt'.")
@click.option("--llc", default="llc", metavar="PROGRAM", help="The llc that '--emit asm' runs.")
def command(
    console: Console,
    options: Options,
    target: str,
    module: str,
    emit: str,
    print_pipeline: bool,
    llc: str,
) -> int:
    """Compile a gpu.module, the launches in host code, or plain functions.

    The result is LLVM IR that is ready for llc. Without FILE, read standard input.
    """
    if target and target not in TARGETS:
        help = suggestion(target, TARGETS) or f"name {KINDS_OF_TARGET}"
        raise UsageError(f"unknown target '{target}'", help)
    if any(each.isspace() or each in "{}()[]\"'" for each in module):
        raise UsageError("--module takes a name without spaces, quotes or brackets")

    def compile_module(root: Operation, source: Source | None) -> Content:
        try:
            chip = _choose_target(root, target, module)
            flags = machines.pipeline(root, chip, module.removeprefix("@"))
            if print_pipeline:
                return [shlex.join(f"--{flag}" for flag in flags), "\n"]
            if flags:
                machines.lower(root, flags)
            if emit == "mlir":
                return [*job.show(root, options), "\n"]
            return _translate(root, chip, llc if emit == "asm" else None)
        except Invalid as fault:
            raise _first_op(root).locate(fault) from None

    return job.Job(options, console).each_module(compile_module)


def _first_op(root: Operation) -> Operation:
    """Where to report a fault of the whole input; an implicit module has no line of its own."""
    return next((op for region in root.regions for op in region.ops()), root)


def _choose_target(root: Operation, target: str, module: str) -> str:
    if root.name != "builtin.module":
        raise Invalid("must lie in a module to be compiled", "drop --no-implicit-module")
    holders = [op for op in root.walk() if op.regions]
    for op in holders:
        if op.name in ("gpu.module", "gpu.launch") and FAMILIES.get(target) is HOST:
            raise op.error("is device code", "compile it with a chip as the target")
        if op.name == "spirv.module" and target not in ("", SPIRV):
            raise op.error(f"cannot be compiled for {target}", "use --target spirv")
    if target:
        return target
    if any(op.name == "spirv.module" for op in holders):
        return SPIRV
    modules = [op for op in holders if op.name == "gpu.module"]
    chosen = [op for op in modules if module.removeprefix("@") in ("", symbol_name(op))]
    chip = next(filter(None, map(chip_of, [*chosen, root])), "")
    if not chip:
        help = f"give --target {KINDS_OF_TARGET}"
        raise Invalid("there is no target to compile for", help, bare=True)
    if chip not in FAMILIES:
        raise Invalid(f"unknown target '{chip}'", f"give --target {KINDS_OF_TARGET}", bare=True)
    return chip


def _translate(root: Operation, chip: str, llc: str | None) -> Content:
    if chip == SPIRV:
        if llc is not None:
            help = "run spirv-dis on the binary"
            raise Invalid("there is no assembly to emit for SPIR-V", help, bare=True)
        from barrierc.targets.spirv import compile_module

        return compile_module(root)
    from barrierc.driver.translation import translate

    text = translate(root, portable=True)
    _warn_of_library_calls(root, FAMILIES[chip])
    if llc is None:
        return text
    from barrierc.driver.llc import assemble

    return assemble(llc, machines.llc_flags(root, chip), "".join(text))


def _warn_of_library_calls(root: Operation, family: machines.Family) -> None:
    if not family.library:
        return
    for op in _first_op(root).regions[0].ops():
        name = symbol_name(op) or ""
        if name.startswith(family.prefix) and op.name == "llvm.func" and not op.regions[0].blocks:
            help = f"link the LLVM IR with {family.library}"
            message = f"the output calls '{name}', which it does not define"
            report(Diagnostic(op.location, message, WARNING, help=[help]))
            return
