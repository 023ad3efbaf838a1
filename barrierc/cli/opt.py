"""`barrierc opt`, which stands in for `mlir-opt`."""

from __future__ import annotations

from barrierc.cli import instruments, job
from barrierc.cli.console import Console
from barrierc.cli.flags import Flag, Options, Section, Tool, UsageError
from barrierc.hints import TYPE_CHECKING, Final
from barrierc.ir.builtin.locations import Source
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError
from barrierc.ir.dialect import dialect_names
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify
from barrierc.syntax.parser import parse
from barrierc.syntax.printer import PrintOptions, print_op

if TYPE_CHECKING:
    from barrierc.passes.manager import Pipeline

RUNNING: Final = Section("Running passes")
PASS_PIPELINE: Final = RUNNING.add(
    Flag("pass-pipeline", "Run a pipeline, like builtin.module(func.func(cse)).", "TEXT", alias="p")
)
VERIFY_EACH: Final = RUNNING.add(
    Flag("verify-each", "Verify after each pass. On, unless given as =false.", default="1")
)
VERIFY_ROUNDTRIP: Final = RUNNING.add(
    Flag("verify-roundtrip", "Check that the input prints and parses back to the same IR.")
)
DUMP_PIPELINE: Final = RUNNING.add(
    Flag("dump-pass-pipeline", "Print the passes that will run, with their options.")
)
LIST_PASSES: Final = RUNNING.add(Flag("list-passes", "List the passes and exit."))
SHOW_DIALECTS: Final = RUNNING.add(Flag("show-dialects", "List the dialects and exit."))

_ADVICE: Final = {
    "emit-bytecode": "barrierc reads and writes MLIR as text only",
    "mlir-to-llvmir": "that is a flag of 'barrierc translate'",
    "to-llvmir": "that is a flag of 'barrierc translate'",
}
_ABSENT_FLAGS: Final = (
    "elide-resource-data-from-bytecode emit-bytecode-version irdl-file load-dialect-plugin "
    "load-pass-plugin log-actions-to log-mlir-actions-filter mlir-debug-counter "
    "mlir-diagnostic-verbosity-level mlir-disable-diagnostic-notes "
    "mlir-elide-resource-strings-if-larger mlir-enable-debugger-hook mlir-generate-reproducer "
    "mlir-output-format mlir-pass-pipeline-crash-reproducer mlir-pass-pipeline-local-reproducer "
    "mlir-pass-statistics mlir-pass-statistics-display mlir-print-debug-counter "
    "mlir-print-ir-tree-dir mlir-print-stacktrace-on-diagnostic mlir-print-value-users "
    "mlir-timing-display mlir-very-unsafe-disable-verifier-on-parsing remark-format remark-policy "
    "remarks-filter remarks-output-file run-reproducer"
)


class PassFlag(Flag):
    """Runs the pass of its name."""


def pass_flags() -> Section:
    from barrierc.passes.table import PASSES

    section = Section("Passes, run in the order given; --PASS='KEY=VALUE ...' sets options")
    for name in sorted(PASSES):
        section.add(PassFlag(name, PASSES[name].summary, "OPTIONS", bare=""))
    return section


def advise(name: str) -> str:
    from barrierc.passes.table import upstream_advice

    if name in _ABSENT_FLAGS.split():
        return f"--{name} is an upstream flag that barrierc leaves out"
    return _ADVICE.get(name) or upstream_advice(name)


def run(options: Options, console: Console) -> int:
    if options.on(SHOW_DIALECTS):
        console.print(f"Available Dialects: {','.join(dialect_names())}\n")
        return 0
    if options.on(LIST_PASSES):
        rows = [f"  --{flag.name:<44} - {flag.help}\n" for flag in pass_flags().flags]
        console.print("Passes:\n" + "".join(rows))
        return 0
    steps = [
        (flag, value)
        for flag, value in options.given
        if flag is PASS_PIPELINE or isinstance(flag, PassFlag)
    ]
    if not steps and not options.on(DUMP_PIPELINE):
        return _process(None, options, console)
    from barrierc.passes.manager import Pipeline, PipelineError

    try:
        pipeline = Pipeline()
        for flag, value in steps:
            if flag is PASS_PIPELINE:
                pipeline.add_text(value)
            else:
                pipeline.add_flag(flag.name, value)
        return _process(pipeline, options, console)
    except PipelineError as error:
        raise UsageError(error.message, error.help) from None


def _process(pipeline: Pipeline | None, options: Options, console: Console) -> int:
    timer = instruments.Timer()
    dumper = instruments.Dumper(options, console)

    is_watched = any(flag in instruments.WATCHING.flags for flag, _ in options.given)
    observers = (dumper, timer) if is_watched else ()

    def optimize(source: Source) -> list[str]:
        timer.start()
        root = job.parse_chunk(source, options)
        timer.lap("Parser")
        verify(root)
        timer.lap("Verifier")
        if options.on(VERIFY_ROUNDTRIP):
            _verify_roundtrip(root, options)
            timer.lap("Round trip")
        if pipeline is not None:
            if options.on(DUMP_PIPELINE):
                console.say(pipeline.listing(root.name))
            try:
                pipeline.run(root, options.on(VERIFY_EACH), observers, console.say)
            except DiagnosticError:
                dumper.after_failure()
                raise
        timer.start()
        pieces = job.show(root, options)
        if not options.on(job.LOCAL_SCOPE):
            pieces.append("\n")  # upstream leaves a blank line after the aliases' place
        timer.lap("Output")
        return pieces

    if observers:
        console.may_fork = False  # they count and time across chunks
    status = job.Job(options, console, job.SPLIT_MARKER).each_chunk(optimize)
    if options.on(instruments.TIMING):
        console.say(timer.report())
    return status


def _verify_roundtrip(root: Operation, options: Options) -> None:
    for form, generic in (("generic", True), ("custom", False)):
        text = "".join(print_op(root, PrintOptions(generic=generic)))
        try:
            copy = parse(
                Source(text, f"<{form} form>"),
                allow_unregistered=options.on(job.ALLOW_UNREGISTERED),
                implicit_module=False,
            )
            verify(copy)
        except DiagnosticError as error:
            message = f"failed to parse the {form} form back, cannot verify round-trip"
            raise DiagnosticError(Diagnostic(root.location, message), *error.diagnostics) from None
        if "".join(print_op(copy, PrintOptions(generic=generic))) != text:
            message = f"roundtrip of the {form} form differs from the reference module"
            raise DiagnosticError(Diagnostic(root.location, message))


TOOL: Final = Tool(
    "Parse and verify MLIR, run passes on it, and print it.",
    [
        job.INPUT,
        job.OUTPUT,
        job.PRINTING,
        job.DIAGNOSTICS,
        RUNNING,
        instruments.WATCHING,
        job.COMPATIBILITY,
    ],
    run,
    pass_flags,
    advise,
)
