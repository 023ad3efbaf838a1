"""Conversions between numbers, and between pointers."""

from __future__ import annotations

from barrierc.dialects.spirv.constraints import (
    ANY_FLOAT,
    ANY_INT32,
    COOPERATIVE_MATRIX,
    FLOAT32,
    INT16,
    INTEGER,
    INTEGERS_OR_MATRIX,
    PLAIN_LANES,
    POINTER,
    cooperative,
    lanes,
)
from barrierc.dialects.spirv.instructions import IN_SPEC_CONSTANT, instruction
from barrierc.dialects.spirv.types import CooperativeMatrixType, PointerType
from barrierc.ir.builtin.shaped import VectorType, element_of, total_bits
from barrierc.ir.builtin.types import SIGNLESS, bit_width
from barrierc.ir.constraints import Constraint, any_of
from barrierc.ir.declaration import PURE, OpDef, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_SHAPE, Check
from barrierc.ir.tree import Operation

_FLOATS = any_of(lanes(ANY_FLOAT), cooperative(ANY_FLOAT))
_INTEGERS = INTEGERS_OR_MATRIX
_SPECIFIC_CLASSES = ("Workgroup", "CrossWorkgroup", "Function")


def _cast(name: str, summary: str, source: Constraint, target: Constraint, *traits: Trait) -> OpDef:
    return instruction(
        name,
        summary,
        {"operand": source},
        target,
        *traits,
        effects=PURE,
        format="$operand attr-dict `:` type($operand) `to` type($result)",
    )


def _check_same_class(op: Signature) -> None:
    if type(op.operand_types[0]) is not type(op.result_types[0]) and any(
        isinstance(each, CooperativeMatrixType) for each in op.operand_types + op.result_types
    ):
        raise Invalid("incompatible operand and result types")


def _check_width_changes(op: Signature) -> None:
    source, target = element_of(op.operand_types[0]), element_of(op.result_types[0])
    if bit_width(source) == bit_width(target):
        raise Invalid(
            "expected the different bit widths for operand type and result type, but provided "
            f"'{source}' and '{target}'"
        )


_LANEWISE = (SAME_OPERANDS_AND_RESULT_SHAPE, Check(_check_same_class))

for name, source, target, summary in (
    ("ConvertFToS", _FLOATS, _INTEGERS, "Round a float towards zero, to a signed integer."),
    ("ConvertFToU", _FLOATS, _INTEGERS, "Round a float towards zero, to an unsigned integer."),
    ("ConvertSToF", _INTEGERS, _FLOATS, "Convert a signed integer to a float."),
    ("ConvertUToF", _INTEGERS, _FLOATS, "Convert an unsigned integer to a float."),
    ("INTEL.ConvertFToBF16", lanes(FLOAT32), lanes(INT16), "Round a float to a bfloat16's bits."),
    ("INTEL.ConvertBF16ToF", lanes(INT16), lanes(FLOAT32), "Widen a bfloat16's bits to a float."),
    ("QuantizeToF16", lanes(FLOAT32), lanes(FLOAT32), "Round a float to an f16's value."),
    ("INTEL.RoundFToTF32", lanes(FLOAT32), lanes(FLOAT32), "Round a float to TF32's precision."),
):
    _cast(name, summary, source, target, *_LANEWISE)

for name, numbers, noun in (
    ("FConvert", _FLOATS, "a float"),
    ("SConvert", _INTEGERS, "a signed integer"),
    ("UConvert", _INTEGERS, "an unsigned integer"),
):
    traits = [*_LANEWISE, Check(_check_width_changes), IN_SPEC_CONSTANT]
    _cast(name, f"Change the width of {noun}.", numbers, numbers, *traits)

_BITS = any_of(PLAIN_LANES, POINTER, COOPERATIVE_MATRIX)
BITCAST = _cast("Bitcast", "Give the same bits another type.", _BITS, _BITS)


