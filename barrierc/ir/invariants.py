"""Checks an op against its declaration."""

from __future__ import annotations

from barrierc.ir.builtin.attributes import DenseArrayAttr
from barrierc.ir.builtin.types import I32
from barrierc.ir.constraints import ONE, OPTIONAL, Constraint
from barrierc.ir.declaration import OPERAND_SEGMENTS, RESULT_SEGMENTS
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature, Span
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation


def check_counts(op: Signature) -> None:
    """Once these pass, the op's groups can be told apart."""
    definition = op.definition
    results, operands = len(op.result_types), len(op.operand_types)
    variable = definition.variable_results
    fixed = len(definition.results) - variable
    if results < fixed or (results > fixed and not variable):
        if variable:
            raise Invalid(f"expected {fixed} or more results")
        wording = {0: "requires zero results", 1: "requires one result"}
        raise Invalid(wording.get(fixed, f"expected {fixed} results"))
    variable = definition.variable_operands
    fixed = len(definition.operands) - variable
    if operands < fixed or (operands > fixed and not variable):
        if variable:
            raise Invalid(f"expected {fixed} or more operands, but found {operands}")
        wording = {0: "requires zero operands", 1: "requires a single operand"}
        raise Invalid(wording.get(fixed, f"expected {fixed} operands, but found {operands}"))
    if definition.segmented_operands:
        _check_segments(op, OPERAND_SEGMENTS, "operand", definition.operands, operands)
    elif variable > 1 and (operands - fixed) % variable:
        raise Invalid("requires its variadic operand groups to have the same size")
    if definition.segmented_results:
        _check_segments(op, RESULT_SEGMENTS, "result", definition.results, results)


def _check_segments(
    op: Signature, name: str, noun: str, groups: dict[str, Constraint], count: int
) -> None:
    segments = op.properties.get(name)
    if segments is None:
        if count:
            raise _wrong_total(name, noun, count, 0)
        return
    if not (isinstance(segments, DenseArrayAttr) and segments.element is I32):
        raise Invalid(f"requires dense i32 array attribute '{name}'")
    sizes = segments.values
    if len(sizes) != len(groups):
        raise Invalid(
            f"'{name}' attribute for specifying {noun} segments must have {len(groups)} elements, "
            f"but got {len(sizes)}"
        )
    if any(size < 0 for size in sizes):
        raise Invalid(f"'{name}' attribute cannot have negative elements")
    if sum(sizes) != count:
        raise _wrong_total(name, noun, count, sum(sizes))
    for index, group in enumerate(groups.values()):
        if group.arity == ONE and sizes[index] != 1:
            start = sum(sizes[:index])
            raise Invalid(
                f"{noun} group starting at #{start} requires 1 element, but found {sizes[index]}"
            )


def _wrong_total(name: str, noun: str, count: int, total: int) -> Invalid:
    return Invalid(
        f"{noun} count ({count}) does not match with the total size ({total}) specified in "
        f"attribute '{name}'"
    )


def check_constraints(op: Signature) -> None:
    definition = op.definition
    if not _has_valid_attributes(op):
        raise _first_attribute_fault(op)
    if definition.variable_operands or definition.variable_results:
        _check_groups("operand", definition.operands, op.operand_spans(), op.operand_types)
        _check_groups("result", definition.results, op.result_spans(), op.result_types)
    else:
        for index, type in enumerate(op.operand_types):
            _check_type("operand", index, definition.constraints[index], type)
        first = len(op.operand_types)
        for index, type in enumerate(op.result_types):
            _check_type("result", index, definition.constraints[first + index], type)
    for successor in definition.successors.values():
        if successor.operands and successor.variadic:
            sizes = op.get(successor.segments)
            count = op.count(successor.operands)
            if sum(sizes) != count or any(size < 0 for size in sizes):
                raise _wrong_total(successor.segments, successor.operands, count, sum(sizes))


def _has_valid_attributes(op: Signature) -> bool:
    for name, attribute in op.properties.items():
        kind = op.definition.attributes.get(name)
        if kind is not None and not kind.accepts(attribute):
            return False
    return all(name in op.properties for name in op.definition.required)


def _first_attribute_fault(op: Signature) -> Invalid:
    """Upstream looks for missing attributes first, and goes in alphabetical order."""
    declared = op.definition.attributes
    names = sorted(declared, key=lambda name: (name in op.properties, name))
    name = next(name for name in names if declared[name].fault(name, op.properties.get(name)))
    return Invalid(declared[name].fault(name, op.properties.get(name)), declared[name].help)


def _check_groups(
    noun: str, groups: dict[str, Constraint], spans: dict[str, Span], types: list[Type]
) -> None:
    for name, group in groups.items():
        start, end = spans[name]
        if group.arity == OPTIONAL and end - start > 1:
            raise Invalid(
                f"{noun} group starting at #{start} requires 0 or 1 element, "
                f"but found {end - start}"
            )
        for index in range(start, end):
            _check_type(noun, index, group, types[index])


def _check_type(noun: str, index: int, group: Constraint, type: Type) -> None:
    if type is not group.last_accepted and not group.accepts(type):
        raise Invalid(f"{noun} #{index} must be {group.summary}, but got '{type}'")
    group.last_accepted = type


def check_region_and_successor_counts(op: Operation) -> None:
    if op.regions or op.definition.regions:
        _check_region_count(op)
    if len(op.successors) != len(op.definition.successors):
        _check_successor_count(op)


def _check_region_count(op: Operation) -> None:
    regions = list(op.definition.regions.values())
    fixed = len([kind for kind in regions if not kind.variadic])
    if len(op.regions) < fixed or (len(op.regions) > fixed and fixed == len(regions)):
        if fixed < len(regions):
            raise Invalid(f"expected {fixed} or more regions")
        wording = {0: "requires zero regions", 1: "requires one region"}
        raise Invalid(wording.get(fixed, f"expected {fixed} regions"))


def _check_successor_count(op: Operation) -> None:
    successors = op.definition.successors
    fixed = len([each for each in successors.values() if not each.variadic])
    found = len(op.successors)
    if found < fixed or (found > fixed and fixed == len(successors)):
        least = "at least " if fixed < len(successors) else ""
        noun = "successor" if fixed == 1 and not least else "successors"
        raise Invalid(f"requires {least}{fixed} {noun} but found {found}")


def check_regions(op: Operation) -> None:
    names = list(op.definition.regions)
    for index, region in enumerate(op.regions):
        name = names[min(index, len(names) - 1)]
        kind = op.definition.regions[name]
        if len(region.blocks) < kind.fewest or (
            kind.most is not None and len(region.blocks) > kind.most
        ):
            raise Invalid(f"region #{index} ('{name}') failed to verify constraint: {kind.summary}")


def check_branch_operands(op: Operation) -> None:
    signature = op.signature
    if len(signature.successor_spans()) != len(op.successors):
        last = list(op.definition.successors.values())[-1]
        if last.operands:
            raise Invalid(f"'{last.segments}' must have an element for each successor it describes")
    for index, block in enumerate(op.successors):
        start, end = signature.successor_span(index)
        if end - start != len(block.arguments):
            raise Invalid(
                f"branch has {end - start} operands for successor #{index}, but target block "
                f"has {len(block.arguments)}",
                bare=True,
            )
        for position, argument in enumerate(block.arguments):
            if argument.type is not signature.operand_types[start + position]:
                message = f"type mismatch for bb argument #{position} of successor #{index}"
                raise Invalid(message, bare=True)
