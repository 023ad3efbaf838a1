"""What every subcommand does around its own work: read a file, split it into chunks, report or
check the diagnostics, and write the results."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

from barrierc.cli.console import STANDARD_STREAM, Console, Content
from barrierc.cli.flags import Flag, Options, Section
from barrierc.driver.encoding import SPIRV_BINARY, Format, decode, format_of, require_text
from barrierc.driver.inputs import read_input, read_text
from barrierc.hints import Final
from barrierc.ir.builtin.locations import Source, file_location
from barrierc.ir.builtin.spelling import MOST_SPELLED_ELEMENTS, NO_LIMIT
from barrierc.ir.diagnostics import ERROR, Collector, Diagnostic, DiagnosticError
from barrierc.ir.tree import Operation
from barrierc.ir.verifier import verify
from barrierc.syntax.memo.statements import Learnt
from barrierc.syntax.parser import parse
from barrierc.syntax.printer import PrintOptions, print_op

SPLIT_MARKER: Final = "// -----"

INPUT: Final = Section("Input")
SPLIT_INPUT_FILE: Final = INPUT.add(
    Flag(
        "split-input-file",
        f"Split the input at each MARKER ('{SPLIT_MARKER}'), and treat the chunks separately.",
        "MARKER",
        bare=SPLIT_MARKER,
    )
)
ALLOW_UNREGISTERED: Final = INPUT.add(
    Flag("allow-unregistered-dialect", "Accept ops, types and attributes of unknown dialects.")
)
NO_IMPLICIT_MODULE: Final = INPUT.add(
    Flag("no-implicit-module", "Take the one top-level op as it is, without a module around it.")
)

ONE_CORE: Final = INPUT.add(
    Flag("mlir-disable-threading", "Use one core, even for the chunks of a large split file.")
)

OUTPUT: Final = Section("Output")
OUTPUT_FILE: Final = OUTPUT.add(
    Flag("o", "Write to FILE, if all goes well.", "FILE", default=STANDARD_STREAM, alias="output")
)
OUTPUT_MARKER: Final = OUTPUT.add(
    Flag("output-split-marker", "Put this line between the results of chunks.", "MARKER")
)

PRINTING: Final = Section("Printing")
GENERIC: Final = PRINTING.add(Flag("mlir-print-op-generic", "Print every op in the generic form."))
DEBUG_INFO: Final = PRINTING.add(Flag("mlir-print-debuginfo", "Print locations."))
LOCAL_SCOPE: Final = PRINTING.add(Flag("mlir-print-local-scope", "Print without aliases."))
PRETTY_LOCATIONS: Final = PRINTING.add(
    Flag("mlir-pretty-debuginfo", "Spell locations for people; the text cannot be parsed.")
)
SKIP_REGIONS: Final = PRINTING.add(Flag("mlir-print-skip-regions", "Print {...} for each region."))
UNIQUE_NAMES: Final = PRINTING.add(
    Flag("mlir-print-unique-ssa-ids", "Do not reuse the numbers of values in other regions.")
)
LOCATION_NAMES: Final = PRINTING.add(
    Flag("mlir-use-nameloc-as-prefix", "Call values by the names in their locations.")
)
KEEP_NAMES: Final = PRINTING.add(
    Flag("keep-names", "Call values and blocks as the input does, in MLIR and in LLVM IR.")
)
ELIDE_ABOVE: Final = PRINTING.add(
    Flag(
        "mlir-elide-elementsattrs-if-larger",
        "Leave out the contents of constants with more than N elements.",
        "N",
        default=str(NO_LIMIT),
        least=0,
    )
)
HEX_ABOVE: Final = PRINTING.add(
    Flag(
        "mlir-print-elementsattrs-with-hex-if-larger",
        f"Print constants with more than N elements ({MOST_SPELLED_ELEMENTS}) in hexadecimal; "
        f"{NO_LIMIT} for none.",
        "N",
        default=str(MOST_SPELLED_ELEMENTS),
        least=NO_LIMIT,
    )
)

DIAGNOSTICS: Final = Section("Diagnostics")
VERIFY_DIAGNOSTICS: Final = DIAGNOSTICS.add(
    Flag(
        "verify-diagnostics",
        "Check diagnostics against the input's expected-* comments. LEVEL only-expected lets "
        "other diagnostics pass.",
        "LEVEL",
        bare="all",
        choices=("all", "only-expected"),
    )
)
ERRORS_ONLY: Final = DIAGNOSTICS.add(Flag("error-diagnostics-only", "Drop warnings and remarks."))

COMPATIBILITY: Final = Section("Accepted for upstream's sake, without effect")
COMPATIBILITY.add(Flag("mlir-print-op-on-diagnostic", "Diagnostics show the source line instead."))
COMPATIBILITY.add(Flag("mlir-print-assume-verified", "The printer does not verify."))


def load(source: Source, options: Options) -> Operation:
    """Parse and verify a chunk, as the `INPUT` flags say."""
    root = parse_chunk(source, options)
    verify(root)
    return root


def parse_chunk(source: Source, options: Options) -> Operation:
    return parse(
        source,
        allow_unregistered=options.on(ALLOW_UNREGISTERED),
        implicit_module=not options.on(NO_IMPLICIT_MODULE),
        keeps_names=options.on(KEEP_NAMES),
        learnt=_learnt_under(options) if options.on(SPLIT_INPUT_FILE) else None,
    )


@lru_cache(maxsize=1)
def _learnt_under(options: Options) -> Learnt:
    return Learnt()


def show(op: Operation, options: Options, debug_info: bool = False) -> list[str]:
    return print_op(op, print_options(options, debug_info))


def print_options(
    options: Options, debug_info: bool = False, generic: bool = False
) -> PrintOptions:
    """What the `PRINTING` flags say. `debug_info` is the default of its flag."""
    stated = [bool(on) for flag, on in options.given if flag is DEBUG_INFO]
    return PrintOptions(
        generic=generic or options.on(GENERIC),
        debug_info=stated[-1] if stated else debug_info,
        pretty_locations=options.on(PRETTY_LOCATIONS),
        local_scope=options.on(LOCAL_SCOPE),
        skip_regions=options.on(SKIP_REGIONS),
        unique_names=options.on(UNIQUE_NAMES),
        location_names=options.on(LOCATION_NAMES),
        source_names=options.on(KEEP_NAMES),
        elide_above=int(options.value(ELIDE_ABOVE)),
        hex_above=int(options.value(HEX_ABOVE)),
    )


def chunks(whole: Source, marker: str) -> Iterator[Source]:
    """Like upstream, split wherever the marker stands; lines keep their numbers."""
    line = 1
    for text in whole.text.split(marker) if marker else [whole.text]:
        yield Source(text, whole.name, line)
        if marker:
            line += text.count("\n") + marker.count("\n")


class Job:
    """One input file on its way to one output."""

    def __init__(self, options: Options, console: Console, output_marker: str = "") -> None:
        self.options = options
        self.console = console
        self.name = "<stdin>" if options.input == STANDARD_STREAM else options.input
        self.whole = Source("", self.name)
        self.separator = [output_marker, *options.values(OUTPUT_MARKER)][-1] + "\n"
        self.to_check: list[Diagnostic] = []
        self.to_write: list[Content] = []
        self.failed = False

    def each_chunk(self, work: Callable[[Source], Content], format: Format | None = None) -> int:
        """Write what `work` makes of each chunk of text, by default MLIR; return the exit status.

        `work` refuses a chunk by raising `DiagnosticError`, or by calling
        `barrierc.ir.diagnostics.report` with an error.
        """
        try:
            text = self.console.read_text(self.options.input)
            self.whole.text = require_text(text, self.name, format)
        except DiagnosticError as error:
            self._report(error.diagnostics)
            return self._finish()
        return self._split(work, self.console.may_fork and not self.options.on(ONE_CORE))

    def each_module(
        self, work: Callable[[Operation, Source | None], Content], keeps_positions: bool = False
    ) -> int:
        """As `each_chunk`, for any compiler's MLIR, LLVM IR or SPIR-V. A binary has no source."""
        data = self.console.read(self.options.input)
        if format_of(data) is SPIRV_BINARY:
            self._attempt(lambda: work(read_input(data, self.name), None), 1)
            return self._finish()
        self.whole.text = decode(data)
        implicit_module = not self.options.on(NO_IMPLICIT_MODULE)
        keeps_names = self.options.on(KEEP_NAMES)
        return self._split(
            lambda chunk: work(
                read_text(chunk, implicit_module, keeps_positions, keeps_names), chunk
            )
        )

    def _split(self, work: Callable[[Source], Content], may_fork: bool = False) -> int:
        parts = list(chunks(self.whole, self.options.value(SPLIT_INPUT_FILE)))
        outputs: Iterable[bytes | None] = [None] * len(parts)
        if may_fork and len(parts) > 1:
            from barrierc.cli.workers import done_elsewhere

            outputs = done_elsewhere(parts, work, self.console)
        for chunk, output in zip(parts, outputs):
            if chunk is not parts[0]:
                self._write([self.separator])
            if output is None:
                self._attempt(lambda: work(chunk), chunk.first_line)  # noqa: B023 (called at once)
            else:
                self._write(output)
        return self._finish()

    def whole_binary(self, work: Callable[[bytes], Content]) -> int:
        """Write what `work` makes of a file that is not text; return the exit status."""
        data = self.console.read(self.options.input)
        self._attempt(lambda: work(data), 1)
        return self._finish()

    def _attempt(self, work: Callable[[], Content], first_line: int) -> None:
        result: Content = b""
        with Collector() as said:
            try:
                result = work()
            except DiagnosticError as error:
                said += error.diagnostics
            except (RecursionError, MemoryError) as error:
                limit = "memory" if isinstance(error, MemoryError) else "stack"
                start = file_location(self.name, first_line, 1)
                said.append(Diagnostic(start, f"ran out of {limit} on the input that starts here"))
        self._report(said)
        if not any(each.severity == ERROR for each in said):
            self._write(result)

    def _report(self, diagnostics: Sequence[Diagnostic]) -> None:
        if self.options.on(ERRORS_ONLY):
            diagnostics = [each for each in diagnostics if each.severity == ERROR]
        if self.options.on(VERIFY_DIAGNOSTICS):
            self.to_check += diagnostics
        else:
            self._show(diagnostics)

    def _show(self, diagnostics: Sequence[Diagnostic]) -> None:
        if diagnostics:
            from barrierc.cli.rendering import show_diagnostics

            show_diagnostics(diagnostics, self.whole, self.console)
            self.failed |= any(each.severity == ERROR for each in diagnostics)

    def _write(self, content: Content) -> None:
        if self.options.value(OUTPUT_FILE) == STANDARD_STREAM:
            self.console.write(STANDARD_STREAM, [content])
        else:
            self.to_write.append(content)

    def _finish(self) -> int:
        if level := self.options.value(VERIFY_DIAGNOSTICS):
            from barrierc.cli.expectations import mismatches

            self._show(mismatches(self.whole, self.to_check, only_expected=level != "all"))
        if not self.failed:
            self.console.write(self.options.value(OUTPUT_FILE), self.to_write)
        return int(self.failed)
