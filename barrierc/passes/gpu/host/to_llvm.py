"""Lowers host code to llvm, with calls of MLIR's CUDA or ROCm runtime. A token becomes a stream.

%0 = gpu.wait async                     %0 = llvm.call @mgpuStreamCreate()
%1 = gpu.memcpy async [%0] %d, %h  =>   llvm.call @mgpuMemcpy(%to, %from, %bytes, %0)
gpu.wait [%1]                           llvm.call @mgpuStreamSynchronize(%0)

A gpu.launch_func stays, with lowered operands. Translation turns it into calls.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from math import prod

from barrierc.dialects.gpu.attributes import AsyncTokenType
from barrierc.dialects.gpu.launch import BLOCK, CLUSTER, GRID, check_arguments
from barrierc.dialects.llvm.types import VOID, function, pointer
from barrierc.dialects.nvgpu.types import TensorMap
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import I8, FloatType, IntegerType, bit_width, integer
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.host.streams import DEPENDENCIES, Streams, is_recorded_at_source
from barrierc.passes.lowering.to_llvm import dialects_needed, patterns_of
from barrierc.passes.lowering.to_llvm.addressing import (
    contiguous_layout,
    index,
    new_descriptor,
    size_in_bytes,
)
from barrierc.passes.lowering.to_llvm.converter import LLVMTypes, llvm_types
from barrierc.passes.lowering.to_llvm.descriptors import Descriptor, constant, gep
from barrierc.passes.lowering.to_llvm.func import promote_operands
from barrierc.passes.lowering.to_llvm.memref.allocation import in_space
from barrierc.passes.lowering.to_llvm.symbols import call, declare_function
from barrierc.passes.options import Option, Options
from barrierc.rewrite.conversion.driver import ConversionRewriter, Target, convert
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.patterns import Decline, Patterns

OPTIONS = (
    Option("use-bare-pointers-for-host", False, "Pass memrefs to functions as pointers alone"),
    Option("use-bare-pointers-for-kernels", False, "Pass memrefs to kernels as pointers alone"),
    Option("intersperse-sizes-for-kernels", False, "Follow each such pointer by its size in bytes"),
    Option("standalone", False, "Lower memory ops with any number of tokens"),
)

RULES = Patterns()  # to be given a `Host`


class HostTypes(LLVMTypes):
    space_dialects = (*LLVMTypes.space_dialects, "gpu")

    def lower(self, type: Type) -> Type | Sequence[Type] | None:
        return pointer() if isinstance(type, AsyncTokenType | TensorMap) else super().lower(type)


class Host:
    def __init__(self, root: Operation, options: Options) -> None:
        self.streams = Streams(root)
        self.bare_pointers: bool = options["use-bare-pointers-for-kernels"]
        self.passes_sizes: bool = options["intersperse-sizes-for-kernels"]
        self.standalone: bool = options["standalone"]

    def require_tokens(self, op: Operation, least: int = 0) -> None:
        """Upstream leaves any other memory op as it is, and users' tests expect that."""
        count = len(op.group(DEPENDENCIES))
        if not (self.standalone or least <= count <= 1):
            raise Decline(f"it waits for {count} tokens, which needs the pass option 'standalone'")


def run(root: Operation, options: Options) -> None:
    rewrite_greedily(root, _vector_rewrites(root))
    types = HostTypes(root, bare_pointers=options["use-bare-pointers-for-host"])
    target = Target(
        legal=["llvm", "gpu.module", "gpu.binary"],
        legal_if={"gpu.launch_func": types.has_legal_types},
    )
    patterns = patterns_of(dialects_needed(root)) + RULES.given(Host(root, options))
    convert(root, patterns, target, types)


def _vector_rewrites(root: Operation) -> Patterns:
    if "vector" not in dialects_needed(root):
        return Patterns()
    from barrierc.passes.lowering.to_llvm.vector import PLAIN_TRANSFERS

    return PLAIN_TRANSFERS


def _runtime(b: ConversionRewriter, name: str, *arguments: Value, result: Type = VOID) -> Operation:
    assert b.subject is not None
    type = function(result, [each.type for each in arguments])
    return call(b, declare_function(b, b.subject, f"mgpu{name}", type, at_end=True), arguments)


