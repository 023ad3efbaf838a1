"""The grammar of the gpu dialect, and the rules that several of its ops share."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.grammar import COMMON
from barrierc.dialects.gpu.attributes import TOKEN
from barrierc.ir.builtin.attributes import dictionary_attr
from barrierc.ir.builtin.locations import Location
from barrierc.ir.constraints import optional, variadic
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import BlockArgument, Operation, Value
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Argument, Reader, Use

GRAMMAR = Grammar("gpu", uses=[COMMON])

Entries = dict[str, Attribute] | None
Dependencies = tuple[Type | None, list[Use]]
Attributions = tuple[list[Argument], list[Argument]]  # workgroup buffers, then private ones

# The operands, result and syntax of every op that may run asynchronously.
AWAITED = {"asyncDependencies": variadic(TOKEN)}
PROMISED = {"asyncToken": optional(TOKEN)}
ASYNC = "custom<async_dependencies>(type($asyncToken), $asyncDependencies)"


@GRAMMAR.action
def async_dependencies(reader: Reader, keyword: str | None, uses: list[Use] | None) -> Dependencies:
    if keyword and not reader.draft.named_results:
        raise Invalid("needs to be named when marked 'async'")
    return TOKEN.only if keyword else None, uses or []


@GRAMMAR.printer("async_dependencies")
def print_dependencies(p: Printer, op: Operation, token: Type | None, awaited: list[Value]) -> str:
    words = ["async"] if token is not None else []
    return " ".join([*words, f"[{p.values(awaited)}]"] if awaited else words)


@GRAMMAR.action
def buffer(
    reader: Reader, use: Use, type: Type, entries: Entries, location: Location | None
) -> Argument:
    return Argument(use, type, dictionary_attr(entries) if entries else None, location)


@GRAMMAR.action
def attributions(
    reader: Reader, workgroup: list[Argument] | None, private: list[Argument] | None
) -> Attributions:
    reader.draft.set("workgroup_attributions", len(workgroup) if workgroup else None)
    return workgroup or [], private or []


def buffers_text(
    p: Printer,
    keyword: str,
    buffers: Sequence[BlockArgument],
    attributes: Sequence[dict[str, Attribute]] = (),
) -> str:
    texts = [
        f"{each.name} : {p.text(each.type)}"
        + p.entries(attributes[index] if index < len(attributes) else None)
        for index, each in enumerate(buffers)
    ]
    return f" {keyword}({', '.join(texts)})" if texts else ""
