"""The grammar that several dialects share, and its small rules."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.ir.builtin.shaped import DYNAMIC
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

COMMON = Grammar("common", wrong={"indices index": "expected SSA value or integer"})

Branch = tuple[Use, list[Use], list[Type]]


@COMMON.action
def successor(
    reader: Reader, block: Use, uses: list[Use] | None, types: list[Type] | None
) -> Branch:
    if len(uses or ()) != len(types or ()):
        raise Invalid(
            f"number of operands and types do not match: got {len(uses or ())} operands and "
            f"{len(types or ())} types"
        )
    return block, uses or [], types or []


@COMMON.action
def dynamic_index_list(reader: Reader, indices: list[Use | int]) -> tuple[list[Use], list[int]]:
    """For `custom<dynamic_index_list>($values, $constants)`: DYNAMIC marks a value's place."""
    uses = [index for index in indices if isinstance(index, Use)]
    return uses, [DYNAMIC if isinstance(index, Use) else index for index in indices]


def indices_text(values: Sequence[Value], constants: Sequence[int]) -> str:
    names = (value.name for value in values)
    return ", ".join(next(names) if each == DYNAMIC else str(each) for each in constants)


@COMMON.printer("dynamic_index_list")
def print_index_list(
    p: Printer, op: Operation, values: list[Value], constants: Sequence[int]
) -> str:
    return f"[{indices_text(values, constants)}]"


@COMMON.printer("parenthesized_index_list")
def print_parenthesized_index_list(
    p: Printer, op: Operation, values: list[Value], constants: Sequence[int]
) -> str:
    return f"({indices_text(values, constants)})"
