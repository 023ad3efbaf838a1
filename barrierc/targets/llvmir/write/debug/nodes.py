"""From the `#llvm.di_*` attributes to LLVM's nodes, by the table in `debug_nodes`."""

from __future__ import annotations

from barrierc.dialects.llvm import debug_info
from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import IntegerAttr, StringAttr, wrap_signed
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.targets.llvmir.debug_nodes import (
    BY_MNEMONIC,
    FLAG_PREFIXES,
    KEYWORDS,
    Field,
    NodeKind,
)
from barrierc.targets.llvmir.spelling import is_portable
from barrierc.targets.llvmir.write.constants.literals import from_attribute
from barrierc.targets.llvmir.write.debug.expressions import expression_text
from barrierc.targets.llvmir.write.module import Metadata, Module, Node

UNIT: Final = "DICompileUnit"
SUBPROGRAM: Final = "DISubprogram"
BLOCK: Final = "DILexicalBlock"
BLOCK_FILE: Final = "DILexicalBlockFile"
_GLOBAL: Final = "DIGlobalVariableExpression"

_DISTINCT: Final = (UNIT, BLOCK, BLOCK_FILE, "DIGlobalVariable")
_DISTINCT_TAGS: Final = [
    f"DW_TAG_{name}_type" for name in ("class", "enumeration", "structure", "union")
]
_RETAINED_IN_RELEASE: Final = ("DILocalVariable", "DILabel", "DIImportedEntity")
_EMPTY: Final = {"text": '""', "node": "null", "boolean": "false"}  # any other is 0
# What LLVM's parser demands: a field that cannot be null, by node, and the most that a field holds.
_NEEDED: Final = {
    UNIT: "file",
    BLOCK: "scope",
    BLOCK_FILE: "scope",
    "DILocalVariable": "scope",
    "DILabel": "scope",
}
_MOST: Final = {"arg": 0xFFFF, "column": 0xFFFF, "align": 0xFFFF_FFFF}
_VIRTUAL: Final = frozenset(["Virtual", "PureVirtual"])
# LLVM writes these flags first, in this order, and then the others from the lowest bit.
_LEADING_FLAGS: Final = {
    "Public": ["Private", "Protected"],
    "Private": ["Private"],
    "Protected": ["Protected"],
    "SingleInheritance": ["SingleInheritance"],
    "IndirectVirtualBase": ["FwdDecl", "Virtual"],
}


class DebugNode(Node):
    """`fields` holds a node or a text, by key, for each field that is not empty."""

    def __init__(self, kind: NodeKind) -> None:
        super().__init__([], False)
        self.kind = kind
        self.name = kind.name
        self.fields: dict[str, Node | str] = {}

    def child(self, key: str) -> DebugNode | None:
        value = self.fields.get(key)
        return value if isinstance(value, DebugNode) else None

    def number(self, key: str) -> int:
        value = self.fields.get(key)
        return int(value) if isinstance(value, str) else 0

    def listed(self, key: str) -> list[Metadata]:
        value = self.fields.get(key)
        return value.operands if isinstance(value, Node) else []

    def scopes(self) -> list[DebugNode]:
        """This local scope and those around it, out to its subprogram."""
        scopes = [self]
        while scopes[-1].name in (BLOCK, BLOCK_FILE):
            outer = scopes[-1].child("scope")
            if outer is None:
                break
            scopes.append(outer)
        return scopes

    def children(self) -> list[Node]:
        keys = [field.key for field in self.kind.fields]
        values = [self.fields.get(key) for key in ["file"] * self.kind.has_file_first + keys]
        return [each for each in values if isinstance(each, Node)]

    def body(self) -> str:
        parts: list[str] = []
        for field in self.kind.fields:
            value = self.fields.get(field.key)
            if value is not None:
                parts.append(f"{field.key}: {value if isinstance(value, str) else value.text}")
            elif field.is_always_written:
                parts.append(f"{field.key}: {_EMPTY.get(field.form, '0')}")
        return f"!{self.name}({', '.join(parts)})"


