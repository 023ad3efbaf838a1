"""The `llvm.*` attributes of arguments and results."""

from barrierc.dialects.llvm import llvm, prefixed
from barrierc.dialects.llvm.attributes import is_a
from barrierc.dialects.llvm.types import PointerType, is_compatible
from barrierc.ir.builtin.attributes import UNIT, IntegerAttr, TypeAttr
from barrierc.ir.builtin.types import IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation

_POINTER_FLAGS = prefixed("noalias readonly readnone writeonly nest nocapture nofree nonnull")
_POINTER_SIZES = prefixed("align dereferenceable dereferenceable_or_null")
# These hold a type, which a type conversion must convert too.
TYPE_ATTRIBUTES = prefixed("sret byval byref inalloca preallocated elementtype")
_EXTENSIONS = prefixed("signext zeroext")

_UNIT_ATTRIBUTES = _POINTER_FLAGS + _EXTENSIONS + prefixed("noundef inreg returned")
_INTEGER_ATTRIBUTES = _POINTER_SIZES + prefixed("alignstack")
_ON_POINTERS = _POINTER_FLAGS + _POINTER_SIZES + TYPE_ATTRIBUTES
_NOT_ON_RESULTS = prefixed(
    "allocalign allocptr byval byref inalloca nest nocapture nofree preallocated readnone "
    "readonly returned alignstack sret writeonly"
)


@llvm.argument_attribute_verifier
def verify_parameter(
    function: Operation, name: str, attribute: Attribute, type: Type, is_result: bool
) -> None:
    fault = _fault(name, attribute, type)
    if is_result and name in _NOT_ON_RESULTS:
        fault = "is not a valid result attribute"
    if fault:
        raise Invalid(f'"{name}" {fault}', bare=True)


def _fault(name: str, attribute: Attribute, type: Type) -> str:
    if name in _UNIT_ATTRIBUTES and attribute is not UNIT:
        return "should be a unit attribute"
    if name in TYPE_ATTRIBUTES and not isinstance(attribute, TypeAttr):
        return "should be a type attribute"
    if name in _INTEGER_ATTRIBUTES and not isinstance(attribute, IntegerAttr):
        return "should be an integer attribute"
    if name == "llvm.range" and not is_a(attribute, "constant_range"):
        return "should be a constant range attribute"
    if not is_compatible(type):  # it may yet be converted to a type that suits
        return ""
    if name in _ON_POINTERS and not isinstance(type, PointerType):
        return "attribute attached to non-pointer LLVM type"
    if name in _EXTENSIONS and not isinstance(type, IntegerType):
        return "attribute attached to non-integer LLVM type"
    return ""
