"""From `!llvm.loop` to `#llvm.loop_annotation`."""

from __future__ import annotations

from barrierc.hints import Any
from barrierc.ir.builtin.attributes import bool_attr, integer_attr
from barrierc.ir.builtin.types import I32
from barrierc.targets.llvmir.loop_hints import HINTS, PARALLEL_ACCESSES, Hint
from barrierc.targets.llvmir.read.constants import dialect_attribute
from barrierc.targets.llvmir.read.importer import Importer, integer_in
from barrierc.targets.llvmir.read.metadata import access_groups
from barrierc.targets.llvmir.read.parse.entities import Node


def _spellings(hint: Hint) -> dict[str, tuple[Hint, bool]]:
    """Each name of a hint, and whether it means the opposite of its attribute."""
    if hint.style not in ("enables", "disables"):
        return {hint.name: (hint, False)}
    is_negated = hint.style == "disables"
    return {
        f"{hint.name}.enable": (hint, is_negated),
        f"{hint.name}.disable": (hint, not is_negated),
    }


_BY_NAME = {name: meaning for hint in HINTS for name, meaning in _spellings(hint).items()}


def loop_annotation(importer: Importer, node: Node) -> Any:
    """A loop's node names itself first."""
    if node.operands[:1] != [node]:
        importer.warn(node.offset, "invalid loop node")
        return None
    return _annotation(importer, node.operands[1:])


def _followup(importer: Importer, node: Node) -> Any:
    """It holds a loop's node, or else the hints of one."""
    held = node.operands[1:]
    if len(held) == 1 and isinstance(held[0], Node) and held[0].operands[:1] == held:
        return importer.once(loop_annotation, held[0])
    return _annotation(importer, held)


def _annotation(importer: Importer, operands: list[Any]) -> Any:
    groups: dict[str, dict[str, Any]] = {"": {}}
    ends = ["start_loc", "end_loc"]
    for node in operands:
        if not isinstance(node, Node):
            continue
        name = node.operands[0] if node.operands else None
        if node.kind == "DILocation" and ends:
            from barrierc.targets.llvmir.read.debug_info import debug_importer

            groups[""][ends.pop(0)] = debug_importer(importer).location(node)
        elif name == PARALLEL_ACCESSES:
            listed = [each for each in node.operands if isinstance(each, Node)]
            accesses = [group for each in listed for group in access_groups(importer, each)]
            groups[""]["parallel_accesses"] = accesses
        elif name not in _BY_NAME:
            importer.warn(node.offset, f"unknown loop annotation {name or node.kind}")
        elif (value := _value(importer, node, *_BY_NAME[name])) is None:
            importer.warn(node.offset, f"unexpected operands in the loop annotation {name}")
        else:
            hint = _BY_NAME[name][0]
            groups.setdefault(hint.group, {})[hint.field] = value
    fields = groups.pop("")
    for group, options in groups.items():
        fields[group] = dialect_attribute(f"loop_{group}").of(**options)
    return dialect_attribute("loop_annotation").of(**fields)


def _value(importer: Importer, node: Node, hint: Hint, is_negated: bool) -> Any:
    if hint.style == "followup":
        return importer.once(_followup, node)
    numbers = [integer_in(each) for each in node.operands[1:]]
    if len(numbers) > 1 or None in numbers:
        return None
    if hint.style == "count":
        return integer_attr(numbers[0] or 0, I32) if numbers else None
    return bool_attr(all(numbers) != is_negated)
