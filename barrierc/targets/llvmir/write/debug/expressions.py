"""From `#llvm.di_expression` to `!DIExpression(...)`, which LLVM writes in place."""

from __future__ import annotations

from typing import Final

from barrierc.dialects.llvm import dwarf
from barrierc.dialects.llvm.debug_info import Expression, Step
from barrierc.ir.builtin.attributes import wrap_unsigned

_FRAGMENT: Final = "DW_OP_LLVM_fragment"
_CONVERT: Final = "DW_OP_LLVM_convert"


def expression_text(expression: Expression | None) -> str:
    words: list[str] = []
    for operation, *arguments in _merge_fragments(expression.operations if expression else ()):
        numbers = [_number(each) for each in arguments]
        texts = [str(each) for each in numbers]
        if operation == _CONVERT and len(numbers) == 2:
            texts[1] = dwarf.ENCODINGS.value_of(numbers[1]) or texts[1]
        words += [str(operation), *texts]
    return f"!DIExpression({', '.join(words)})"


def _number(argument: str | int) -> int:
    if isinstance(argument, str):
        return dwarf.ENCODINGS.number(argument)
    return wrap_unsigned(argument, 64)


def _is_fragment(step: Step) -> bool:
    return step[0] == _FRAGMENT and len(step) == 3


def _merge_fragments(steps: tuple[Step, ...]) -> list[Step]:
    """LLVM allows one fragment, so a fragment of a fragment adds up their offsets."""
    merged: list[Step] = []
    for step in steps:
        if merged and _is_fragment(merged[-1]) and _is_fragment(step):
            _, offset, size = merged[-1]
            merged[-1] = (_FRAGMENT, _number(offset) + _number(step[1]), size)
        else:
            merged.append(step)
    return merged