class DebugNodes:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.translated: dict[Attribute, DebugNode] = {}
        self.by_id: dict[Attribute, DebugNode] = {}
        self.by_recursion_id: dict[Attribute, DebugNode] = {}
        self.open_recursions: set[Attribute] = set()
        self.uniqued: dict[str, DebugNode] = {}  # by body
        self.appended: dict[tuple[DebugNode, str], list[Metadata]] = {}  # by node and key

    def node(self, attribute: Any) -> DebugNode:
        node = self.translated.get(attribute)
        if node is not None:
            return node
        recursion = getattr(attribute, "rec_id", None)
        if recursion in self.open_recursions or (recursion and attribute.is_rec_self):
            if recursion not in self.by_recursion_id:
                raise Invalid(f"has debug info that refers to '{recursion}' from outside it")
            return self.by_recursion_id[recursion]
        identity = getattr(attribute, "id", None)
        node = self.by_id.get(identity) if identity is not None else None
        if node is None:
            node = self._translate(attribute, identity, recursion)
        self.translated[attribute] = node
        return node

    def _translate(
        self, attribute: Any, identity: Attribute | None, recursion: Attribute | None
    ) -> DebugNode:
        """The node exists before its fields do, since they may lead back to it."""
        node = self._new(BY_MNEMONIC[attribute.schema.mnemonic])
        if identity is not None:
            self.by_id[identity] = node
        if recursion is not None:
            self.by_recursion_id[recursion] = node
            self.open_recursions.add(recursion)
        if node.name == UNIT:
            self.module.add_named("llvm.dbg.cu", node)
        for field in node.kind.fields:
            stated = getattr(attribute, field.parameter) if field.parameter else None
            value = None if stated is None else self._value(field, stated)
            if value and value != node.kind.implied_tag:
                node.fields[field.key] = value
        if recursion is not None:
            self.open_recursions.remove(recursion)
        self._complete(node, attribute)
        if is_portable():
            self._adapt_to_release(node)
        node.distinct = _is_distinct(attribute, node)
        return node if node.distinct else self._unique(node)

    def _complete(self, node: DebugNode, attribute: Any) -> None:
        """Add what LLVM needs and the attribute does not state."""
        if node.name in _NEEDED and _NEEDED[node.name] not in node.fields:
            mnemonic, key = node.kind.mnemonic, _NEEDED[node.name]
            raise Invalid(f"has a '#llvm.{mnemonic}' without a {key}, which LLVM does not allow")
        if node.name == _GLOBAL:
            node.fields.setdefault("expr", expression_text(None))
        if node.name == SUBPROGRAM:
            if not _VIRTUAL.isdisjoint(attribute.subprogram_flags):
                node.fields["virtualIndex"] = "0"
            if "type" not in node.fields:  # without one, `llc` crashes
                type = self._new(BY_MNEMONIC["di_subroutine_type"])
                type.fields["types"] = self.module.node()
                node.fields["type"] = self._unique(type)

    def _new(self, kind: NodeKind) -> DebugNode:
        node = DebugNode(kind)
        node.text = self.module.later(node)
        return node

    def _unique(self, node: DebugNode) -> DebugNode:
        return self.uniqued.setdefault(node.body(), node)

    def _value(self, field: Field, stated: Any) -> Node | str | None:
        """None or empty for a field that is left out."""
        form = field.form
        if form == "text":
            return quote(stated.value) if stated.value else None
        if form == "number":
            if stated > _MOST.get(field.key, stated):
                raise Invalid(f"has debug info whose '{field.key}' is over {_MOST[field.key]}")
            # Address space 0 is not the lack of one.
            return str(stated) if stated or field.key == "dwarfAddressSpace" else None
        if form == "boolean":
            return "true" if stated else None
        if form == "dwarf":
            return str(stated)
        if form == "keyword":
            return KEYWORDS[field.key].get(stated, str(stated))
        if form == "flags":
            return _flags_text(field.key, stated)
        if form == "nodes":
            if not stated and not field.is_always_written:
                return None
            return self.module.node(*[self._element(each) for each in stated])
        if isinstance(stated, IntegerAttr):
            if form == "bound":
                return str(wrap_signed(stated.value, 64))
            return from_attribute(stated, stated.type).typed
        if isinstance(stated, debug_info.Expression):
            return expression_text(stated)
        return self._element(stated)

    def _element(self, attribute: Any) -> Node | None:
        if not isinstance(attribute, debug_info.Node):
            raise Invalid(f"has debug info that holds '{attribute}' in place of a node")
        if isinstance(attribute, debug_info.NullType):
            return None
        if attribute.schema.mnemonic in BY_MNEMONIC:
            return self.node(attribute)
        annotation: list[StringAttr] = [vars(attribute)[key] for key in ("name", "value")]
        return self.module.node(*[each.value for each in annotation])

    def _adapt_to_release(self, node: DebugNode) -> None:
        """LLVM 22 has no dialects of a language, and a subprogram retains no types or globals."""
        node.fields.pop("dialect", None)
        retained = [each for each in node.listed("retainedNodes") if isinstance(each, DebugNode)]
        if any([each.name not in _RETAINED_IN_RELEASE for each in retained]):
            kept = [each for each in retained if each.name in _RETAINED_IN_RELEASE]
            node.fields["retainedNodes"] = self.module.node(*kept)
            for each in retained:
                if each.name == _GLOBAL:
                    self._append(node.child("unit"), "globals", each)

    def reparented(self, block: DebugNode, scope: DebugNode) -> DebugNode:
        """A copy of a lexical block, inside another scope."""
        copy = self._new(block.kind)
        copy.fields = {**block.fields, "scope": scope}
        return self._unique(copy)

    # Global variables

    def global_variable(self, attribute: Attribute) -> Node:
        """The node of a `di_global_variable_expression`, which its unit or subprogram will list."""
        node = self.node(attribute)
        variable = node.child("var")
        owner = None if variable is None else _owner(variable.child("scope"))
        if owner is not None and owner.name == SUBPROGRAM:
            if not is_portable():
                self._append(owner, "retainedNodes", node)
                return node
            owner = owner.child("unit")
        self._append(owner, "globals", node)
        return node

    def _append(self, owner: DebugNode | None, key: str, node: Node) -> None:
        if owner is not None:
            self.appended.setdefault((owner, key), []).append(node)

    def finish(self) -> None:
        for (owner, key), nodes in self.appended.items():
            owner.fields[key] = self.module.node(*dict.fromkeys(owner.listed(key) + nodes))


