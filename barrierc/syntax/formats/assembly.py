"""Works out the signature of an op whose text has been read into a draft."""

from __future__ import annotations

from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import DenseArrayAttr, dictionary_attr
from barrierc.ir.builtin.types import FunctionType
from barrierc.ir.constraints import ONE
from barrierc.ir.declaration import OPAQUE_PROPERTIES, OPERAND_SEGMENTS, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import (
    Attributes,
    Signature,
    complete_types,
    infer_results,
    segment_sizes,
    signature,
    split_attributes,
)
from barrierc.ir.terms import Attribute, Type
from barrierc.syntax.core import properties_of
from barrierc.syntax.reader import ALL_OPERANDS, ALL_RESULTS, Draft, Use
from barrierc.syntax.releases import SYMBOL_ATTRIBUTES, convert_properties

_NO_USES: Final[list[Use]] = []


def assemble_custom(draft: Draft) -> tuple[Signature, list[Use]]:
    definition, types = draft.definition, draft.types
    _check_kinds(draft)
    properties, discardable = split_attributes(definition, draft.attributes)
    if ALL_OPERANDS in draft.operands:
        _divide_operands(draft)
    names = definition.operand_names
    groups = [draft.operands.get(name, _NO_USES) for name in names]
    uses = groups[0] if len(groups) == 1 else [use for group in groups for use in group]
    if definition.segmented_operands and (
        ALL_OPERANDS not in draft.operands or OPERAND_SEGMENTS not in properties
    ):
        properties[OPERAND_SEGMENTS] = segment_sizes([len(group) for group in groups])

    result_types = types.pop(ALL_RESULTS) if ALL_RESULTS in types else None
    if ALL_OPERANDS in types:
        _divide_types(draft, groups, len(uses))
    spelled = [name in types for name in names]
    complete_types(definition, types, properties)
    operand_types: list[Type] = []
    for index, name in enumerate(names):
        operand_types.extend(_group_types(draft, name, len(groups[index]), spelled[index]))
    if result_types is None:
        result_types = infer_results(definition, types, operand_types, properties)
    return signature(definition, operand_types, result_types, properties, discardable), uses


def _check_kinds(draft: Draft) -> None:
    """Type inference reads the attributes, so they are checked before it, as upstream does."""
    definition = draft.definition
    if definition.infer_results is None:
        return
    for name, kind in definition.attributes.items():
        attribute = draft.attributes.get(name)
        fault = kind.fault(name, attribute)
        if fault:
            raise Invalid(f"'{definition.name}' op {fault}")


def _check_count(operands: int, types: int) -> None:
    if operands != types:
        raise Invalid(
            f"number of operands and types do not match: got {operands} operands and {types} types"
        )


def _divide_operands(draft: Draft) -> None:
    """Share out an `operands` list. The verifier will object if it has the wrong length."""
    uses = draft.operands[ALL_OPERANDS]
    declared = draft.definition.operands
    spare = max(0, len(uses) - len([each for each in declared.values() if each.arity == ONE]))
    start = 0
    name = ""
    for name, group in declared.items():
        size = 1
        if group.arity != ONE:
            size, spare = spare, 0
        draft.operands[name] = uses[start : start + size]
        start += size
    if not name:
        _check_count(len(uses), 0)
    elif spare:
        draft.operands[name].extend(uses[start:])


def _divide_types(draft: Draft, groups: list[list[Use]], count: int) -> None:
    types = draft.types.pop(ALL_OPERANDS)
    _check_count(count, len(types))
    start = 0
    for index, name in enumerate(draft.definition.operands):
        draft.types[name] = types[start : start + len(groups[index])]
        start += len(groups[index])


def _group_types(draft: Draft, name: str, count: int, spelled: bool) -> list[Type]:
    types = draft.types.get(name)
    if not types:
        only = draft.definition.operands[name].only
        types = [] if only is None or spelled else [only]
    if len(types) == 1 and not spelled:
        return types if count == 1 else types * count
    if count or spelled:
        _check_count(count, len(types))
        return types
    return []


def assemble_generic(draft: Draft, parts: list[Any]) -> tuple[Signature, list[Use]]:
    """`parts` are the children of the rule `generic_op`."""
    uses, successors, stated, _, attributes, type = parts
    definition = draft.definition
    if not isinstance(type, FunctionType):
        raise Invalid("expected function type")
    if len(type.inputs) != len(uses):
        plural = "" if len(uses) == 1 else "s"
        raise Invalid(f"expected {len(uses)} operand type{plural} but had {len(type.inputs)}")
    draft.successors = successors or []
    if definition.registered:
        given: Attributes = {} if stated is None else _properties(definition, stated)
        properties, discardable = split_attributes(
            definition, {**draft.attributes, **given, **(attributes or {})}
        )
    else:
        properties = {} if stated is None else {OPAQUE_PROPERTIES: stated}
        discardable = attributes or {}
    operand_types, result_types = list(type.inputs), list(type.results)
    return signature(definition, operand_types, result_types, properties, discardable), uses


def _properties(definition: OpDef, stated: Attribute) -> Attributes:
    given = properties_of(stated)
    for name, value in given.items():
        if not _fits(definition, name, value):
            return _foreign_properties(definition, given)
    return given


def _fits(definition: OpDef, name: str, value: Attribute) -> bool:
    kind = definition.attributes.get(name)
    if kind is not None:
        return kind.accepts(value)
    if name == OPERAND_SEGMENTS and isinstance(value, DenseArrayAttr):
        return definition.segmented_operands and len(value.values) == len(definition.operands)
    return definition.owns(name)


def _foreign_properties(definition: OpDef, given: Attributes) -> Attributes:
    converted = convert_properties(definition, given)
    for name in converted:
        if not (definition.owns(name) or name in SYMBOL_ATTRIBUTES):
            raise Invalid(
                f"invalid properties {dictionary_attr(given)} for op {definition.name}: "
                f"it has no property '{name}'"
            )
    return converted
