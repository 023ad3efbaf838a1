"""Lowers gpu.printf and cf.assert to the calls that each runtime offers."""

from __future__ import annotations

from barrierc.dialects.llvm.types import VOID, function, pointer, struct
from barrierc.ir.attributes import array_attr, string_attr
from barrierc.ir.builder import Builder
from barrierc.ir.locations import CallSiteLocation, NameLocation
from barrierc.ir.spelling import to_bytes
from barrierc.ir.traits import SingleBlock
from barrierc.ir.tree import Operation, Value
from barrierc.ir.types import F64, I1, I32, I64, FloatType, bit_width
from barrierc.passes.amdgpu_to_rocdl.words import as_type, number, resized
from barrierc.passes.census import ops_named
from barrierc.passes.conversion import ConversionRewriter
from barrierc.passes.gpu.lowering import Lowering, call_library, declare
from barrierc.passes.patterns import Decline, Patterns, Rewriter
from barrierc.passes.to_llvm.descriptors import gep, index_constant
from barrierc.passes.to_llvm.symbols import call

CUDA, HIP, OPENCL, AMD = Patterns(), Patterns(), Patterns(), Patterns()

FORMAT = "printfFormat"
OPENCL_CONSTANT_SPACE = 4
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
def print_by_vprintf(op: Operation, b: ConversionRewriter, state: Lowering) -> None:
    declare(b, op, "vprintf", function(I32, [pointer(), pointer()]))
    format = state.string(b, op, FORMAT, op.get("format"))
    values = [_promoted(b, value) for value in b.operands]
    record = struct([value.type for value in values])
    one = index_constant(b, 1, I64)
    buffer = b.value("llvm.alloca", one, result=pointer(), elem_type=record)
    for index, value in enumerate(values):
        b.create("llvm.store", value, gep(b, buffer, record, 0, index))
    call_library(b, op, "vprintf", [format, buffer], I32)


@OPENCL.on("gpu.printf")
def print_by_printf(op: Operation, b: ConversionRewriter, state: Lowering) -> None:
    type = function(I32, [pointer(OPENCL_CONSTANT_SPACE)], variadic=True)
    printf = declare(b, op, "printf", type)
    format = state.string(b, op, FORMAT, op.get("format"), OPENCL_CONSTANT_SPACE)
    call(b, printf, [format, *b.operands])


@HIP.on("gpu.printf")
def print_by_hostcall(op: Operation, b: ConversionRewriter, state: Lowering) -> None:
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


def _as_word(b: Builder, value: Value) -> Value:
    value = _promoted(b, value, narrow_integers=False)
    return as_type(b, value, I64) if value.type is F64 else resized(b, value, I64)


@AMD.on("gpu.printf", benefit=0)
def refuse_printing(op: Operation, b: ConversionRewriter, state: Lowering) -> None:
    raise Decline("it needs the pass option runtime=HIP or runtime=OpenCL")


def _can_branch(op: Operation) -> bool:
    owner = op.parent()
    return owner is not None and owner.definition.find(SingleBlock) is None


def branch_to_failures(module: Operation) -> None:
    """Put each assertion in a block that runs only if it fails. Last first, to take linear time."""
    b = Rewriter()
    for op in reversed(ops_named(module, "cf.assert")):
        head = op.block
        if _can_branch(op) and head and head.region:
            rest = b.split_block(head, op.next)
            failure = b.split_block(head, op)
            b.location = op.location
            b.place_at_end(head)
            b.create("llvm.cond_br", op.operands[0], successors=[rest, failure])
            b.place_at_end(failure)
            b.create("llvm.br", successors=[rest])


def _require_failure_block(op: Operation) -> None:
    if not _can_branch(op):
        raise Decline("it cannot branch inside a structured op; run --convert-scf-to-cf first")


@CUDA.on("cf.assert", benefit=2)
def assert_by_assertfail(op: Operation, b: ConversionRewriter, state: Lowering) -> None:
    type = function(VOID, [pointer(), pointer(), I32, pointer(), I64])
    never_returns = array_attr([string_attr("noreturn")])
    declare(b, op, "__assertfail", type).set_attribute("passthrough", never_returns)
    _require_failure_block(op)
    location = op.location.resolved()
    while isinstance(location, CallSiteLocation):
        location = location.callee.resolved()
    place = location.file_position()
    texts = {
        "assert_message": op.get("msg"),
        "assert_file": "(unknown)" if place is None else place.file,
        "assert_func": location.name if isinstance(location, NameLocation) else "(unknown)",
    }
    message, file, caller = [state.string(b, op, *each) for each in texts.items()]
    line, character_size = number(b, 0 if place is None else place.line), number(b, 1, I64)
    call_library(b, op, "__assertfail", [message, file, line, caller, character_size])


@AMD.on("cf.assert", benefit=2)
def assert_by_trap(op: Operation, b: ConversionRewriter, state: Lowering) -> None:
    _require_failure_block(op)
    b.create("llvm.intr.trap")
