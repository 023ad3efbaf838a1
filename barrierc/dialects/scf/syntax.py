"""The grammar of the scf dialect, and the parts of it that the affine dialect shares."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.common.grammar import COMMON
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import SingleBlock
from barrierc.ir.tree import Operation, Region, Value
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Argument, Reader, Use

GRAMMAR = Grammar("scf", uses=[COMMON])

Entries = dict[str, Attribute] | None
Assignments = list[list[Use]]  # each a region argument and its first value
Carried = tuple[Assignments, list[Type]]


def name_arguments(reader: Reader, uses: Sequence[Use], types: Sequence[Type]) -> None:
    """Add arguments to the op's next region."""
    for use, type in zip(uses, types, strict=True):
        if "#" in use.name:
            raise reader.error_at(use.offset, "result number not allowed in argument list")
        reader.draft.arguments.append(Argument(use, type))


def name_counters(reader: Reader, uses: Sequence[Use]) -> None:
    name_arguments(reader, uses, [INDEX] * len(uses))


def carry(reader: Reader, group: str, carried: Carried | None, mismatch: str) -> None:
    """Give a loop the operands, region arguments and results that its assignments stand for."""
    assignments, types = carried or ([], [])
    if len(assignments) != len(types):
        raise Invalid(mismatch)
    name_arguments(reader, [argument for argument, _ in assignments], types)
    reader.draft.bind(group, [first for _, first in assignments], types)
    reader.draft.types["results"] = list(types)


def assignments_text(arguments: Sequence[Value], firsts: Sequence[Value]) -> str:
    pairs = zip(arguments, firsts, strict=True)
    return f"({', '.join(f'{argument.name} = {first.name}' for argument, first in pairs)})"


def carried_text(p: Printer, op: Operation, keyword: str, group: str) -> str:
    """` iter_args(%a = %x) -> (f32)`, or nothing."""
    if not op.results:
        return ""
    arguments = op.regions[0].entry.arguments[-len(op.results) :]
    return f" {keyword}{assignments_text(arguments, op.group(group))} -> ({p.types_of(op.results)})"


def body_text(p: Printer, op: Operation, region: Region) -> str:
    """A body whose arguments the head has named, without a terminator that says nothing."""
    return p.region(region, arguments=False, terminator=bool(op.results))


def _end_implicitly(reader: Reader, region: Region) -> None:
    trait = reader.draft.definition.find(SingleBlock)
    assert trait is not None
    reader.ensure_terminator(region, trait.terminator)


@GRAMMAR.action
def with_body(reader: Reader, head: None, body: Region, entries: Entries) -> None:
    _end_implicitly(reader, body)
    reader.draft.update(entries)


@GRAMMAR.action
def branches(reader: Reader, then: Region, otherwise: Region | None, entries: Entries) -> None:
    for region in (then, otherwise):
        if region is not None:
            _end_implicitly(reader, region)
    reader.draft.update(entries)


def branches_text(p: Printer, op: Operation) -> str:
    return " else ".join(body_text(p, op, region) for region in op.regions if region.blocks)
