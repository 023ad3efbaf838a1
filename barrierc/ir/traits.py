"""The traits that several dialects use."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import (
    ShapedType,
    TensorType,
    VectorType,
    element_of,
    shapes_compatible,
)
from barrierc.ir.constraints import OPTIONAL
from barrierc.ir.declaration import PREDICATE, STRUCTURE, OpDef, Trait, TreeTrait
from barrierc.ir.diagnostics import Invalid, note
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value


def _field_types(op: Signature, name: str) -> list[Type]:
    if name not in op.definition.attributes:
        return op.types_of(name)
    return _attribute_types(op.properties, name)


def _attribute_types(properties: Mapping[str, Attribute], name: str) -> list[Type]:
    attribute = properties.get(name)
    type = None if attribute is None else attribute.value_type()
    return [] if type is None else [type]


def _share_type(
    op: OpDef,
    names: list[str],
    types: dict[str, list[Type]],
    properties: Mapping[str, Attribute],
) -> None:
    for source in names:
        known = types.get(source)
        if not known and source in properties:
            known = _attribute_types(properties, source)
        if known:
            shared = known if len(known) == 1 else known[:1]
            for name in names:
                if name not in types and name not in op.attributes:
                    types[name] = shared
            return


@mypyc_attr(allow_interpreted_subclasses=True)
class Predicate(Trait):
    """A condition that ties the declared fields together."""

    def stage(self) -> int:
        return PREDICATE


class Structure(TreeTrait):
    """A condition on the tree that the other checks may take for granted."""

    def stage(self) -> int:
        return STRUCTURE


class Holds(Predicate):
    """A condition on the signature; the error is "failed to verify that <summary>"."""

    def __init__(self, summary: str, holds: Callable[[Signature], bool]) -> None:
        self.summary = summary
        self.holds = holds

    def verify(self, op: Signature) -> None:
        if not self.holds(op):
            raise Invalid(f"failed to verify that {self.summary}")


class SameType(Predicate):
    """These operands, results and typed attributes have one type, so a format spells just one."""

    def __init__(self, *names: str, message: str = "") -> None:
        self.names = list(names)
        self.message = message

    def verify(self, op: Signature) -> None:
        types = [type for name in self.names for type in _field_types(op, name)]
        if any(type is not types[0] for type in types):
            fields = "{" + ", ".join(self.names) + "}"
            raise Invalid(self.message or f"failed to verify that all of {fields} have same type")

    def infer(
        self, op: OpDef, types: dict[str, list[Type]], properties: Mapping[str, Attribute]
    ) -> None:
        _share_type(op, self.names, types, properties)


class SameTypeThroughout(Trait):
    """All operands, and perhaps all results, have one type."""

    def __init__(self, with_results: bool, message: str) -> None:
        self.with_results = with_results
        self.message = message

    def verify(self, op: Signature) -> None:
        types = op.operand_types + op.result_types if self.with_results else op.operand_types
        for type in types:
            if type is not types[0] and not (
                self.with_results and _interchangeable(type, types[0])
            ):
                raise Invalid(self.message)

    def infer(
        self, op: OpDef, types: dict[str, list[Type]], properties: Mapping[str, Attribute]
    ) -> None:
        names = op.value_groups if self.with_results else op.operand_names
        _share_type(op, names, types, properties)


def _interchangeable(first: Type, second: Type) -> bool:
    """Tensors that differ only in what they know of their shape."""
    return (
        isinstance(first, TensorType)
        and isinstance(second, TensorType)
        and first.element is second.element
        and first.encoding is second.encoding
        and shapes_compatible(first, second)
    )


SAME_OPERANDS_AND_RESULT_TYPE: Final = SameTypeThroughout(
    True, "requires the same type for all operands and results"
)
SAME_OPERAND_TYPES: Final = SameTypeThroughout(False, "requires all operands to have the same type")


@mypyc_attr(allow_interpreted_subclasses=True)
class DerivedType(Predicate):
    """The type of `target` is `derive(type of source)`; a list where `target` is variadic.

    `derive` may assume that the source meets its constraint. `source` may be a typed attribute.
    """

    def __init__(
        self, target: str, source: str, derive: Callable[[Any], Any], summary: str
    ) -> None:
        self.target = target
        self.source = source
        self.derive = derive
        self.summary = summary

    def derived(self, source: Type) -> list[Type]:
        derived = self.derive(source)
        return [derived] if isinstance(derived, Type) else list(derived)

    def verify(self, op: Signature) -> None:
        source, actual = _field_types(op, self.source), op.types_of(self.target)
        group = op.definition.operands.get(self.target) or op.definition.results[self.target]
        if source and (actual or group.arity != OPTIONAL) and actual != self.derived(source[0]):
            raise Invalid(f"failed to verify that {self.summary}")

    def infer(
        self, op: OpDef, types: dict[str, list[Type]], properties: Mapping[str, Attribute]
    ) -> None:
        source = types.get(self.source) or _attribute_types(properties, self.source)
        if source and self.target not in types:
            declared = op.operands.get(self.source) or op.results.get(self.source)
            if declared is not None and not declared.accepts(source[0]):
                raise Invalid(f"'{self.source}' must be {declared.summary}, but got '{source[0]}'")
            types[self.target] = self.derived(source[0])


class Check(Trait):
    """A reusable signature verifier."""

    def __init__(self, check: Callable[[Signature], None]) -> None:
        self.check = check

    def verify(self, op: Signature) -> None:
        self.check(op)


def _all_shapes_compatible(types: Sequence[Type]) -> bool:
    scalable = {type.scalable for type in types if isinstance(type, VectorType)}
    return len(scalable) <= 1 and all(shapes_compatible(a, b) for a in types for b in types)


def _check_same_shape(op: Signature) -> None:
    if not _all_shapes_compatible(op.operand_types + op.result_types):
        raise Invalid("requires the same shape for all operands and results")


def _check_same_element(op: Signature) -> None:
    if len({element_of(type) for type in op.operand_types + op.result_types}) > 1:
        raise Invalid("requires the same element type for all operands and results")


def _check_elementwise(op: Signature) -> None:
    operands = [each for each in op.operand_types if isinstance(each, ShapedType)]
    results = [each for each in op.result_types if isinstance(each, ShapedType)]
    if not (operands or results):
        return
    if results and not operands:
        raise Invalid("if a result is non-scalar, then at least one operand must be non-scalar")
    if operands and not results:
        raise Invalid(
            "if an operand is non-scalar, then there must be at least one non-scalar result"
        )
    if operands and len(results) != len(op.result_types):
        raise Invalid("if an operand is non-scalar, then all results must be non-scalar")
    shaped = operands + results
    if len({type(each) for each in shaped}) > 1 or not _all_shapes_compatible(shaped):
        raise Invalid("all non-scalar operands/results must have the same shape and base type")


SAME_OPERANDS_AND_RESULT_SHAPE: Final = Check(_check_same_shape)
SAME_OPERANDS_AND_RESULT_ELEMENT: Final = Check(_check_same_element)
ELEMENTWISE: Final = Check(_check_elementwise)


def _check_containers(op: Signature) -> None:
    """Types that agree but for their kind or scalability get the more telling message."""
    if not isinstance(op.result_types[0], ShapedType):
        return
    types = [*op.operand_types, *op.result_types]
    shaped = [each for each in types if isinstance(each, ShapedType)]
    if shaped == types and len({(each.shape, each.element) for each in shaped}) == 1:
        ELEMENTWISE.verify(op)


def _check_exact_types(op: Signature) -> None:
    """A fold may put any operand in the result's place, so tensors must know the same sizes."""
    first = op.operand_types[0]
    if op.result_types[0] is not first:
        raise Invalid(
            f"inferred type(s) '{first}' are incompatible with return type(s) of operation "
            f"'{op.result_types[0]}'"
        )
    for type in op.operand_types + op.result_types:
        if type is not first:
            raise Invalid(SAME_OPERANDS_AND_RESULT_TYPE.message)


