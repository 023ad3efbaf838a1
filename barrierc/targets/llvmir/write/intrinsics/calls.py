"""Calls the intrinsic that an `Intrinsic` trait describes."""

from __future__ import annotations

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import UNIT, FloatAttr, IntegerAttr
from barrierc.ir.builtin.types import I32, integer, scalar_named
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.write import values
from barrierc.targets.llvmir.write.builder import Builder, Call
from barrierc.targets.llvmir.write.values import Constant, Number, Operand

_FASTMATH: Final = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
_BUNDLES: Final = "op_bundle_operands"
_PARAMETER_ATTRIBUTES: Final = ("arg_attrs", "res_attrs", "range")
_ALIASING: Final = ("access_groups", "alias_scopes", "noalias_scopes", "tbaa")


def call_declared(
    b: Builder, intrinsic: Intrinsic, parts: Call | None = None, type: Type | None = None
) -> Operand:
    op = b.op
    parts = parts or Call()
    b.result_type = type or intrinsic.returns or b.result_type
    arguments: list[Operand] = []
    places: dict[int, int] = {}  # of the op's operands among the arguments
    for field in intrinsic.fields(op.signature.definition):
        name, _, detail = field.partition(":")
        if name not in op.signature.definition.operands:
            is_fixed = name == "false"
            arguments.append(
                values.boolean(False) if is_fixed else attribute_argument(op, name, detail)
            )
            continue
        start, end = op.signature.operand_spans()[name]
        for position in range(start, end):
            places[position] = len(arguments)
            operand = b.operands[position]
            arguments.append(immediate_operand(b, operand, name) if detail else operand)
    overloads = [_overloaded_type(b, field) for field in intrinsic.overloads.split()]
    describe_call(b, parts, places)
    result = b.intrinsic(intrinsic.name, arguments, None, overloads, parts)
    annotate(b)
    return result


def immediate_operand(b: Builder, operand: Operand, name: str) -> Constant:
    """For an operand that LLVM marks `immarg`."""
    constant = b.constant(operand)
    if not isinstance(constant, Number):
        raise Invalid(f"needs a constant for '{name}'", "LLVM takes it as an immediate")
    return constant


def _immediate(attribute: Attribute) -> Number:
    if isinstance(attribute, FloatAttr):
        return Number(attribute.type, attribute.bits)
    assert isinstance(attribute, IntegerAttr)
    return values.integer(attribute.value, _signless(attribute.type))


def _signless(type: Type) -> Type:
    return integer(int(getattr(type, "width", 64)))


def attribute_argument(op: Operation, name: str, type_name: str) -> Number:
    kind = op.signature.definition.attributes[name]
    attribute = op.signature.properties.get(name) or kind.default_attribute
    type = scalar_named(type_name)
    if attribute is None or attribute is UNIT:
        return (
            values.boolean(attribute)
            if type is None
            else values.integer(int(bool(attribute)), type)
        )
    if isinstance(attribute, IntegerAttr) and type is not None:
        return values.integer(attribute.value, type)
    if isinstance(attribute, (IntegerAttr, FloatAttr)):
        return _immediate(attribute)
    return values.integer(case_number(attribute), type or I32)


def case_number(case: Any) -> int:
    """The number behind an enum attribute."""
    return int(case.schema.parameters["value"].notation.number(case.value))


def _overloaded_type(b: Builder, field: str) -> Type:
    op = b.op
    name, _, member = field.partition(".")
    if name.partition(":")[0] in op.signature.definition.attributes:
        name, _, type_name = name.partition(":")
        return attribute_argument(op, name, type_name).type
    type: Type = b.result_type if name in op.signature.definition.results else op.type_of(name)
    return values.member_type(type, int(member)) if member else type


def fastmath(op: Operation) -> str:
    if "fastmathFlags" not in op.signature.properties:
        return ""
    flags = op.get("fastmathFlags")
    if len(flags) == len(_FASTMATH):
        return " fast"
    return "".join([f" {flag}" for flag in _FASTMATH if flag in flags])


def describe_call(b: Builder, parts: Call, places: dict[int, int]) -> None:
    """Fill in what the op's attributes say. `places` maps `arg_attrs` to the arguments."""
    op = b.op
    if values.is_floating_point(b.result_type):
        parts.flags = fastmath(op) + parts.flags
    if _has_any(op, _PARAMETER_ATTRIBUTES):
        from barrierc.targets.llvmir.write.attributes.parameters import describe_parameters

        describe_parameters(b, parts, places)
    if _BUNDLES in op.signature.definition.operands and op.get("op_bundle_sizes"):
        operands = b.group(_BUNDLES)
        tags: Any = op.attribute("op_bundle_tags")
        for tag, size in zip(tags.elements, op.get("op_bundle_sizes"), strict=True):
            parts.bundles.append((tag.value, operands[:size]))
            operands = operands[size:]


def annotate(b: Builder) -> None:
    """Attach what the op says of its memory accesses, if anything."""
    if _has_any(b.op, _ALIASING):
        from barrierc.targets.llvmir.write.metadata.accesses import attach_aliasing

        attach_aliasing(b)


def _has_any(op: Operation, names: tuple[str, ...]) -> bool:
    return not op.signature.properties.keys().isdisjoint(names)
