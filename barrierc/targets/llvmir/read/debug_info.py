"""From debug-info nodes to `#llvm.di_*` attributes and locations.

Attributes cannot form cycles. Where a node is met inside itself, a stand-in with its `rec_id`
takes its place, and whatever holds that stand-in is valid only until the node is finished.
"""

from __future__ import annotations

from barrierc.dialects.llvm import dwarf, llvm
from barrierc.dialects.llvm.debug_info import Expression, NullType
from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import UNIT, DistinctAttr, integer_attr, string_attr
from barrierc.ir.builtin.locations import CallSiteLocation, Location, file_location, fuse
from barrierc.ir.terms import Attribute, intern
from barrierc.syntax.formats.terms import REQUIRED
from barrierc.syntax.lexer import MAX_NESTING, TOO_DEEP
from barrierc.targets.llvmir.debug_nodes import BY_NAME, FLAG_PREFIXES, KEYWORDS, Field
from barrierc.targets.llvmir.read.constants import dialect_attribute
from barrierc.targets.llvmir.read.importer import Importer, integer_in
from barrierc.targets.llvmir.read.parse.entities import (
    Constant,
    MetadataOperand,
    Node,
    Operand,
    Statement,
)

# Classes that name one another are written out anew for each way into their cycle, which can take
# exponential time. Past these bounds, a composite type goes without its members.
_STEPS_PER_NODE: Final = 20
_MEMBER_NESTING: Final = 150

_RECURSIVE: Final = ("DICompositeType", "DISubprogram", "DICompileUnit")
_TRUE: Final = ("true",)
# Before `spFlags`, a subprogram had these fields.
_OLD_FLAGS: Final = {
    "isLocal": "LocalToUnit",
    "isDefinition": "Definition",
    "isOptimized": "Optimized",
}
# The operands of each debug record: what it describes, and the nodes that become attributes.
_RECORDS: Final = {
    "value": {"varInfo": "DILocalVariable", "locationExpr": "DIExpression"},
    "declare": {"varInfo": "DILocalVariable", "locationExpr": "DIExpression"},
    "label": {"label": "DILabel"},
}


class Converted:
    """`needs` has a bit for each unfinished node whose stand-in the attribute holds."""

    def __init__(self, attribute: Attribute | None, needs: int, height: int) -> None:
        self.attribute = attribute
        self.needs = needs
        self.height = height


def debug_importer(importer: Importer) -> DebugImporter:
    if importer.debug is None:
        importer.debug = DebugImporter(importer)
    debug: DebugImporter = importer.debug
    return debug


def _location(importer: Importer, node: Node) -> Location:
    scope, caller = node.fields.get("scope"), node.fields.get("inlinedAt")
    if node.kind != "DILocation" or not isinstance(scope, Node):
        raise importer.malformed(node, "debug location")
    debug = debug_importer(importer)
    place = file_location(_file_name(scope), _number(node, "line"), _number(node, "column"))
    location = fuse([place], debug.attribute(scope))
    if not isinstance(caller, Node):
        return location
    return intern(CallSiteLocation, location, debug.location(caller))


def _file_name(scope: Node) -> str:
    name = getattr(scope.fields.get("file", scope), "fields", {}).get("filename")
    return name if isinstance(name, str) else ""


def _number(node: Node, key: str) -> int:
    value = node.fields.get(key)
    return value if isinstance(value, int) and 0 <= value < 1 << 32 else 0


