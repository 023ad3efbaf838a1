"""From `#llvm.di_expression` to `!DIExpression(...)`, which LLVM writes in place."""

from __future__ import annotations

from barrierc.dialects.llvm import dwarf
from barrierc.dialects.llvm.debug_info import Expression, argument_number
from barrierc.hints import Final

_CONVERT: Final = "DW_OP_LLVM_convert"


def expression_text(expression: Expression | None) -> str:
    words: list[str] = []
    for operation, *arguments in (
        expression.with_merged_fragments().operations if expression else ()
    ):
        numbers = [argument_number(each) for each in arguments]
        texts = [str(each) for each in numbers]
        if operation == _CONVERT and len(numbers) == 2:
            texts[1] = dwarf.ENCODINGS.value_of(numbers[1]) or texts[1]
        words += [str(operation), *texts]
    return f"!DIExpression({', '.join(words)})"
