"""Puts a translated module together, in the order and with the numbering of LLVM's printer."""

from __future__ import annotations

from barrierc.dialects.llvm.types import (
    ArrayType,
    LLVMFunctionType,
    StructType,
    TargetExtensionType,
)
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.terms import Type
from barrierc.targets.llvmir.spelling import (
    STYLE,
    UNNAMED_STRUCT,
    is_portable,
    metadata_name,
    struct_body,
    type_text,
)
from barrierc.targets.llvmir.write.module import MARK, Module, Node

_NAME = "LLVMDialectModule"


class SlotTracker:
    """Replaces marks. A node gets its number when first met, and then its operands do."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.numbers: dict[Node, int] = {}
        self.resolved: dict[str, str] = {}  # by what is between a mark's ends

    def resolve(self, text: str) -> str:
        if MARK not in text:
            return text
        parts = text.split(MARK)
        for at in range(1, len(parts), 2):
            mark = parts[at]
            known = self.resolved.get(mark)
            if known is None:
                pending = self.module.marked[int(mark)]
                known = self._reference(pending) if isinstance(pending, Node) else pending()
                self.resolved[mark] = known
            parts[at] = known
        return "".join(parts)

    def _reference(self, node: Node) -> str:
        pending = [node]
        while pending:
            each = pending.pop()
            if each not in self.numbers:
                self.numbers[each] = len(self.numbers)
                pending += reversed(each.children())
        return f"!{self.numbers[node]}"

    def definitions(self) -> list[str]:
        return [
            f"!{number} = {'distinct ' if node.distinct else ''}{self.resolve(node.body())}"
            for node, number in self.numbers.items()
        ]


def print_module(module: Module) -> list[str]:
    slots = SlotTracker(module)
    for name, entries in module.structors.items():
        value = f"[{', '.join(entries)}]" if entries else "zeroinitializer"
        type = f"[{len(entries)} x {{ i32, ptr, ptr }}]"
        module.globals.append(f"@{name} = appending global {type} {value}")
    symbols = [
        slots.resolve(_section(each)) for each in (module.globals, module.aliases, module.ifuncs)
    ]
    named = [
        slots.resolve(f"{metadata_name(name)} = !{{{', '.join([each.text for each in nodes])}}}")
        for name, nodes in module.named_metadata.items()
    ]
    functions = [slots.resolve(text) for text in module.functions + module.last_functions]
    functions += [_section([line]) for line in module.declarations.values()]
    nodes = _section(slots.definitions())
    groups = [
        f"attributes #{number} = {{{text} }}" for text, number in module.attribute_groups.items()
    ]
    body = [*symbols, *functions, _section(groups), _section(named), nodes]
    comdats = [_section([line]) for line in module.comdats.values()]
    return [_head(module), _section(_struct_definitions(body)), *comdats, *body]


def _section(lines: list[str]) -> str:
    return "\n" + "\n".join(lines) + "\n" if lines else ""


def _head(module: Module) -> str:
    text = f"; ModuleID = '{_NAME}'\nsource_filename = {quote(_NAME)}\n"
    if module.layout.text:
        text += f"target datalayout = {quote(module.layout.text)}\n"
    if module.triple:
        text += f"target triple = {quote(module.triple)}\n"
    if is_portable() or not module.assembly:
        return text + _section([f"module asm {quote(line)}" for line in module.assembly])
    return text + _section(["module asm", *[f"    {quote(line)}" for line in module.assembly]])


def _parts_of(type: Type) -> list[Type]:
    if isinstance(type, StructType):
        return list(type.elements)
    if isinstance(type, LLVMFunctionType):
        return [type.result, *type.inputs]
    if isinstance(type, TargetExtensionType):
        return list(type.types)
    return [type.element] if isinstance(type, ArrayType) else []


def _struct_definitions(body: list[str]) -> list[str]:
    """Of the identified structs that the text names, which folding may have made fewer."""
    named = {
        text: type
        for type, text in STYLE.get().types.items()
        if text.startswith("%") and isinstance(type, StructType)
    }
    if not named:
        return []
    import re

    mention = re.compile(r'%"[^"]*"|%[-a-zA-Z._][-\w.]*|"[^"]*"')
    lines: dict[str, str] = {}
    seen: set[Type] = set()
    names = [name for chunk in body for name in mention.findall(chunk)]
    for name in dict.fromkeys([UNNAMED_STRUCT, *names]):  # its mentions look like those of a value
        pending: list[Type] = [named[name]] if name in named and named[name] not in seen else []
        seen.update(pending)
        while pending:
            type = pending.pop()
            if isinstance(type, StructType) and type.name is not None:
                lines[type_text(type)] = f"{type_text(type)} = type {struct_body(type)}"
            for part in reversed(_parts_of(type)):
                if part not in seen:
                    seen.add(part)
                    pending.append(part)
    return list(lines.values())
