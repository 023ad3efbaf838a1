"""All there is to an op but its values, successors and regions.

Compiler output repeats a few signatures many times, so checks and templates are made per
signature, not per op.
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.builtin.attributes import DenseArrayAttr, dense_array, in_name_order
from barrierc.ir.builtin.types import I32
from barrierc.ir.constraints import ONE, Constraint
from barrierc.ir.declaration import OPERAND_SEGMENTS, RESULT_SEGMENTS, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type, weakly_interned

Attributes = dict[str, Attribute]
Span = tuple[int, int]

NO_ATTRIBUTES: Final[Attributes] = {}


@mypyc_attr(weakrefs=True)
class Signature:
    """Interned by `signature`, and never changed: neither are its lists and dictionaries."""

    def __init__(
        self,
        definition: OpDef,
        operand_types: list[Type],
        result_types: list[Type],
        properties: Attributes,
        discardable: Attributes,
    ) -> None:
        self.definition = definition
        self.name = definition.name
        self.operand_types = operand_types
        self.result_types = result_types
        self.properties = properties
        self.discardable = discardable
        self.is_large = False  # as a `Term` may be
        self.verified = False
        self.self_contained = False  # verified, and no check needs to see the op in its place
        self._operand_spans: dict[str, Span] | None = None
        self._result_spans: dict[str, Span] | None = None
        self._successor_spans: list[Span] | None = None

    def get(self, name: str) -> Any:
        """The Python value of a declared attribute; its default or None where absent."""
        kind = self.definition.attributes[name]
        attribute = self.properties.get(name)
        return kind.absent if attribute is None else kind.decode(attribute)

    def attribute(self, name: str) -> Attribute | None:
        found = self.properties.get(name)
        return self.discardable.get(name) if found is None else found

    def operand_spans(self) -> dict[str, Span]:
        spans = self._operand_spans
        if spans is None:
            segments = self.properties.get(OPERAND_SEGMENTS)
            definition, count = self.definition, len(self.operand_types)
            spans = _shared_spans(definition.operands, count, segments, definition.operand_layouts)
            self._operand_spans = spans
        return spans

    def result_spans(self) -> dict[str, Span]:
        spans = self._result_spans
        if spans is None:
            segments = self.properties.get(RESULT_SEGMENTS)
            definition, count = self.definition, len(self.result_types)
            spans = _shared_spans(definition.results, count, segments, definition.result_layouts)
            self._result_spans = spans
        return spans

    def types_of(self, name: str) -> list[Type]:
        """The types of an operand or result group."""
        types, start, end = self._place_of(name)
        return types[start:end]

    def _place_of(self, name: str) -> tuple[list[Type], int, int]:
        if name in self.definition.operands:
            start, end = self.operand_spans()[name]
            return self.operand_types, start, end
        start, end = self.result_spans()[name]
        return self.result_types, start, end

    def type_of(self, name: str) -> Any:
        """The type of one operand or result; None for an absent optional one.

        Its class is whatever the declared constraint promises, so the caller may name that.
        """
        types, start, end = self._place_of(name)
        return types[start] if 0 <= start < min(end, len(types)) else None

    def count(self, name: str) -> int:
        return len(self.types_of(name))

    def successor_spans(self) -> list[Span]:
        """Where, among the operands, those passed to each successor lie."""
        spans = self._successor_spans
        if spans is None:
            spans = []
            for successor in self.definition.successors.values():
                start, end = self.operand_spans().get(successor.operands, (0, 0))
                for size in self.get(successor.segments) if successor.variadic else [end - start]:
                    spans.append((start, start + size))
                    start += size
            self._successor_spans = spans
        return spans

    def successor_span(self, index: int) -> Span:
        spans = self.successor_spans()
        return spans[index] if index < len(spans) else (0, 0)


def _shared_spans(
    groups: dict[str, Constraint],
    count: int,
    segments: Attribute | None,
    known: dict[object, dict[str, Span]],
) -> dict[str, Span]:
    key: object = segments if isinstance(segments, DenseArrayAttr) else count
    spans = known.get(key)
    if spans is None:
        spans = known[key] = _spans(groups, count, segments)
    return spans


def _spans(
    groups: dict[str, Constraint], count: int, segments: Attribute | None
) -> dict[str, Span]:
    variable = len([group for group in groups.values() if group.arity != ONE])
    share = (count - len(groups) + variable) // variable if variable else 0
    spans: dict[str, Span] = {}
    start = 0
    for name, group in groups.items():
        if isinstance(segments, DenseArrayAttr):
            size = segments.values[len(spans)]
        else:
            size = 1 if group.arity == ONE else share
        spans[name] = (start, start + size)
        start += size
    return spans


_SIGNATURES: Final[dict[tuple[object, ...], Signature]] = {}
NAMES_MET: Final[set[str]] = set()  # no op of another name has ever been made


def signature(
    definition: OpDef,
    operand_types: list[Type],
    result_types: list[Type],
    properties: Attributes,
    discardable: Attributes,
) -> Signature:
    """The one signature with these parts. It may keep them, so do not change them afterwards."""
    parts: list[object] = [definition, len(operand_types)]
    for type in operand_types:  # compiled, `extend` is slower than this for a few items
        parts.append(type)
    for type in result_types:
        parts.append(type)
    if properties:
        _add_entries(parts, properties)
    if discardable:
        parts.append(None)
        _add_entries(parts, discardable)
    key = tuple(parts)
    found = _SIGNATURES.get(key)
    if found is None:
        found = Signature(
            definition,
            operand_types,
            result_types,
            properties or NO_ATTRIBUTES,
            discardable or NO_ATTRIBUTES,
        )
        NAMES_MET.add(definition.name)
        if _any_large(properties) or _any_large(discardable):
            found.is_large = True
            shared: Signature = weakly_interned().setdefault(key, found)
            return shared
        _SIGNATURES[key] = found
    return found


def _any_large(attributes: Attributes) -> bool:
    return any(attribute.is_large for attribute in attributes.values())


def _add_entries(parts: list[object], attributes: Attributes) -> None:
    for name, attribute in in_name_order(attributes).items():
        parts.append(name)
        parts.append(attribute)


def split_attributes(definition: OpDef, attributes: Attributes) -> tuple[Attributes, Attributes]:
    """The properties, with their defaults filled in, and the discardable attributes."""
    properties: Attributes = {}
    discardable: Attributes = {}
    for name, attribute in attributes.items():
        (properties if definition.owns(name) else discardable)[name] = attribute
    for name in definition.populated:
        default = definition.attributes[name].default_attribute
        if default is not None and name not in properties:
            properties[name] = default
    return properties, discardable


def segment_sizes(sizes: Sequence[int]) -> DenseArrayAttr:
    return dense_array(sizes, I32)


def complete_types(definition: OpDef, types: dict[str, list[Type]], properties: Attributes) -> None:
    """Add the operand and result types that the traits imply, keyed by field name."""
    for name, type in definition.fixed_types:
        if name not in types:
            types[name] = [type]
    known = -1
    while known < len(types) < len(definition.value_groups):
        known = len(types)
        for trait in definition.traits:
            trait.infer(definition, types, properties)


def infer_results(
    definition: OpDef,
    types: dict[str, list[Type]],
    operand_types: list[Type],
    properties: Attributes,
) -> list[Type]:
    """The result types, from what `complete_types` found or else from the op's inferrer."""
    results: list[Type] = []
    for name, group in definition.results.items():
        known = types.get(name)
        if known is not None:
            results.extend(known)
        elif definition.infer_results is not None:
            partial = Signature(definition, operand_types, [], properties, NO_ATTRIBUTES)
            return list(definition.infer_results(partial))
        elif group.arity == ONE:
            raise Invalid(f"cannot tell the type of result '{name}'")
    if definition.segmented_results and RESULT_SEGMENTS not in properties:
        sizes = [len(types.get(name, ())) for name in definition.results]
        properties[RESULT_SEGMENTS] = segment_sizes(sizes)
    return results
