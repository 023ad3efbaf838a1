"""`barrierc compile`: from kernels to LLVM IR, assembly or a binary, with no passes to name."""

from __future__ import annotations

import re
import shlex

import click

from barrierc.cli import job
from barrierc.cli.commands import SectionedCommand, input_argument
from barrierc.cli.console import Console, Content
from barrierc.cli.flags import Options, UsageError
from barrierc.driver import compiler, machines
from barrierc.driver.compiler import KINDS_OF_TARGET
from barrierc.driver.machines import TARGETS, Goal
from barrierc.driver.toolchain import Toolchain
from barrierc.hardware.chip import AMD_CHIPS, NVIDIA_CHIPS
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import Invalid, suggestion
from barrierc.ir.tree import Operation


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
    help=f"One of: {KINDS_OF_TARGET}. By default, the input decides.",
)
@click.option(
    "--device", default="", metavar="CHIP", help="With --target host: the chip of the kernels."
)
@click.option(
    "--features", default="", metavar="LIST", help="LLVM's, such as +ptx80 or +wavefrontsize64."
)
@click.option("--module", default="", metavar="NAME", help="The GPU module, if there are several.")
@click.option(
    "--emit",
    type=click.Choice(["llvm", "mlir", "asm", "obj"]),
    default="llvm",
    help="LLVM IR (or a SPIR-V binary), the MLIR just before it, assembly, or a cubin or code "
    "object.",
)
@click.option("--print-pipeline", is_flag=True, help="Only print the flags for 'barrierc opt'.")
@click.option(
    "--opt-level",
    type=click.IntRange(0, 3),
    metavar="N",
    help="How far LLVM optimizes; by default as the target attribute says, or 2.",
)
@click.option(
    "--link",
    multiple=True,
    metavar="PATH",
    help="Bitcode to link, or the folder that has libdevice or OCML.",
)
@click.option("--llc", default="", metavar="PROGRAM", help="The llc, beside LLVM's other tools.")
@click.option("--ptxas", default="", metavar="PROGRAM", help="The ptxas that makes a cubin.")
def command(
    console: Console,
    options: Options,
    target: str,
    device: str,
    features: str,
    module: str,
    emit: str,
    print_pipeline: bool,
    opt_level: int | None,
    link: tuple[str, ...],
    llc: str,
    ptxas: str,
) -> int:
    """Compile a gpu.module, the launches in host code, or plain functions, in MLIR or LLVM IR.

    The result is LLVM IR that is ready for llc. Without FILE, read standard input.
    """
    if target and target not in TARGETS:
        help = suggestion(target, TARGETS) or f"name {KINDS_OF_TARGET}"
        raise UsageError(f"unknown target '{target}'", help)
    if device and device not in (*NVIDIA_CHIPS, *AMD_CHIPS):
        raise UsageError(f"unknown device '{device}'", suggestion(device, TARGETS))
    if any(each.isspace() or each in "{}()[]\"'" for each in module):
        raise UsageError("--module takes a name without spaces, quotes or brackets")
    if features and not all(re.fullmatch(r"[+-][\w.-]+", each) for each in features.split(",")):
        raise UsageError("--features takes names that start with + or -, with commas between")
    level = "" if opt_level is None else opt_level
    embedding = {"opt-level": level, "l": link, "llc": llc, "ptxas": ptxas}
    asked = Goal(target, module.removeprefix("@"), features, device=device, embedding=embedding)
    tools = Toolchain(llc, ptxas, link)

    def compile_module(root: Operation, source: Source | None) -> Content:
        try:
            goal = compiler.complete_goal(root, asked, tools, emit)
            flags = machines.pipeline(root, goal)
            if print_pipeline:
                return [shlex.join(f"--{flag}" for flag in flags), "\n"]
            if flags:
                machines.lower(root, flags)
            if emit == "mlir":
                output: Content = [*job.show(root, options), "\n"]
            else:
                keeps_names = options.on(job.KEEP_NAMES)
                output = compiler.generate(root, goal.chip, tools, emit, opt_level, keeps_names)
        except Invalid as fault:
            raise compiler.first_op(root).locate(fault) from None
        compiler.warn_of_no_kernel(root, goal.chip)
        return output

    return job.Job(options, console).each_module(compile_module)
