"""Turns a module's named metadata into attributes and ops: flags, linker options and the rest."""

from __future__ import annotations

from barrierc.dialects.llvm.attributes import FLAG_BEHAVIORS
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import (
    FloatAttr,
    array_attr,
    integer_attr,
    string_attr,
    symbol_ref,
    wrap_unsigned,
)
from barrierc.ir.builtin.locations import Location
from barrierc.ir.builtin.types import I32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Block
from barrierc.targets.llvmir.read.attributes import GRID_CONSTANT
from barrierc.targets.llvmir.read.constants import attribute_of, dialect_attribute
from barrierc.targets.llvmir.read.importer import Importer, integer_in
from barrierc.targets.llvmir.read.metadata import generic_metadata, integers
from barrierc.targets.llvmir.read.parse.entities import ADDRESS, Constant, Node, Property, Symbol

MANAGED = "nvvm.managed"

_BEHAVIORS = {number: word for word, number in FLAG_BEHAVIORS.items()}
# The keys of `!nvvm.annotations` that LLVM upgrades to attributes. An extent's ends in its axis.
_ANNOTATED_COUNTS = {
    "minctasm": "nvvm.minctasm",
    "maxnreg": "nvvm.maxnreg",
    "maxclusterrank": "nvvm.maxclusterrank",
    "cluster_max_blocks": "nvvm.maxclusterrank",
}
_ANNOTATED_EXTENTS = {
    "maxntid": "nvvm.maxntid",
    "reqntid": "nvvm.reqntid",
    "cluster_dim_": "nvvm.cluster_dim",
}
_PROFILE_COUNTS = "TotalCount MaxCount MaxInternalCount MaxFunctionCount NumCounts NumFunctions"


def _strings(node: Node) -> list[str] | None:
    return node.operands if all(isinstance(each, str) for each in node.operands) else None


def _symbol_name(metadata: object) -> str | None:
    return metadata.value if isinstance(metadata, Constant) and metadata.kind == ADDRESS else None


class NamedMetadata:
    """Each step takes the lists that it converts out of `lists`."""

    def __init__(self, importer: Importer) -> None:
        self.importer = importer
        self.lists: dict[str, list[Node]] = {
            name: node.operands for name, node in importer.module.named_metadata.items()
        }
        self.lists.pop("llvm.dbg.cu", None)  # the functions and globals name their own

    def upgrade_annotations(self) -> None:
        """Older producers mark NVIDIA kernels in a list. Its entries that remain are kept."""
        remaining = []
        for node in self.lists.pop("nvvm.annotations", []):
            name = _symbol_name(node.operands[0]) if node.operands else None
            symbol = self.importer.module.symbols.get(name or "")
            if symbol is not None:
                pairs = zip(node.operands[1::2], node.operands[2::2])
                left = [part for pair in pairs if not _upgrade(symbol, *pair) for part in pair]
                remaining += [Node(node.offset, "", node.operands[:1] + left, {})] if left else []
        if remaining:
            self.lists["nvvm.annotations"] = remaining

    def take_module_attributes(self) -> dict[str, Attribute]:
        attributes: dict[str, Attribute] = {}
        for name in ("llvm.ident", "llvm.commandline"):
            nodes = self.lists.get(name, [])
            if len(nodes) == 1 and len(_strings(nodes[0]) or []) == 1:
                attributes[name] = string_attr(self.lists.pop(name)[0].operands[0])
        libraries = [self._texts(each) for each in self.lists.pop("llvm.dependent-libraries", [])]
        if libraries:
            names = [string_attr(name) for each in libraries for name in each]
            attributes["llvm.dependent_libraries"] = array_attr(names)
        return attributes

    def _texts(self, node: Node) -> list[str]:
        texts = _strings(node)
        if texts is None:
            raise self.importer.malformed(node, "list of strings")
        return texts

    def add_ops(self, block: Block, start: Location) -> None:
        for name, nodes in self.lists.items():
            for op_name, values in self._ops(name, nodes):
                location = self.importer.location(nodes[0].offset, start)
                self.importer.add_op(block, op_name, values, location)

    def _ops(self, name: str, nodes: list[Node]) -> list[tuple[str, dict[str, Any]]]:
        if name == "llvm.linker.options":
            return [("llvm.linker_options", {"options": self._texts(each)}) for each in nodes]
        if name == "llvm.module.flags":
            flags = [flag for each in nodes if (flag := self._flag(each)) is not None]
            return [("llvm.module_flags", {"flags": flags})] if flags else []
        converted = [generic_metadata(self.importer, each) for each in nodes]
        if None in converted:
            self.importer.warn(nodes[0].offset, f"skipping the named metadata '!{name}'")
            return []
        return (
            [("llvm.named_metadata", {"metadata_name": name, "nodes": converted})] if nodes else []
        )

    def _flag(self, node: Node) -> Attribute | None:
        behavior, key, stated = node.operands if len(node.operands) == 3 else (None, None, None)
        number = integer_in(behavior)
        if number not in _BEHAVIORS or not isinstance(key, str):
            raise self.importer.malformed(node, "module flag")
        value = _flag_value(key, stated)
        if value is None:
            text = self.importer.line_at(node.offset)
            self.importer.drop_hint(
                node.offset, f"unsupported module flag value for key '{key}' : {text}"
            )
            return None
        try:
            flag: Attribute = dialect_attribute("mlir.module_flag").of(
                _BEHAVIORS[number], key, value
            )
        except Invalid as fault:
            raise fault.at(self.importer.location(node.offset)) from None
        return flag


