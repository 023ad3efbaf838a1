"""LLVM's attributes of a function, a call, a parameter or a result."""

from __future__ import annotations

from barrierc.ir.builtin.spelling import quote
from barrierc.ir.diagnostics import Invalid
from barrierc.targets.llvmir.attribute_names import ORDER


def _text(name: str, value: object) -> str:
    if isinstance(value, int) and value.bit_length() > 64:
        raise Invalid(f"has a value for '{name}' that does not fit 64 bits")
    return str(value)


class Attributes:
    """`keywords` are those that LLVM knows, each with its full text; `strings` are free-form."""

    def __init__(self) -> None:
        self.keywords: dict[str, str] = {}
        self.strings: dict[str, str] = {}

    def add(self, keyword: str, argument: object = "") -> None:
        """`nounwind`, `align 4` or `range(i32 0, 64)`."""
        text = _text(keyword, argument)
        spelled = f" {text}" if keyword == "align" else f"({text})"
        self.keywords[keyword] = keyword if argument == "" else keyword + spelled

    def set(self, key: str, value: object = "") -> None:
        """`"key"` or `"key"="value"`."""
        self.strings[key] = _text(key, value)

    def text(self) -> str:
        """With a space before each."""
        parts = [self.keywords[keyword] for keyword in sorted(self.keywords, key=ORDER.index)]
        for key in sorted(self.strings):
            value = self.strings[key]
            parts.append(f"{quote(key)}={quote(value)}" if value else quote(key))
        return "".join([" " + part for part in parts])
