"""The attributes of the arguments and results of functions and calls."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.types import METADATA, VOID, PointerType
from barrierc.hardware.data_layout import DataLayout
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import UNIT, IntegerAttr, TypeAttr, wrap_signed
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import IntegerType, integer
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.attribute_names import (
    FLOAT_CLASSES,
    PARAMETER_FLAGS,
    PARAMETER_NUMBERS,
    TYPED,
)
from barrierc.targets.llvmir.spelling import integer_text, is_portable, type_text
from barrierc.targets.llvmir.write.attributes.sets import Attributes
from barrierc.targets.llvmir.write.builder import Builder, Call
from barrierc.targets.llvmir.write.symbols import checked_alignment
from barrierc.targets.llvmir.write.translation import ARGUMENT, run_hooks
from barrierc.targets.llvmir.write.values import is_floating_point

_IN_MEMORY = ("byval", "byref", "inalloca", "preallocated")
_ON_POINTERS = (
    "align allocptr dead_on_return dead_on_unwind dereferenceable dereferenceable_or_null nest "
    "noalias nocapture nonnull readnone readonly writable writeonly"
).split()
_CARRIERS: dict[str, type[Type]] = {
    **dict.fromkeys([*_ON_POINTERS, *TYPED], PointerType),
    **dict.fromkeys(("allocalign", "signext", "zeroext"), IntegerType),
}
_ALSO_ON_VECTORS = ("align",)
# A parameter may have only one of each group.
_EXCLUSIVE = [
    set(group.split())
    for group in (
        "byval byref inalloca preallocated nest sret",
        "byval byref inalloca preallocated nest inreg",
        "readnone readonly writeonly",
        "readnone readonly writable",
        "inalloca readonly",
        "sret returned",
        "signext zeroext",
    )
]
_ON_ONE_PARAMETER = ("nest", "returned", "sret")
_ON_RESULTS = (
    "align dereferenceable dereferenceable_or_null inreg noalias nofpclass nonnull noundef range "
    "signext zeroext"
).split()


def float_classes(mask: int) -> str:
    if not 0 <= mask <= FLOAT_CLASSES["all"]:
        raise Invalid(f"has {mask} for a set of float classes, which takes 10 bits")
    names = []
    for name, bits in FLOAT_CLASSES.items():
        if mask & bits == bits:
            names.append(name)
            mask &= ~bits
    return " ".join(names) or "none"


def add_range(attributes: Attributes, range: Any, type: Type | None = None) -> None:
    """`type`, if given, is that of the value."""
    width = range.width
    if type is not None and element_of(type) is not integer(width):
        raise Invalid(f"has a range of i{width} for a value of type '{type}'")
    lower, upper = wrap_signed(range.lower, width), wrap_signed(range.upper, width)
    if lower == upper and lower not in (0, -1):
        raise Invalid("has a range whose bounds are equal")
    if not lower == upper == -1:  # the full range says nothing
        attributes.add(
            "range", f"i{width} {integer_text(lower, width)}, {integer_text(upper, width)}"
        )


def _check_carrier(name: str, type: Type) -> None:
    """The verifier checks a function's attributes against their types, but not a call's."""
    carrier = element_of(type) if name in _ALSO_ON_VECTORS else type
    suits = (
        is_floating_point(type)
        if name == "nofpclass"
        else isinstance(carrier, _CARRIERS.get(name, Type))
    )
    if not suits or type is METADATA:
        raise Invalid(f"has 'llvm.{name}' on a value of type '{type}', which LLVM does not allow")


def _check_pointee(name: str, type: Type, layout: DataLayout) -> None:
    if layout.size(type) >= 1 << 32:
        raise Invalid(f"passes 4 GiB or more as 'llvm.{name}', which LLVM does not allow")


def _add(attributes: Attributes, name: str, value: Attribute, type: Type) -> None:
    if name in PARAMETER_FLAGS and value is UNIT:
        attributes.add(name)
    elif name == "nocapture":
        attributes.add("captures", "none")
    elif name in TYPED and isinstance(value, TypeAttr):
        if value.value is VOID:
            raise Invalid(f"has 'llvm.{name}' of the void type")
        attributes.add(name, type_text(value.value))
    elif name == "range" and hasattr(value, "upper"):
        add_range(attributes, value, type)
    elif name == "dead_on_return":
        size = value.value if isinstance(value, IntegerAttr) else -1
        if size < 0 or not is_portable():
            attributes.add(name, size if size >= 0 else "")
    elif name == "nofpclass" and isinstance(value, IntegerAttr):
        if value.value:
            attributes.add(name, float_classes(value.value))
    elif name in PARAMETER_NUMBERS and isinstance(value, IntegerAttr):
        number = checked_alignment(value.value) if "align" in name else value.unsigned()
        if name == "alignstack" and number >> 32:
            raise Invalid("has an 'llvm.alignstack' that does not fit 32 bits")
        if number:
            attributes.add(name, number)
    elif name in (*PARAMETER_FLAGS, *TYPED, *PARAMETER_NUMBERS, "range", "nofpclass"):
        raise Invalid(f"has the wrong kind of value for 'llvm.{name}'")


def _attributes_of(entries: dict[str, Attribute], type: Type, layout: DataLayout) -> Attributes:
    attributes = Attributes()
    for name, value in entries.items():
        if name.startswith("llvm."):
            _check_carrier(name.removeprefix("llvm."), type)
            _add(attributes, name.removeprefix("llvm."), value, type)
    for name in _IN_MEMORY:
        if isinstance(pointee := entries.get(f"llvm.{name}"), TypeAttr):
            _check_pointee(name, pointee.value, layout)
    for group in _EXCLUSIVE:
        if len(clash := sorted(group & attributes.keywords.keys())) > 1:
            raise Invalid(f"has both 'llvm.{clash[0]}' and 'llvm.{clash[1]}' on one value")
    run_hooks(ARGUMENT, attributes, entries)
    return attributes


def _sets_of(
    op: Operation, field: str, types: Sequence[Type], layout: DataLayout
) -> list[Attributes]:
    stated: Any = op.signature.properties.get(field)
    dictionaries = () if stated is None else stated.elements
    if any(each.entries for each in dictionaries[len(types) :]):
        raise Invalid(f"has more '{field}' than values")
    sets = [
        _attributes_of(each.entries, type, layout)
        for each, type in zip(dictionaries, types, strict=False)
    ]
    if field == "arg_attrs":
        _check_arguments(op, sets, types)
    elif stray := sorted({name for each in sets for name in each.keywords} - set(_ON_RESULTS)):
        raise Invalid(f"has LLVM's attribute '{stray[0]}' on its result, where it is not allowed")
    return sets


def _check_arguments(op: Operation, sets: list[Attributes], types: Sequence[Type]) -> None:
    """What LLVM demands of the arguments of a function or a call, taken together."""
    places: dict[str, list[int]] = {}
    for at, each in enumerate(sets):
        for name in each.keywords:
            places.setdefault(name, []).append(at)
    for name in _ON_ONE_PARAMETER:
        if len(places.get(name, ())) > 1:
            raise Invalid(f"has 'llvm.{name}' on more than one argument")
    is_function = "function_type" in op.definition.attributes
    results = list(op.get("function_type").results if is_function else op.signature.result_types)
    if any(results != [types[at]] for at in places.get("returned", ())):
        raise Invalid("has 'llvm.returned' on an argument whose type it does not return")
    if any(at > 1 or (is_function and results) for at in places.get("sret", ())):
        raise Invalid("may have 'llvm.sret' only on its first or second argument, and no result")
    if any(at != len(types) - 1 for at in places.get("inalloca", ())):
        raise Invalid("may have 'llvm.inalloca' only on its last argument")
    if "elementtype" in places and op.name in ("llvm.func", "llvm.call"):
        raise Invalid("has 'llvm.elementtype', which is only for calls of intrinsics")


def texts_of(op: Operation, field: str, types: Sequence[Type], layout: DataLayout) -> list[str]:
    """For `arg_attrs` or `res_attrs`; fewer than the types if some have none."""
    return [each.text() for each in _sets_of(op, field, types, layout)]


def describe_parameters(b: Builder, parts: Call, places: dict[int, int]) -> None:
    """`places` gives, for each operand that is passed, its index among the arguments."""
    op, passed, layout = b.op, sorted(places), b.module.layout
    texts = texts_of(op, "arg_attrs", [b.operands[position].type for position in passed], layout)
    for position, text in zip(passed, texts, strict=False):
        parts.parameters[places[position]] = parts.parameters.get(places[position], "") + text
    stated = _sets_of(op, "res_attrs", op.signature.result_types, layout)
    returned = stated[0] if stated else Attributes()
    if "range" in op.signature.properties:
        add_range(returned, op.signature.properties["range"], b.result_type)
    parts.returns += returned.text()