ONE_EXACT_TYPE: Final = (
    Check(_check_containers),
    SAME_OPERANDS_AND_RESULT_TYPE,
    Check(_check_exact_types),
)


class HasParent(Structure):
    def __init__(self, *names: str) -> None:
        self.names = names

    def verify_op(self, op: Operation) -> None:
        parent = op.parent()
        if parent is None or parent.name not in self.names:
            choice = "to be one of " if len(self.names) > 1 else ""
            raise Invalid(f"expects parent op {choice}'{', '.join(self.names)}'")


class SingleBlock(Structure):
    """Each region has at most one block. A format adds and omits its `terminator`, if named."""

    def __init__(self, terminator: str = "") -> None:
        self.terminator = terminator

    def verify_op(self, op: Operation) -> None:
        for index, region in enumerate(op.regions):
            if len(region.blocks) > 1:
                raise Invalid(f"expects region #{index} to have 0 or 1 blocks")
            if self.terminator and region.blocks and region.entry.last is None:
                raise Invalid("expects a non-empty block")

    def verify_regions(self, op: Operation) -> None:
        for region in op.regions:
            last = region.entry.last if region.blocks else None
            if self.terminator and last is not None and last.name != self.terminator:
                implied = (
                    "in custom textual format, the absence of terminator implies "
                    f"'{self.terminator}'"
                )
                raise Invalid(
                    f"expects regions to end with '{self.terminator}', found '{last.name}'",
                    notes=[note(op.location, implied)],
                )


class NoRegionArguments(TreeTrait):
    def verify_op(self, op: Operation) -> None:
        for index, region in enumerate(op.regions):
            if region.blocks and region.entry.arguments:
                which = f"region #{index}" if len(op.regions) > 1 else "region"
                raise Invalid(f"{which} should have no arguments")


NO_REGION_ARGUMENTS: Final = NoRegionArguments()


class Constant(Trait):
    """The op's one result is the attribute `value_of(signature)`."""

    def __init__(self, value_of: Callable[[Signature], Attribute]) -> None:
        self.value_of = value_of


CONSTANT: Final = Constant(lambda op: op.properties["value"])


def constant_of(value: Value) -> Attribute | None:
    op = value.op
    if op is None or op.operand_count():
        return None
    trait = op.definition.find(Constant)
    return None if trait is None else trait.value_of(op.signature)


def constant_integer(value: Value) -> int | None:
    constant = constant_of(value)
    return constant.value if isinstance(constant, IntegerAttr) else None