class DebugImporter:
    def __init__(self, importer: Importer) -> None:
        self.importer = importer
        self.known: dict[Node, Converted] = {}
        self.ids: dict[tuple[Node, str], DistinctAttr] = {}
        self.open: list[list[Node]] = []  # for each unfinished recursive node, those that need it
        self.entered: dict[Node, int] = {}  # the unfinished nodes, with the length of `open` then
        self.needs = 0  # those of the node being converted, so far
        self.height = 0
        self.depth = 0
        self.steps_left = _STEPS_PER_NODE * len(importer.reader.nodes) + 1000
        self.has_warned = False
        # Trunk lists a static local in its subprogram too. The writer does that from the global.
        symbols = importer.module.symbols.values()
        self.attached = {
            node
            for each in symbols
            for _, node in each.attachments
            if node.kind == "DIGlobalVariableExpression"
        }

    def location(self, node: Node) -> Location:
        location: Location = self.importer.once(_location, node)
        return location

    def function_location(self, node: Node) -> Location:
        place = file_location(_file_name(node), _number(node, "line"), 0)
        return fuse([place], self.of_kind(node, "DISubprogram"))

    def of_kind(self, node: Node, kind: str) -> Attribute | None:
        if node.kind != kind:
            raise self.importer.error(node.offset, f"expected a !{kind} here")
        return self.attribute(node)

    def record(self, record: Statement) -> tuple[Any, dict[str, Any]]:
        """The operand that it describes, and its op's attributes; none if it has no op."""
        kind = record.instruction.name
        parts = [
            each.metadata
            for each in record.instruction.operands
            if isinstance(each, MetadataOperand)
        ]
        subject = None if kind == "label" or not parts else parts.pop(0)
        if kind not in _RECORDS or not (kind == "label" or isinstance(subject, Operand)):
            return None, {}
        fields = _RECORDS[kind]
        if len(parts) != len(fields) or not all(isinstance(each, Node) for each in parts):
            raise self.importer.error(record.offset, f"expected {len(fields)} nodes in the record")
        values = {field: self.of_kind(node, fields[field]) for field, node in zip(fields, parts)}
        return subject, {} if None in values.values() else values

    # Cycles

    def attribute(self, node: Node) -> Attribute | None:
        """None for a node that the dialect has no attribute for."""
        known = self.known.get(node)
        if known is None:
            at = self.entered.get(node, -1)
            if at >= 0 and node.kind in _RECURSIVE:
                self.needs |= 1 << at
                return self._instance(
                    node, {"rec_id": self._id(node, "rec_id"), "is_rec_self": True}
                )
            if at == len(self.open):  # nothing in this cycle can have a stand-in
                return None
            known = self._convert(node, at)
        self.needs |= known.needs
        self.height = max(self.height, known.height)
        return known.attribute

    def _convert(self, node: Node, entered: int) -> Converted:
        needs, height, level = self.needs, self.height, len(self.open)
        self.needs = self.height = 0
        self.entered[node] = level
        self.depth += 1
        self.steps_left -= 1
        if self.depth > MAX_NESTING:
            raise self.importer.error(node.offset, TOO_DEEP)
        if node.kind in _RECURSIVE:
            self.open.append([])
        attribute = self._build(node, level)
        if node.kind in _RECURSIVE:
            self.needs &= ~(1 << level)
            for each in self.open.pop():
                self.known.pop(each, None)
        made = self.known[node] = Converted(attribute, self.needs, self.height + 1)
        if made.height > MAX_NESTING:
            raise self.importer.error(node.offset, TOO_DEEP)
        if made.needs:
            self.open[made.needs.bit_length() - 1].append(node)
        self.needs, self.height, self.entered[node] = needs, height, entered
        self.depth -= 1
        return made

    def _id(self, node: Node, use: str) -> DistinctAttr:
        return self.ids.get((node, use)) or self.ids.setdefault((node, use), DistinctAttr(UNIT))

    # Fields

    def _instance(self, node: Node, values: dict[str, Any]) -> Attribute:
        made: Attribute = dialect_attribute(BY_NAME[node.kind].mnemonic).of(**values)
        return made

    def _build(self, node: Node, level: int) -> Attribute | None:
        kind = BY_NAME.get(node.kind)
        if kind is None:
            return self._expression(node) if node.kind == "DIExpression" else None
        parameters = dialect_attribute(kind.mnemonic).schema.parameters
        values: dict[str, Any] = {"tag": kind.implied_tag} if kind.implied_tag else {}
        for field in kind.fields:
            if not field.parameter:
                continue
            parameter = parameters[field.parameter]
            value = self._value(node, field, parameter.notation)
            if value is not None:
                values[field.parameter] = value
            elif parameter.default is REQUIRED or _is_vital(node, field.key):
                if field.form != "text" and field.form != "number":
                    return None
                values[field.parameter] = string_attr("") if field.form == "text" else 0
        if "id" in parameters and (node.is_distinct or node.kind == "DICompileUnit"):
            values["id"] = self._id(node, "id")
        if node.kind in _RECURSIVE and self.needs >> level:
            values["rec_id"] = self._id(node, "rec_id")
        return self._instance(node, values)

    def _value(self, node: Node, field: Field, notation: Any) -> Any:
        stated, form = node.fields.get(field.key), field.form
        if form == "boolean":
            return stated == _TRUE or (stated is None and field.key == "isDefinition")
        if form == "flags":
            return _flags(node, field.key, notation)
        if stated is None:
            return None
        if form == "text":
            return string_attr(stated) if stated and isinstance(stated, str) else None
        if form == "number":
            bits = 64 if field.parameter.endswith("bits") else 32
            return stated if isinstance(stated, int) and 0 <= stated < 1 << bits else None
        if form == "dwarf" or form == "keyword":
            return _keyword(field.key, stated, notation)
        if form == "nodes":
            return (
                self._listed(node, field.key, stated, notation)
                if isinstance(stated, Node)
                else None
            )
        if isinstance(stated, Node):
            return _if_accepted(notation, self.attribute(stated))
        if isinstance(stated, Constant) and form != "node" and integer_in(stated) is not None:
            return integer_attr(stated.value, stated.type)
        return integer_attr(stated) if form == "bound" and isinstance(stated, int) else None

    def _listed(self, node: Node, key: str, listed: Node, notation: Any) -> Any:
        """None if one is lost, but for lists whose items do not depend on one another."""
        if key == "annotations":
            return _annotations(listed)
        has_members = key == "elements" and node.kind == "DICompositeType" and not _is_array(node)
        if has_members and (self.importer.options.drops_members or self._is_too_tangled(node)):
            return None
        height = self.height
        element = getattr(notation, "element", None)
        items = [
            self._item(each, key, element) for each in listed.operands if each not in self.attached
        ]
        if has_members and self._is_too_tangled(node, self.height):
            self.height = height
            return None
        if key == "imports":
            return [each for each in items if each is not None]
        return None if None in items else items

    def _item(self, stated: object, key: str, notation: Any) -> Attribute | None:
        if isinstance(stated, Node):
            return _if_accepted(notation, self.attribute(stated))
        return NullType.of() if stated is None and key == "types" else None

    def _is_too_tangled(self, node: Node, height: int = 0) -> bool:
        """Asked before its members are converted, and then with their height."""
        is_over = (
            height > _MEMBER_NESTING
            if height
            else self.depth > _MEMBER_NESTING or self.steps_left < 0
        )
        if is_over and not self.has_warned:
            self.has_warned = True
            message = "the debug info's types are too tangled, so some go without their members"
            self.importer.warn(node.offset, message)
        return is_over

    def _expression(self, node: Node) -> Attribute:
        steps: list[list[Any]] = []
        for operand in node.operands:
            word = operand[0] if isinstance(operand, tuple) else ""
            is_number = isinstance(operand, int) and 0 <= operand < 1 << 64
            if word in dwarf.OPERATIONS.cases:
                steps.append([word])
            elif steps and (is_number or word in dwarf.ENCODINGS.cases):
                steps[-1].append(word or operand)
            else:
                raise self.importer.malformed(node, "debug expression")
        return Expression.of(tuple([tuple(step) for step in steps]))