def _null(b: ConversionRewriter) -> Value:
    return b.value("llvm.mlir.zero", result=pointer())


# Streams and events


def _new_stream(b: ConversionRewriter) -> Value:
    return _runtime(b, "StreamCreate", result=pointer()).result


def _record(b: ConversionRewriter, stream: Value) -> Value:
    event = _runtime(b, "EventCreate", result=pointer()).result
    _runtime(b, "EventRecord", event, stream)
    return event


def _await_events(b: ConversionRewriter, stream: Value, events: list[Value]) -> None:
    for event in events:
        _runtime(b, "StreamWaitEvent", stream, event)
    for event in events:
        _runtime(b, "EventDestroy", event)


def _stream_for(op: Operation, b: ConversionRewriter) -> Value | None:
    """That of the first token, once it has waited for the others. None if the op has no tokens."""
    streams = list(dict.fromkeys(b.group(DEPENDENCIES)))
    if not streams:
        return _new_stream(b) if op.group("asyncToken") else None
    _await_events(b, streams[0], [_record(b, other) for other in streams[1:]])
    return streams[0]


def _token(op: Operation, b: ConversionRewriter, stream: Value | None) -> list[Value]:
    """What replaces the op's token. If it gives none, the host waits for it."""
    if stream is not None and not op.group("asyncToken"):
        _runtime(b, "StreamSynchronize", stream)
        return []
    return [] if stream is None else [stream]


@RULES.on("gpu.wait")
def lower_wait(op: Operation, b: ConversionRewriter, host: Host) -> list[Value]:
    awaited = list(zip(op.operands, b.operands, strict=True))
    if not op.results:
        for stream, token in {stream: token for token, stream in awaited}.items():
            _runtime(b, "StreamSynchronize", stream)
            if host.streams.ends_at(token, op):
                _runtime(b, "StreamDestroy", stream)
        return []
    events: list[Value] = []
    for token, stream in awaited:
        with b.excursion():
            if token.op is not None and is_recorded_at_source(token, op):
                b.place_after(token.op)
            events.append(_record(b, stream))
    joined = _new_stream(b)
    _await_events(b, joined, events)
    return [joined]


@RULES.on("gpu.set_default_device")
def lower_device_choice(op: Operation, b: ConversionRewriter, host: Host) -> Operation:
    return _runtime(b, "SetDefaultDevice", *b.operands)


# Memory


def _plain_type(op: Operation, name: str) -> MemRefType:
    type: MemRefType = op.type_of(name)
    if not type.ranked or type.layout is not None:
        raise Decline(f"the runtime takes only ranked memrefs without a layout, not '{type}'")
    return type


def _data(b: ConversionRewriter, name: str) -> Value:
    return in_space(b, Descriptor(b, b.operand(name)).aligned(), pointer())


def _element_count(b: ConversionRewriter, type: MemRefType, descriptor: Value) -> Value:
    if type.is_static():
        return index(b, prod(type.shape))
    sizes = (Descriptor(b, descriptor).size(axis) for axis in range(type.rank))
    return reduce(lambda count, size: b.value("llvm.mul", count, size), sizes)


@RULES.on("gpu.host_register", "gpu.host_unregister")
def lower_registration(op: Operation, b: ConversionRewriter, host: Host) -> Operation:
    size = size_in_bytes(b, op.type_of("value").element)
    verb = op.name.removeprefix("gpu.host_").title()
    return _runtime(b, f"MemHost{verb}MemRef", *Descriptor(b, b.operands[0]).unpack(), size)


@RULES.on("gpu.alloc")
def lower_alloc(op: Operation, b: ConversionRewriter, host: Host) -> list[Value]:
    host.require_tokens(op)
    type, stream = _plain_type(op, "memref"), _stream_for(op, b)
    sizes, strides, count = contiguous_layout(b, type, b.group("dynamicSizes"))
    size, default = size_in_bytes(b, type.element, count), _null(b)
    is_shared = constant(b, int(bool(op.get("hostShared"))), I8)
    start = _runtime(b, "MemAlloc", size, stream or default, is_shared, result=pointer()).result
    start = in_space(b, start, llvm_types(b).pointer_to(type))
    return [new_descriptor(b, type, start, start, sizes, strides), *_token(op, b, stream)]