def _upgrade(symbol: Symbol, key: Any, stated: Any) -> bool:
    """Whether the annotation has become part of the symbol."""
    number = integer_in(stated)
    if key == "grid_constant" and isinstance(stated, Node):
        for position in integers(stated.operands) or []:
            for parameter in symbol.parameters[position - 1 : position]:
                parameter.attributes.append(_string_attribute(symbol, GRID_CONSTANT, ""))
    elif number is None or not isinstance(key, str):
        return False
    elif key == "kernel":
        symbol.qualifiers |= {"cc": ["ptx_kernelcc"]} if number else {}
    elif key == "managed":
        symbol.qualifiers[MANAGED] = []
    elif key in _ANNOTATED_COUNTS:
        symbol.attributes.append(_string_attribute(symbol, _ANNOTATED_COUNTS[key], str(number)))
    elif key[:-1] in _ANNOTATED_EXTENTS and key[-1] in "xyz":
        name, axis = _ANNOTATED_EXTENTS[key[:-1]], "xyz".index(key[-1])
        earlier = [each.arguments[0] for each in symbol.attributes if each.name == name]
        extents = earlier[-1].split(",") if earlier else []
        extents += ["1"] * (axis + 1 - len(extents))
        extents[axis] = str(number)
        symbol.attributes.append(_string_attribute(symbol, name, ",".join(extents)))
    else:
        return False
    return True


def _string_attribute(symbol: Symbol, key: str, value: str) -> Property:
    return Property(key, [value], symbol.offset, is_string=True)


def _flag_value(key: str, stated: object) -> Attribute | None:
    if (number := integer_in(stated)) is not None:
        assert isinstance(stated, Constant)
        return integer_attr(number, I32 if number.bit_length() < 32 else stated.type)
    if not isinstance(stated, Node):
        return string_attr(stated) if isinstance(stated, str) else None
    if key in ("CG Profile", "ProfileSummary"):
        rows = [each.operands for each in stated.operands if isinstance(each, Node)]
        return _call_counts(rows) if key == "CG Profile" else _profile_summary(rows)
    texts = _strings(stated)
    return array_attr(map(string_attr, texts)) if texts else None


def _unsigned(operands: list[Any]) -> list[int]:
    """Empty unless all are integers."""
    return [wrap_unsigned(each, 64) for each in integers(operands) or []]


def _call_counts(rows: list[list[Any]]) -> Attribute | None:
    entries = []
    for row in rows:
        if len(counts := _unsigned(row[2:])) != 1:
            return None
        ends = [None if name is None else symbol_ref(name) for name in map(_symbol_name, row[:2])]
        entries.append(dialect_attribute("cgprofile_entry").of(*ends, *counts))
    return array_attr(entries)


def _profile_summary(rows: list[list[Any]]) -> Attribute | None:
    stated = {row[0]: row[1] for row in rows if len(row) == 2}
    cls, format = dialect_attribute("profile_summary"), stated.get("ProfileFormat")
    counts = _unsigned([stated.get(key) for key in _PROFILE_COUNTS.split()])
    listed = getattr(stated.get("DetailedSummary"), "operands", [])
    details = [_unsigned(getattr(each, "operands", [])) for each in listed]
    is_whole = counts and details and all(len(each) == 3 for each in details)
    if not is_whole or format not in cls.schema.parameters["format"].notation.cases:
        return None
    ratio = stated.get("PartialProfileRatio")
    attribute = attribute_of(ratio) if isinstance(ratio, Constant) else None
    summary: Attribute = cls.of(
        format,
        *counts,
        integer_in(stated.get("IsPartialProfile")),
        attribute if isinstance(attribute, FloatAttr) else None,
        [dialect_attribute("profile_summary_detailed").of(*each) for each in details],
    )
    return summary