def _is_array(node: Node) -> bool:
    return bool(node.fields.get("tag") == ("DW_TAG_array_type",))


def _is_vital(node: Node, key: str) -> bool:
    """Whether the node would say something false without this field."""
    if key == "baseType":
        return _is_array(node) or (
            node.kind == "DIDerivedType" and node.fields.get(key) is not None
        )
    return key == "types" and node.fields.get(key) is not None


def _if_accepted(notation: Any, attribute: Attribute | None) -> Attribute | None:
    """A field's notation names the class, or the mnemonic, of what it may hold."""
    cls = getattr(notation, "cls", None) or llvm.attributes.get(getattr(notation, "mnemonic", ""))
    return attribute if cls is None or isinstance(attribute, cls) else None


def _keyword(key: str, stated: Any, enum: Any) -> Any:
    if isinstance(stated, int):
        return enum.value_of(stated)
    word = stated[0] if isinstance(stated, tuple) else ""
    for case, spelling in KEYWORDS.get(key, {}).items():
        if spelling == word:
            return case
    return word if word in enum.cases else None


def _flags(node: Node, key: str, flags: Any) -> Any:
    """Those that the dialect has no name for are left out."""
    stated = node.fields.get(key)
    if stated is None and key == "spFlags":
        old = {"isDefinition": _TRUE, **node.fields}
        return flags.coerce([flag for field, flag in _OLD_FLAGS.items() if old.get(field) == _TRUE])
    mask = 0
    for each in stated if isinstance(stated, tuple) else (stated,):
        if isinstance(each, int):
            mask |= each & flags.number(flags.bits)
        elif isinstance(each, str):
            mask |= flags.cases.get(each.removeprefix(FLAG_PREFIXES[key]), 0)
    return flags.value_of(mask)


def _annotations(listed: Node) -> list[Attribute]:
    pairs = [each.operands for each in listed.operands if isinstance(each, Node)]
    return [
        dialect_attribute("di_annotation").of(string_attr(pair[0]), string_attr(pair[1]))
        for pair in pairs
        if len(pair) == 2 and all(isinstance(each, str) for each in pair)
    ]