@RULES.on("gpu.dealloc")
def lower_dealloc(op: Operation, b: ConversionRewriter, host: Host) -> list[Value]:
    host.require_tokens(op)
    stream = _stream_for(op, b)
    start = in_space(b, Descriptor(b, b.operand("memref")).allocated(), pointer())
    default = _null(b)
    _runtime(b, "MemFree", start, stream or default)
    return _token(op, b, stream)


def _enqueue(
    op: Operation, b: ConversionRewriter, host: Host, name: str, *arguments: Value
) -> list[Value]:
    """A copy or fill without tokens gets a stream of its own."""
    host.require_tokens(op, least=1)
    given = _stream_for(op, b)
    stream = given or _new_stream(b)
    _runtime(b, name, *arguments, stream)
    results = _token(op, b, stream)
    if given is None:
        _runtime(b, "StreamDestroy", stream)
    return results


@RULES.on("gpu.memcpy")
def lower_copy(op: Operation, b: ConversionRewriter, host: Host) -> list[Value]:
    type, types = _plain_type(op, "src"), llvm_types(b)
    _plain_type(op, "dst")
    count = _element_count(b, type, b.operand("src"))
    null = b.value("llvm.mlir.zero", result=types.pointer_to(type))
    size = b.value(
        "llvm.ptrtoint", gep(b, null, types.convert(type.element), count), result=types.index
    )
    source = _data(b, "src")
    return _enqueue(op, b, host, "Memcpy", _data(b, "dst"), source, size)


@RULES.on("gpu.memset")
def lower_fill(op: Operation, b: ConversionRewriter, host: Host) -> list[Value]:
    type, value = _plain_type(op, "dst"), b.operand("value")
    width = bit_width(value.type)
    if width not in (16, 32) or not isinstance(value.type, IntegerType | FloatType):
        raise Decline("the runtime fills only with scalars of 16 or 32 bits")
    count = _element_count(b, type, b.operand("dst"))
    bits = b.value("llvm.bitcast", value, result=integer(width))
    return _enqueue(op, b, host, f"Memset{width}", _data(b, "dst"), bits, count)


# Launches


def _byte_size(b: ConversionRewriter, type: Type) -> Value:
    if not isinstance(type, MemRefType) or not type.is_static() or type.layout is not None:
        raise Decline(f"only the size of a static memref can be passed, not that of '{type}'")
    width = bit_width(type.element)
    if not width or width % 8:
        raise Decline(f"an element of '{type}' is no whole number of bytes")
    return index(b, prod(type.shape) * width // 8)


def _check_kernel(launch: Operation, b: ConversionRewriter, arguments: list[Value]) -> None:
    module = launch.ancestor("builtin.module")
    kernel = module and llvm_types(b).symbols.lookup_in(module, launch.get("kernel"))
    if kernel is not None and kernel.name == "gpu.func":
        try:
            check_arguments([each.type for each in arguments], kernel)
        except Invalid as fault:
            raise Invalid(fault.message, "lower the kernel before its launch") from None


@RULES.on("gpu.launch_func")
def lower_launch(op: Operation, b: ConversionRewriter, host: Host) -> list[Value]:
    stream, given = _stream_for(op, b), op.group("kernelOperands")
    arguments = promote_operands(b, given, b.group("kernelOperands"), host.bare_pointers)
    if host.passes_sizes:
        if not host.bare_pointers:
            raise Decline("sizes can be passed only beside bare pointers")
        pairs = zip(arguments, [_byte_size(b, each.type) for each in given], strict=True)
        arguments = [each for pair in pairs for each in pair]
    _check_kernel(op, b, arguments)
    # Translation puts the arguments on the stack, which a loop of launches would exhaust.
    is_repeated = op.block in host.streams.repeated
    stack = b.value("llvm.intr.stacksave", result=pointer()) if is_repeated else None
    b.create(
        op.name,
        None,
        *map(b.group, (*GRID, *BLOCK, *CLUSTER, "dynamicSharedMemorySize")),
        arguments,
        stream or b.optional("asyncObject"),
        results=[],
        extra=op.attributes(),
    )
    if stack is not None:
        b.create("llvm.intr.stackrestore", stack)
    return _token(op, b, stream)
