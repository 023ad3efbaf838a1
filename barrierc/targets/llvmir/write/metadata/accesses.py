"""The metadata that tells LLVM about memory accesses: aliasing, and what a pointer reaches."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.dialects.llvm.attributes import is_a
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import ArrayAttr, StringAttr
from barrierc.ir.builtin.types import I64
from barrierc.ir.diagnostics import WARNING, Diagnostic, Invalid, report
from barrierc.ir.terms import Attribute
from barrierc.targets.llvmir.write.builder import Builder
from barrierc.targets.llvmir.write.module import Metadata, Module, Node
from barrierc.targets.llvmir.write.values import integer

_ACCESSES = {"load", "store", "fence", "atomicrmw", "cmpxchg", "call"}

Maker = Callable[[Module, Any], Node]


def once(make: Maker) -> Maker:
    """An attribute stands for one node wherever it appears, which matters for a distinct one."""

    def remembered(module: Module, attribute: Any) -> Node:
        if attribute not in module.translated:
            module.translated[attribute] = make(module, attribute)
        node: Node = module.translated[attribute]
        return node

    return remembered


def self_named(module: Module, *operands: Metadata) -> Node:
    node = module.distinct_node(*operands)
    node.operands.insert(0, node)
    return node


def text_of(value: StringAttr | str | None) -> list[str]:
    """An optional string, as a list."""
    return [] if value is None else [value.value if isinstance(value, StringAttr) else value]


def _identified(module: Module, id: Attribute | str | None, *operands: Metadata) -> Node:
    if isinstance(id, (StringAttr, str)):
        return module.node(*text_of(id), *operands)
    return self_named(module, *operands)


@once
def access_group(module: Module, group: Any) -> Node:
    return module.distinct_node()


@once
def _domain(module: Module, domain: Any) -> Node:
    return _identified(module, domain.id, *text_of(domain.description))


@once
def _scope(module: Module, scope: Any) -> Node:
    return _identified(module, scope.id, _domain(module, scope.domain), *text_of(scope.description))


def scope_list(module: Module, scopes: Sequence[Any]) -> Node:
    return module.node(*[_scope(module, each) for each in scopes])


@once
def _tbaa_type(module: Module, type: Any) -> Node:
    members: list[Metadata] = []
    for member in getattr(type, "members", ()):
        members += [_tbaa_type(module, member.type_desc), integer(member.offset, I64)]
    return _identified(module, type.id, *members)


def _check_access_path(tag: Any) -> None:
    """From the base type, the members at the tag's offset must lead to the access type."""
    type, offset = tag.base_type, tag.offset
    while type is not tag.access_type:
        members = [each for each in getattr(type, "members", ()) if each.offset <= offset]
        if not members:
            break
        type, offset = members[-1].type_desc, offset - members[-1].offset
    if type is not tag.access_type or offset:
        raise Invalid(f"has a TBAA tag whose base type has no such member at offset {tag.offset}")
    while members := getattr(type, "members", []):
        if len(members) > 1 or members[0].offset:
            raise Invalid("has a TBAA tag whose access type is not a scalar")
        type = members[0].type_desc


def _tbaa_tag(module: Module, tag: Any) -> Node:
    _check_access_path(tag)
    types = [_tbaa_type(module, each) for each in (tag.base_type, tag.access_type)]
    return module.node(*types, integer(tag.offset, I64), *[integer(1, I64)] * tag.constant)


def _listed(b: Builder, name: str) -> Sequence[Any]:
    stated = b.op.signature.properties.get(name)
    return stated.elements if isinstance(stated, ArrayAttr) else ()


def attach_aliasing(b: Builder) -> None:
    module = b.module
    if groups := [access_group(module, each) for each in _listed(b, "access_groups")]:
        b.attach("llvm.access.group", groups[0] if len(groups) == 1 else module.node(*groups))
    for name, kind in (("alias_scopes", "alias.scope"), ("noalias_scopes", "noalias")):
        if scopes := _listed(b, name):
            b.attach(kind, scope_list(module, scopes))
    tags = _listed(b, "tbaa")
    if len(tags) == 1:
        b.attach("tbaa", _tbaa_tag(module, tags[0]))
    elif tags:
        b.uncached()
        message = (
            "TBAA access tags were not translated, because LLVM IR only supports a single tag "
            "per instruction"
        )
        report(Diagnostic(b.op.location, message, WARNING))


def attach_dereferenceable(b: Builder) -> None:
    stated = b.op.get("dereferenceable")
    kind = "dereferenceable_or_null" if stated.may_be_null else "dereferenceable"
    b.attach(kind, b.module.node(integer(stated.bytes, I64)))


def attach_relaxations(b: Builder, stated: Attribute) -> None:
    """Memory model relaxation annotations."""
    tags: Sequence[Any] = stated.elements if isinstance(stated, ArrayAttr) else [stated]
    if not all(is_a(tag, "mmra_tag") for tag in tags):
        if isinstance(stated, ArrayAttr):
            raise Invalid("MMRA annotations array contains value that isn't an MMRA tag")
        raise Invalid("llvm.mmra is something other than an MMRA tag or an array of them")
    nodes = [b.module.node(tag.prefix, tag.suffix) for tag in tags]
    if nodes:
        words = b.instructions[-1].text.split()[:4] if b.instructions else ["fence"]
        if _ACCESSES.isdisjoint(words):
            raise Invalid("has an MMRA tag, but does not touch memory")
        b.attach("mmra", nodes[0] if len(nodes) == 1 else b.module.node(*nodes))
