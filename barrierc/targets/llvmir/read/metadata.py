"""From metadata about aliasing, and from plain tuples, to attributes."""

from __future__ import annotations

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import (
    UNIT,
    DistinctAttr,
    array_attr,
    integer_attr,
    string_attr,
    symbol_ref,
)
from barrierc.ir.terms import Attribute
from barrierc.targets.llvmir.read.constants import dialect_attribute
from barrierc.targets.llvmir.read.importer import Importer, integer_in
from barrierc.targets.llvmir.read.parse.entities import ADDRESS, Constant, Node

_MOST_OPERANDS: Final = 1 << 20  # of generic metadata, whose shared nodes are written out


def child(importer: Importer, node: Node, at: int, noun: str) -> Node:
    operand = node.operands[at] if at < len(node.operands) else None
    if not isinstance(operand, Node) or operand.kind:
        raise importer.malformed(node, noun)
    return operand


def integers(operands: list[Any]) -> list[int] | None:
    numbers = [number for each in operands if (number := integer_in(each)) is not None]
    return numbers if len(numbers) == len(operands) else None


# Aliasing


def _tbaa_type(importer: Importer, node: Node) -> Any:
    operands = node.operands
    name = operands[0] if operands and isinstance(operands[0], str) else None
    if len(operands) < 2:
        return dialect_attribute("tbaa_root").of(None if name is None else string_attr(name))
    offsets = integers(operands[2::2]) if len(operands) > 2 else [0]
    if name is None or offsets is None or len(offsets) != len(operands) // 2:
        raise importer.malformed(node, "TBAA node format")
    members = []
    for at, offset in enumerate(offsets):
        type = importer.once(_tbaa_type, child(importer, node, 2 * at + 1, "TBAA node format"))
        members.append(dialect_attribute("tbaa_member").of(type, offset))
    return dialect_attribute("tbaa_type_desc").of(name, members)


def tbaa_tags(importer: Importer, node: Node) -> Any:
    """Of old, the tag was a scalar type. The format with sizes has no attribute."""
    if node.operands and isinstance(node.operands[0], str):
        nodes, numbers = [node, node], integers([])
    else:
        nodes = [child(importer, node, at, "TBAA node format") for at in (0, 1)]
        numbers = integers(node.operands[2:])
    if numbers is None:
        raise importer.malformed(node, "TBAA node format")
    if not all(len(each.operands) > 1 and isinstance(each.operands[0], str) for each in nodes):
        return None
    offset, is_constant = [*numbers, 0, 0][:2]
    types = [importer.once(_tbaa_type, each) for each in nodes]
    return [dialect_attribute("tbaa_tag").of(types[0], types[1], offset, bool(is_constant & 1))]


def _identity(importer: Importer, node: Node, at: int, noun: str) -> tuple[Attribute, Any]:
    """The id of a scope or a domain, and the description at `at`."""
    first, description = node.operands[:1], node.operands[at : at + 1]
    if not first or not all(isinstance(each, str) for each in description):
        raise importer.malformed(node, noun)
    if first[0] is not node and not isinstance(first[0], str):
        raise importer.malformed(node, noun)
    id = string_attr(first[0]) if isinstance(first[0], str) else DistinctAttr(UNIT)
    return id, string_attr(description[0]) if any(description) else None


def _alias_domain(importer: Importer, node: Node) -> Any:
    id, description = _identity(importer, node, 1, "alias domain node")
    return dialect_attribute("alias_scope_domain").of(id, description)


def _alias_scope(importer: Importer, node: Node) -> Any:
    id, description = _identity(importer, node, 2, "alias scope node")
    domain = importer.once(_alias_domain, child(importer, node, 1, "alias scope node"))
    return dialect_attribute("alias_scope").of(id, domain, description)


def alias_scopes(importer: Importer, node: Node) -> Any:
    scopes = [child(importer, node, at, "alias scope list") for at in range(len(node.operands))]
    return [importer.once(_alias_scope, each) for each in scopes]


def _access_group(importer: Importer, node: Node) -> Any:
    if node.operands or not node.is_distinct:
        raise importer.malformed(node, "access group node")
    return dialect_attribute("access_group").of(DistinctAttr(UNIT))


def access_groups(importer: Importer, node: Node) -> Any:
    """A node is one group, or a list of them."""
    listed = [child(importer, node, at, "access group node") for at in range(len(node.operands))]
    return [importer.once(_access_group, each) for each in listed or [node]]


def _relaxation(node: object) -> Attribute | None:
    operands = node.operands if isinstance(node, Node) else []
    if len(operands) != 2 or not all(isinstance(each, str) for each in operands):
        return None
    tag: Attribute = dialect_attribute("mmra_tag").of(operands[0], operands[1])
    return tag


def relaxations(importer: Importer, node: Node) -> Any:
    if (only := _relaxation(node)) is not None:
        return only
    tags = [tag for each in node.operands if (tag := _relaxation(each)) is not None]
    if len(tags) < len(node.operands):
        raise importer.malformed(node, "MMRA node")
    return array_attr(tags) if tags else None


# Metadata that is spelled out node by node


def generic_metadata(importer: Importer, metadata: object) -> Attribute | None:
    """None for what has no `#llvm.md_*`, such as a distinct node."""
    return _generic(importer, metadata)[0]


def _generic(importer: Importer, metadata: object) -> tuple[Attribute | None, int]:
    """With the number of operands that it is written out to."""
    if isinstance(metadata, str):
        return dialect_attribute("md_string").of(metadata), 1
    if isinstance(metadata, Constant) and metadata.kind == ADDRESS:
        return dialect_attribute("md_global_value").of(symbol_ref(metadata.value)), 1
    if isinstance(metadata, Constant) and integer_in(metadata) is not None:
        return dialect_attribute("md_const").of(integer_attr(metadata.value, metadata.type)), 1
    if not isinstance(metadata, Node) or metadata.kind or metadata.is_distinct:
        return None, 0
    made: tuple[Attribute | None, int] = importer.once(_generic_node, metadata)
    return made


def _generic_node(importer: Importer, node: Node) -> Any:
    parts = [(None, 0) if each is node else _generic(importer, each) for each in node.operands]
    size = 1 + sum([part[1] for part in parts])
    if size > _MOST_OPERANDS:
        raise importer.error(
            node.offset, f"metadata expands to more than {_MOST_OPERANDS} operands"
        )
    if any(part[0] is None for part in parts):
        return None, 0
    return dialect_attribute("md_node").of([part[0] for part in parts]), size
