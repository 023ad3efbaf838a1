"""Observers of a pass pipeline: IR dumps and timing."""

from __future__ import annotations

from time import perf_counter

from barrierc.cli import job
from barrierc.cli.console import Console
from barrierc.cli.flags import Flag, Options, Section, UsageError
from barrierc.hints import Final
from barrierc.ir.tree import Operation
from barrierc.syntax.printer import print_op

WATCHING: Final = Section("Watching passes, on standard error")
BEFORE: Final = WATCHING.add(Flag("mlir-print-ir-before", "Dump before these passes.", "PASS,..."))
AFTER: Final = WATCHING.add(Flag("mlir-print-ir-after", "Dump after these passes.", "PASS,..."))
BEFORE_ALL: Final = WATCHING.add(Flag("mlir-print-ir-before-all", "Dump before every pass."))
AFTER_ALL: Final = WATCHING.add(Flag("mlir-print-ir-after-all", "Dump after every pass."))
AFTER_CHANGE: Final = WATCHING.add(
    Flag("mlir-print-ir-after-change", "Leave out the dump after a pass that changed nothing.")
)
AFTER_FAILURE: Final = WATCHING.add(
    Flag("mlir-print-ir-after-failure", "Dump after a pass that fails.")
)
MODULE_SCOPE: Final = WATCHING.add(
    Flag("mlir-print-ir-module-scope", "Dump the whole module, not only the op that a pass ran on.")
)
TIMING: Final = WATCHING.add(Flag("mlir-timing", "Report how long each step took."))


class Dumper:
    def __init__(self, options: Options, console: Console) -> None:
        self.options = options
        self.console = console
        self.before_passes = _named_passes(options, BEFORE)
        self.after_passes = _named_passes(options, AFTER)
        self.running: tuple[str, Operation] | None = None
        self.text_before = ""

    def before(self, pass_name: str, op: Operation) -> None:
        self.running = pass_name, op
        if self.options.on(AFTER_CHANGE):
            self.text_before = self._text(op)
        if self.options.on(BEFORE_ALL) or pass_name in self.before_passes:
            self._dump(f"Before {pass_name}", self._text(op))

    def after(self, pass_name: str, op: Operation) -> None:
        self.running = None
        wanted = self.options.on(AFTER_ALL) or pass_name in self.after_passes
        if wanted and (text := self._text(op)) != self.text_before:
            self._dump(f"After {pass_name}", text)

    def after_failure(self) -> None:
        if self.running is not None and self.options.on(AFTER_FAILURE):
            pass_name, op = self.running
            # Custom printers count on a valid op, which a failed pass need not leave.
            text = "".join(print_op(op, job.print_options(self.options, generic=True)))
            self._dump(f"After {pass_name} Failed", text)
        self.running = None

    def _text(self, op: Operation) -> str:
        while self.options.on(MODULE_SCOPE) and (parent := op.parent()) is not None:
            op = parent
        return "".join(job.show(op, self.options))

    def _dump(self, title: str, text: str) -> None:
        self.console.say(f"// -----// IR Dump {title} //----- //\n{text}\n")


def _named_passes(options: Options, flag: Flag) -> list[str]:
    names = [name for value in options.values(flag) for name in value.split(",")]
    if names:
        from barrierc.passes.table import PASSES, advice_on_pass

        for name in names:
            if name not in PASSES:
                raise UsageError(f"--{flag.name} names no pass: '{name}'", advice_on_pass(name))
    return names


class Timer:
    """Adds up wall time by the name of the step."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}
        self.created = self.started = perf_counter()

    def start(self) -> None:
        self.started = perf_counter()

    def lap(self, step: str) -> None:
        self.seconds[step] = self.seconds.get(step, 0.0) + perf_counter() - self.started
        self.start()

    def before(self, pass_name: str, op: Operation) -> None:
        self.start()

    def after(self, pass_name: str, op: Operation) -> None:
        self.lap(pass_name)

    def report(self) -> str:
        total = perf_counter() - self.created
        steps = {**self.seconds, "Rest": total - sum(self.seconds.values()), "Total": total}
        rule = f"==={'-' * 73}==="
        lines = [rule, f"{' ' * 25}... Execution time report ...", rule]
        lines += [f"  Total Execution Time: {total:.4f} seconds", ""]
        lines.append("  ----Wall Time----  ----Name----")
        lines += [f"{time:10.4f} ({time / total:6.1%})  {step}" for step, time in steps.items()]
        return "\n".join(lines) + "\n"
