"""Fifth-generation tensor cores."""

from barrierc.dialects.llvm.types import struct
from barrierc.dialects.nvvm.attributes import space_of
from barrierc.dialects.nvvm.tcgen05 import DESCRIPTOR_FIELDS, SPLIT_SHAPE
from barrierc.hardware.address_spaces import GENERIC, SHARED
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import is_portable
from barrierc.targets.llvmir.write.builder import Builder, Call, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION
from barrierc.targets.llvmir.write.dialects.nvvm.forms import call_form
from barrierc.targets.llvmir.write.intrinsics.calls import immediate_operand
from barrierc.targets.llvmir.write.values import Number, Operand, integer, member_count


@TRANSLATION.op("nvvm.tcgen05.alloc")
def allocate(op: Operation, b: Builder) -> Result:
    if space_of(op.signature, "addr") not in (GENERIC, SHARED):
        raise Invalid("needs a generic or shared pointer")
    return call_form(b)


@TRANSLATION.op("nvvm.tcgen05.mma_smem_desc")
def pack_descriptor(op: Operation, b: Builder) -> Result:
    descriptor: Operand = integer(0, I64)
    for name, bits, position in DESCRIPTOR_FIELDS:
        field = integer(1) if name is None else b.cast("zext", b.operand(name), I32)
        field = b.cast("zext", b.binary("and", field, integer((1 << bits) - 1)), I64)
        descriptor = b.binary("or", descriptor, b.binary("shl", field, integer(position, I64)))
    return descriptor


def _check_offset(op: Operation, b: Builder) -> None:
    if bool(b.group("offset")) != (op.get("shape") == SPLIT_SHAPE):
        raise Invalid("needs an offset with the shape 16x32bx2, and with no other")


def _passed_as(words: Type) -> Type:
    """LLVM 22 takes a single word as a scalar."""
    return I32 if is_portable() and member_count(words) == 1 else words


@TRANSLATION.op("nvvm.tcgen05.ld")
def load(op: Operation, b: Builder) -> Result:
    return call_form(b, type=_passed_as(b.result_type))


@TRANSLATION.op("nvvm.tcgen05.st")
def store(op: Operation, b: Builder) -> Result:
    _check_offset(op, b)
    address, words, *offset = b.operands
    b.operands = [address, b.cast("bitcast", words, _passed_as(words.type)), *offset]
    return call_form(b)


@TRANSLATION.op("nvvm.tcgen05.ld.red")
def load_and_reduce(op: Operation, b: Builder) -> Result:
    if op.get("shape") not in ("shape_32x32b", SPLIT_SHAPE):
        raise Invalid("needs the shape 32x32b or 16x32bx2")
    _check_offset(op, b)
    both = call_form(b, type=struct(op.signature.result_types))
    return [b.extract_value(both, 0), b.extract_value(both, 1)]


@TRANSLATION.op("nvvm.tcgen05.mma", "nvvm.tcgen05.mma.sp")
def multiply(op: Operation, b: Builder) -> Result:
    scale, parts = b.optional("scaleInputD"), Call()
    if scale is not None:
        power = immediate_operand(b, scale, "scale")
        if not (
            isinstance(power, Number) and power.bits < 16 and op.get("kind") in ("f16", "tf32")
        ):
            raise Invalid("can scale only the kinds f16 and tf32, by 0 to 15")
    # LLVM's printer explains the flags of `tcgen05.mma.tensor` alone.
    if len(b.operands) == 5 and op.type_of("matrixA") is not I64 and not op.get("aShift"):
        comments = f"kind={op.get('kind')}", "cta_group=", f"collector={op.get('collectorOp')}"
        parts.comments = dict(enumerate(comments, len(b.operands)))
    return call_form(b, parts=parts)
