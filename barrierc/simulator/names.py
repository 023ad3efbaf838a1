"""What the input calls its values. The tree keeps no names, so they are read from the text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Final

from barrierc.analysis.kernels import FUNCTIONS, kernel_name
from barrierc.ir.builtin.locations import Source, SourceOffset, WrittenLocation
from barrierc.ir.tree import Operation, Value

_LLVM_TOKEN: Final = re.compile(r'[%@]?(?:"[^"]*"|[\w$.-]+)|[^\s\w]')


def argument_names(kernel: Operation, source: Source | None) -> dict[Value, str]:
    """A gpu.launch also has those of the function around it."""
    host = kernel.ancestor(*FUNCTIONS) if kernel.name == "gpu.launch" else None
    return (_written_names(host, source) if host else {}) | _written_names(kernel, source)


def _written_names(kernel: Operation, source: Source | None) -> dict[Value, str]:
    arguments = kernel.regions[0].entry.arguments
    names: dict[Value, str] = {argument: f"arg{at}" for at, argument in enumerate(arguments)}
    at = kernel.location
    if isinstance(at, WrittenLocation):
        if at.source.text.startswith("define", at.source.text.rfind("\n", 0, at.offset) + 1):
            return names | dict(zip(arguments, _llvm_names(at.source.text, at.offset)))
        source = at.source
    if source and not all(isinstance(each.location, SourceOffset) for each in arguments):
        # These state a location of their own, so their function is found by its name.
        head = re.search(rf'func\s[^@\n]*@"?{re.escape(kernel_name(kernel))}"?\s*\(', source.text)
        if head:
            written = re.compile(r"%([\w$.-]+)\s*:").finditer(source.text, head.end())
            names.update(zip(arguments, (match[1] for match in written)))
    for argument in arguments:
        if isinstance(place := argument.location, SourceOffset):
            match = re.compile(r"%([\w$.-]+)").match(place.source.text, place.offset)
            names[argument] = match[1] if match else names[argument]
    return names


def _llvm_names(text: str, offset: int) -> Iterator[str]:
    """Of the function that is defined on this line. A name comes last in its parameter."""
    depth, count, last = 0, 0, ""
    for token in _LLVM_TOKEN.finditer(text, text.index("@", text.rfind("\n", 0, offset) + 1)):
        word = token[0]
        if depth == 1 and word in ",)":
            yield last[1:].strip('"') if last.startswith("%") else str(count)
            count += not last.startswith("%") or last[1:].isdigit()
        depth += (word in "([{<") - (word in ")]}>")
        if word == ")" and not depth:
            return
        last = word


def result_name(op: Operation, noun: str) -> str:
    """As it is written in the text; failing that, by its line."""
    at = op.location
    if isinstance(at, (SourceOffset, WrittenLocation)):
        before = at.source.text[at.source.text.rfind("\n", 0, at.offset) + 1 : at.offset]
        if match := re.search(r"(%[\w$.-]+)\s*=\s*$", before):
            return match[1]
    position = at.file_position()
    return f"the {noun} of line {position.line if position else 0}"
