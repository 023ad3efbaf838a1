"""Lowers gpu.printf to the calls that each runtime offers."""

from __future__ import annotations

from barrierc.dialects.llvm.types import function, pointer, struct
from barrierc.hardware.address_spaces import CONSTANT
from barrierc.hints import NoReturn
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.spelling import to_bytes
from barrierc.ir.builtin.types import F64, I1, I32, I64, FloatType, bit_width
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.lowering import Lowering, call_library, declare
from barrierc.passes.lowering.to_llvm.descriptors import gep, index_constant
from barrierc.passes.lowering.to_llvm.symbols import call
from barrierc.passes.lowering.to_llvm.words import as_type, number, resized
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

CUDA = Patterns()
HIP = Patterns()
OPENCL = Patterns()
NO_RUNTIME = Patterns()

FORMAT = "printfFormat"
HIP_ARGUMENTS_PER_CALL = 7


def _promoted(b: Builder, value: Value, narrow_integers: bool = True) -> Value:
    """As C passes a value to a variadic function."""
    width = bit_width(value.type)
    if width > 64:
        raise Decline(f"printf has no conversion for '{value.type}'")
    if isinstance(value.type, FloatType):
        return value if value.type is F64 else b.value("llvm.fpext", value, result=F64)
    if width in (32, 64) or not narrow_integers:
        return value
    extend = "llvm.zext" if value.type is I1 else "llvm.sext"
    return b.value(extend, value, result=I32 if width < 32 else I64)


@CUDA.on("gpu.printf")
def print_by_vprintf(op: Operation, b: ConversionRewriter, state: Lowering) -> list[Value]:
    declare(b, op, "vprintf", function(I32, [pointer(), pointer()]))
    format = state.string(b, op, FORMAT, op.get("format"))
    values = [_promoted(b, value) for value in b.operands]
    record = struct([value.type for value in values])
    one = index_constant(b, 1, I64)
    buffer = b.value("llvm.alloca", one, result=pointer(), elem_type=record)
    for index, value in enumerate(values):
        b.create("llvm.store", value, gep(b, buffer, record, 0, index))
    call_library(b, op, "vprintf", [format, buffer], I32)
    return []


@OPENCL.on("gpu.printf")
def print_by_printf(op: Operation, b: ConversionRewriter, state: Lowering) -> list[Value]:
    type = function(I32, [pointer(CONSTANT)], variadic=True)
    printf = declare(b, op, "printf", type)
    format = state.string(b, op, FORMAT, op.get("format"), CONSTANT)
    call(b, printf, [format, *b.operands])
    return []


@HIP.on("gpu.printf")
def print_by_hostcall(op: Operation, b: ConversionRewriter, state: Lowering) -> list[Value]:
    """A message is begun, and then each call appends to it; the last one says that it is."""
    text, width = op.get("format"), HIP_ARGUMENTS_PER_CALL
    append_values, append_text = "__ockl_printf_append_args", "__ockl_printf_append_string_n"
    zero = number(b, 0, I64)
    message = call_library(b, op, "__ockl_printf_begin", [zero], I64).result
    if b.operands:
        declare(b, op, append_values, function(I64, [I64, I32, *[I64] * width, I32]))
    declare(b, op, append_text, function(I64, [I64, pointer(), I64, I32]))
    format = state.string(b, op, FORMAT, text)
    length, last, more = number(b, len(to_bytes(text)) + 1, I64), number(b, 1), number(b, 0)
    arguments = [message, format, length, more if b.operands else last]
    message = call_library(b, op, append_text, arguments, I64).result
    for start in range(0, len(b.operands), width):
        values = b.operands[start : start + width]
        count = number(b, len(values))
        words = [_as_word(b, value) for value in values] + [zero] * (width - len(values))
        arguments = [message, count, *words, more if start + width < len(b.operands) else last]
        message = call_library(b, op, append_values, arguments, I64).result
    return []


def _as_word(b: Builder, value: Value) -> Value:
    value = _promoted(b, value, narrow_integers=False)
    return as_type(b, value, I64) if value.type is F64 else resized(b, value, I64)


@NO_RUNTIME.on("gpu.printf")
def refuse_printing(op: Operation, b: ConversionRewriter, state: Lowering) -> NoReturn:
    raise Decline("it needs the pass option runtime=HIP or runtime=OpenCL")
