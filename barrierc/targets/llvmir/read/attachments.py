"""From the metadata that is attached to instructions and functions to their ops' attributes."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import (
    UNIT,
    integer_attr,
    type_attr,
    wrap_unsigned,
)
from barrierc.ir.builtin.types import I32
from barrierc.ir.dialect import op_named
from barrierc.targets.llvmir.attribute_names import INSTRUCTION_MARKS
from barrierc.targets.llvmir.read.constants import dialect_attribute
from barrierc.targets.llvmir.read.importer import Importer, integer_in
from barrierc.targets.llvmir.read.metadata import (
    access_groups,
    alias_scopes,
    integers,
    relaxations,
    tbaa_tags,
)
from barrierc.targets.llvmir.read.parse.entities import Constant, Instruction, Node

# Gives None for a node that the attribute cannot express.
Converter = Callable[[Importer, Node], Any]


# Values and branches


def _mark(importer: Importer, node: Node) -> Any:
    return UNIT


def _valid_bytes(node: Node, may_be_null: bool) -> Any:
    numbers = integers(node.operands) or []
    if len(numbers) != 1 or numbers[0] < 0:
        return None
    return dialect_attribute("dereferenceable").of(numbers[0], may_be_null)


def _dereferenceable(importer: Importer, node: Node) -> Any:
    return _valid_bytes(node, False)


def _dereferenceable_or_null(importer: Importer, node: Node) -> Any:
    return _valid_bytes(node, True)


def _branch_weights(importer: Importer, node: Node) -> Any:
    weights = [each for each in node.operands[1:] if each != "expected"]
    return integers(weights) or None if node.operands[:1] == ["branch_weights"] else None


def _loop(importer: Importer, node: Node) -> Any:
    from barrierc.targets.llvmir.read.loops import loop_annotation

    return loop_annotation(importer, node)


# Functions


def _entry_count(importer: Importer, node: Node) -> Any:
    kinds = {"function_entry_count": "real", "synthetic_function_entry_count": "synthetic"}
    numbers = [wrap_unsigned(each, 64) for each in integers(node.operands[1:]) or []]
    if not numbers or node.operands[0] not in kinds:
        return None
    cls = dialect_attribute("function_entry_count")
    return cls.of(numbers[0], kinds[node.operands[0]], numbers[1:])


def _vector_hint(importer: Importer, node: Node) -> Any:
    if len(node.operands) != 2 or not isinstance(node.operands[0], Constant):
        return None
    hint = type_attr(node.operands[0].type)
    return dialect_attribute("vec_type_hint").of(hint, bool(integer_in(node.operands[1])))


def _extents(importer: Importer, node: Node) -> Any:
    return integers(node.operands) or None


def _size(importer: Importer, node: Node) -> Any:
    numbers = integers(node.operands) or []
    return integer_attr(numbers[0], I32) if len(numbers) == 1 else None


# By the name of an attachment: the attribute that an op may have for it, and its converter.
_OF_INSTRUCTIONS: Final[dict[str, tuple[str, Converter]]] = {
    "tbaa": ("tbaa", tbaa_tags),
    "alias.scope": ("alias_scopes", alias_scopes),
    "noalias": ("noalias_scopes", alias_scopes),
    "llvm.access.group": ("access_groups", access_groups),
    "mmra": ("llvm.mmra", relaxations),
    "nontemporal": ("nontemporal", _mark),
    "invariant.load": ("invariant", _mark),
    "invariant.group": ("invariantGroup", _mark),
    "dereferenceable": ("dereferenceable", _dereferenceable),
    "dereferenceable_or_null": ("dereferenceable", _dereferenceable_or_null),
    "prof": ("branch_weights", _branch_weights),
    "llvm.loop": ("loop_annotation", _loop),
    **{name: (field, _mark) for field, name in INSTRUCTION_MARKS.items()},
}
_OF_FUNCTIONS: Final[dict[str, tuple[str, Converter]]] = {
    "prof": ("function_entry_count", _entry_count),
    "vec_type_hint": ("vec_type_hint", _vector_hint),
    "work_group_size_hint": ("work_group_size_hint", _extents),
    "reqd_work_group_size": ("reqd_work_group_size", _extents),
    "intel_reqd_sub_group_size": ("intel_reqd_sub_group_size", _size),
}


def _converted(
    importer: Importer, table: dict[str, tuple[str, Converter]], op: str, name: str, node: Node
) -> dict[str, Any]:
    """Empty if the op has no place for it. An attribute with a dialect's name fits any op."""
    if name not in table:
        return {}
    field, convert = table[name]
    fits = "." in field or field in op_named(op).attributes
    value = importer.once(convert, node) if fits else None
    return {} if value is None else {field: value}


def attach(importer: Importer, instruction: Instruction, offset: int) -> None:
    for name, node in instruction.attachments.items():
        values = _converted(importer, _OF_INSTRUCTIONS, instruction.name, name, node)
        instruction.values.update(values)
        if not values:
            text, user = importer.line_at(node.offset), importer.line_at(offset)
            importer.drop_hint(offset, f"unhandled metadata: {text} on {user}")


def function_attachment(importer: Importer, name: str, node: Node) -> dict[str, Any]:
    values = _converted(importer, _OF_FUNCTIONS, "llvm.func", name, node)
    if not values:
        text = importer.line_at(node.offset)
        importer.drop_hint(node.offset, f"unhandled function metadata: {text}")
    return values