def _owner(scope: DebugNode | None) -> DebugNode | None:
    """The unit or the subprogram that lists a global variable of this scope, as upstream has it."""
    if scope is not None and scope.name == "DIModule":
        scope = scope.child("scope")
    elif scope is not None and scope.name == "DICommonBlock":
        subprogram = scope.child("scope")
        scope = None if subprogram is None else subprogram.child("unit")
    elif scope is not None:
        scope = scope.scopes()[-1]
    return scope if scope is not None and scope.name in (UNIT, SUBPROGRAM) else None


def _is_distinct(attribute: Any, node: DebugNode) -> bool:
    if node.name in _DISTINCT or node in node.fields.values():
        return True
    if node.name == SUBPROGRAM:
        return "Definition" in attribute.subprogram_flags
    return node.name == "DICompositeType" and attribute.tag in _DISTINCT_TAGS


def _flags_text(key: str, flags: frozenset[str]) -> str:
    names: list[str] = []
    for name, members in _LEADING_FLAGS.items():
        if flags.issuperset(members):
            names.append(name)
            flags = flags.difference(members)
    known = debug_info.FLAGS if key == "flags" else debug_info.SUBPROGRAM_FLAGS
    names += [name for name in known.bits if name in flags]
    return " | ".join([FLAG_PREFIXES[key] + name for name in names])
