"""Calls the intrinsic that one of an op's forms describes."""

from collections.abc import Sequence

from barrierc.dialects.common.intrinsic_forms import Form
from barrierc.dialects.llvm.types import StructType, pointer
from barrierc.dialects.nvvm.intrinsics import forms_of
from barrierc.hardware.address_spaces import GENERIC, SHARED
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I8, I32, scalar_named
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.targets.llvmir.spelling import is_portable
from barrierc.targets.llvmir.write.builder import Builder, Call
from barrierc.targets.llvmir.write.intrinsics.calls import attribute_argument, immediate_operand
from barrierc.targets.llvmir.write.values import Operand, boolean, integer, poison

INLINE_HELP = "LLVM has no intrinsic for this; --convert-nvvm-to-llvm turns it into inline PTX"


def refuse_predicate(b: Builder) -> None:
    """The intrinsics take no predicate, and without it the op would run in every thread."""
    if "predicate" in b.op.definition.operands and b.group("predicate"):
        raise Invalid("cannot be translated while it has a predicate", INLINE_HELP)


def call_form(
    b: Builder, forms: Sequence[Form] = (), type: Type | None = None, parts: Call | None = None
) -> Operand:
    """By default the forms are all the op's own. `type` is the call's, if not the form's."""
    refuse_predicate(b)
    for form in forms or forms_of(b.op.name):
        name = form.name_for(b.op.signature) if form.portable in (None, is_portable()) else None
        if name is not None:
            break
    else:
        raise Invalid("has no LLVM intrinsic for these types and attributes")
    fields = form.fields(form.definition)
    arguments = [each for field in fields for each in _arguments(b, form, field)]
    if form.by_lane and isinstance(b.result_type, VectorType):
        return _call_by_lane(b, name, arguments, b.result_type)
    overloads = [
        each
        for field in form.overloads.split()
        for each in ([b.result_type] if field == "res" else [x.type for x in b.group(field)])
    ]
    result = b.intrinsic(name, arguments, type or form.returns, overloads, parts)
    if result.type is b.result_type or len(b.op.signature.result_types) != 1:
        return result
    if isinstance(b.result_type, StructType):
        return b.insert_value(poison(b.result_type), result, 0)
    return b.cast("trunc" if b.result_type is I8 else "bitcast", result, b.result_type)


def _arguments(b: Builder, form: Form, field: str) -> list[Operand]:
    name, mark, detail = form.parse_field(field)
    if name in form.numbered:
        return [integer(form.numbered[name].index(b.op.get(name)))]
    if name not in form.definition.operands:
        return [attribute_argument(b.op, name, detail)]
    group = b.group(name)
    if mark == "?":
        return [boolean(group)]
    if mark == "=":
        return group or [integer(int(detail), form.definition.operands[name].only or I32)]
    return [_adapt(b, each, name, detail) for each in group] if detail else group


def _adapt(b: Builder, operand: Operand, name: str, detail: str) -> Operand:
    if detail == "const":
        return immediate_operand(b, operand, name)
    type = scalar_named(detail)
    if type is not None:
        return b.cast("zext" if operand.type is I8 else "bitcast", operand, type)
    is_generic = operand.type is pointer(GENERIC)
    return b.cast("addrspacecast", operand, pointer(SHARED)) if is_generic else operand


def _call_by_lane(b: Builder, name: str, operands: list[Operand], type: VectorType) -> Operand:
    result: Operand = poison(type)
    for index in map(integer, range(type.element_count())):
        lanes = [b.extract_element(each, index) for each in operands]
        result = b.insert_element(result, b.intrinsic(name, lanes, type.element), index)
    return result