def _is_address(integers: Type, pointer: Type) -> bool:
    """Two words can hold the address of a physical buffer, where there are no 64-bit integers."""
    is_pair = isinstance(integers, VectorType) and integers.shape == (2,)
    return (
        is_pair
        and ANY_INT32.accepts(element_of(integers))
        and (isinstance(pointer, PointerType) and pointer.storage_class == "PhysicalStorageBuffer")
    )


@BITCAST.verifier
def verify_bitcast(op: Signature) -> None:
    source, target = op.operand_types[0], op.result_types[0]
    if source is target:
        raise Invalid("result type must be different from operand type", bare=True)
    if _is_address(source, target) or _is_address(target, source):
        return
    for cls, noun in ((CooperativeMatrixType, "cooperative matrix"), (PointerType, "pointer")):
        if isinstance(source, cls) != isinstance(target, cls):
            ends = ["" if isinstance(each, cls) else "non-" for each in (source, target)]
            raise Invalid(
                f"unhandled bit cast conversion from {ends[0]}{noun} type to {ends[1]}{noun} type",
                bare=True,
            )
    if isinstance(source, CooperativeMatrixType):
        for field, noun in (("shape", "dimensions"), ("scope", "scope"), ("use", "use")):
            if getattr(source, field) != getattr(target, field):
                raise Invalid(f"cooperative matrix {noun} must match", bare=True)
        if bit_width(source.element) != bit_width(element_of(target)):
            raise Invalid("mismatch in result and operand type bitwidth")
    elif total_bits(source) != total_bits(target):
        raise Invalid(
            f"mismatch in result type bitwidth {total_bits(target)} and operand type bitwidth "
            f"{total_bits(source)}"
        )


POINTER_TO_INTEGER = _cast("ConvertPtrToU", "Take a pointer's address.", POINTER, INTEGER)
INTEGER_TO_POINTER = _cast("ConvertUToPtr", "Point to an address.", INTEGER, POINTER)


@POINTER_TO_INTEGER.op_verifier
@INTEGER_TO_POINTER.op_verifier
def verify_address(op: Operation) -> None:
    integer_end, pointer_end = "operand", "result"
    if op.definition is POINTER_TO_INTEGER:
        integer_end, pointer_end = pointer_end, integer_end
    if op.type_of(integer_end).signedness != SIGNLESS:
        raise Invalid("result must be a scalar type of unsigned integer", bare=True)
    module = op.ancestor("spirv.module")
    model = "" if module is None else module.get("addressing_model")
    in_buffer = op.type_of(pointer_end).storage_class == "PhysicalStorageBuffer"
    if model == "Logical" or (model == "PhysicalStorageBuffer64" and not in_buffer):
        raise Invalid(f"{pointer_end} must be a physical pointer", bare=True)


def _check_same_pointee(op: Signature) -> None:
    source, target = op.type_of("operand").pointee, op.type_of("result").pointee
    if source is not target:
        raise Invalid(
            "pointer operand's pointee type must have the same as the op result type, but found "
            f"'{source}' vs '{target}'"
        )


def _check_classes(op: Signature, generic: str) -> None:
    for name, noun in (("operand", "pointer"), ("result", "result")):
        storage_class = op.type_of(name).storage_class
        if name == generic and storage_class != "Generic":
            raise Invalid(f"{noun} type must be of storage class Generic", bare=True)
        if name != generic and storage_class not in _SPECIFIC_CLASSES:
            raise Invalid(
                f"{noun} must point to the Workgroup, CrossWorkgroup, or Function Storage Class",
                bare=True,
            )


_TO_GENERIC = Check(lambda op: _check_classes(op, generic="result"))
_FROM_GENERIC = Check(lambda op: _check_classes(op, generic="operand"))

for name, direction, summary in (
    ("PtrCastToGeneric", _TO_GENERIC, "Forget a pointer's storage class."),
    ("GenericCastToPtr", _FROM_GENERIC, "Give a generic pointer its storage class."),
    ("GenericCastToPtrExplicit", _FROM_GENERIC, "Give a pointer its class, or null if wrong."),
):
    _cast(name, summary, POINTER, POINTER, direction, Check(_check_same_pointee))
