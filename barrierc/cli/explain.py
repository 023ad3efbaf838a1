"""`barrierc explain`: an op's declaration, or a file's TDM descriptors and scheduling hints."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

import click
from click.shell_completion import CompletionItem

from barrierc.cli import job
from barrierc.cli.commands import SectionedCommand
from barrierc.cli.console import STANDARD_STREAM, Console, Content, printable
from barrierc.cli.flags import Options, UsageError
from barrierc.explain.sections import Section, Table
from barrierc.ir.builtin.locations import Source
from barrierc.ir.dialect import find_dialect, find_op
from barrierc.ir.tree import Operation

_INDENT = "  "
_NOTHING = "no TDM descriptor, scheduling barrier or scheduling group to explain"


def _complete(context: click.Context, parameter: object, start: str) -> list[CompletionItem]:
    dialect = find_dialect(start.partition(".")[0]) if "." in start else None
    ops = {} if dialect is None else dialect.load_all().ops
    found = [CompletionItem(n, help=op.summary) for n, op in ops.items() if n.startswith(start)]
    return found or [CompletionItem(start, type="file")]


@click.command(
    "explain",
    cls=SectionedCommand,
    sections=[job.INPUT, job.OUTPUT, job.DIAGNOSTICS],
    short_help="Explain an op, or a file's descriptors and scheduling masks.",
)
@click.argument("input", default="-", metavar="[FILE | OP]", shell_complete=_complete)
def command(console: Console, options: Options) -> int:
    """Decode a file's TDM descriptors, scheduling barriers and scheduling groups.

    Given the name of an op, such as rocdl.sched.barrier, show its declaration instead.
    Without either, read standard input.
    """
    output = options.value(job.OUTPUT_FILE)
    is_terminal = output == STANDARD_STREAM and console.stdout.isatty()
    draw = _with_rich if is_terminal else _as_text
    if not _is_file(options.input):
        console.write(output, [[draw(_about_op(options.input))]])
        return 0

    work = job.Job(options, console)

    def explain_module(root: Operation, source: Source | None) -> Content:
        from barrierc.explain.files import explain_file

        sections = explain_file(root)
        return [draw(sections or [Section(f"{work.name}: {_NOTHING}", ())])]

    return work.each_module(explain_module)


def _is_file(word: str) -> bool:
    """Whether it names a file, or was meant to. `./` makes a file of an op's name."""
    if word == STANDARD_STREAM or "/" in word or os.sep in word:
        return True
    return find_op(word) is None and (word.endswith((".mlir", ".ll")) or os.path.exists(word))


def _about_op(name: str) -> list[Section]:
    from barrierc.explain.reference import advice_on_op, explain_op

    definition = find_op(name)
    if definition is None:
        help = advice_on_op(name) or "name a file, or an op such as rocdl.sched.barrier"
        raise UsageError(f"'{name}' is neither a file nor an op", help)
    return explain_op(definition)


def _as_text(sections: Sequence[Section]) -> str:
    paragraphs = []
    for section in sections:
        lines = [
            _INDENT + line
            for part in section.parts
            for line in ([part] if isinstance(part, str) else _aligned(part))
        ]
        paragraphs.append("\n".join([section.title, *lines]) + "\n")
    return printable("\n".join(paragraphs))


def _aligned(table: Table) -> Iterator[str]:
    rows = [table.columns, *table.rows] if table.columns else table.rows
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.ljust, row, widths)).rstrip()


def _with_rich(sections: Sequence[Section]) -> str:
    """All text goes in as `Text`, which rich never reads as markup."""
    from rich import box
    from rich.console import Console as RichConsole
    from rich.padding import Padding
    from rich.table import Column
    from rich.table import Table as RichTable
    from rich.text import Text

    def drawn(part: str | Table) -> Text | RichTable:
        if isinstance(part, str):
            return Text(printable(part))
        table = RichTable(
            *[Column(Text(name), overflow="fold") for name in part.columns]
            or [Column(style="cyan", no_wrap=True), Column(overflow="fold")],
            box=box.ROUNDED if part.columns else None,
            show_header=bool(part.columns),
            pad_edge=bool(part.columns),
        )
        for row in part.rows:
            table.add_row(*[Text(printable(cell)) for cell in row])
        return table

    terminal = RichConsole(force_terminal=True)
    with terminal.capture() as capture:
        for index, section in enumerate(sections):
            title = Text("\n" * bool(index) + printable(section.title), "bold")
            terminal.print(title, soft_wrap=True)
            for part in section.parts:
                terminal.print(Padding(drawn(part), (0, 0, 0, len(_INDENT)), expand=False))
    return capture.get()
