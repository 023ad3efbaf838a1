"""Asynchronous copies and tensor maps. A copy's token means nothing to the hardware."""

from barrierc.dialects.llvm.types import function, pointer
from barrierc.dialects.nvgpu.copies import MAX_RANK
from barrierc.dialects.nvgpu.types import FILL, INTERLEAVE, PROMOTION, SWIZZLE
from barrierc.dialects.nvvm import TENSOR_MAP_BYTES
from barrierc.hardware.address_spaces import GLOBAL, SHARED_CLUSTER
from barrierc.ir.builtin.types import I32, I64, bit_width
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.nvgpu_to_nvvm.types import address, barrier_address, wide, word
from barrierc.passes.lowering.to_llvm.descriptors import constant, extract, gep
from barrierc.passes.lowering.to_llvm.symbols import call, declare_function, symbols_of
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.naming import module_of
from barrierc.rewrite.patterns import Decline, Patterns, Replacement

PATTERNS = Patterns()

_ENCODER = "mgpuTensorMapEncodeTiledMemref"

# The CUDA driver's CUtensorMapDataType.
_DATA_TYPES = {
    "ui8": 0,
    "ui16": 1,
    "ui32": 2,
    "i32": 3,
    "ui64": 4,
    "i64": 5,
    "f16": 6,
    "f32": 7,
    "f64": 8,
    "bf16": 9,
}


def _in_space(b: ConversionRewriter, address: Value, space: int) -> Value:
    return b.value("llvm.addrspacecast", address, result=pointer(space))


@PATTERNS.on("nvgpu.device_async_copy")
def copy(op: Operation, b: ConversionRewriter) -> Replacement:
    target = address(op, b, "dst", "dstIndices")
    source = _in_space(b, address(op, b, "src", "srcIndices"), GLOBAL)
    width, present = bit_width(op.type_of("src").element), b.optional("srcElements")
    if present is not None:
        to_bytes, bits_each = constant(b, 3, I32), constant(b, width, I32)
        present = b.value("llvm.lshr", b.value("llvm.mul", bits_each, word(b, present)), to_bytes)
    size, cache = width * op.get("dstElements") // 8, "cg" if op.get("bypassL1") else "ca"
    b.create("nvvm.cp.async.shared.global", target, source, present, size=size, modifier=cache)
    return constant(b, 0, I32)


@PATTERNS.on("nvgpu.device_async_create_group")
def commit(op: Operation, b: ConversionRewriter) -> Replacement:
    b.create("nvvm.cp.async.commit.group")
    return constant(b, 0, I32)


@PATTERNS.on("nvgpu.device_async_wait")
def wait(op: Operation, b: ConversionRewriter) -> Replacement:
    return b.create("nvvm.cp.async.wait.group", n=op.get("numGroups") or 0)


def _coordinates(b: ConversionRewriter) -> list[Value]:
    return [word(b, each) for each in b.group("coordinates")]


@PATTERNS.on("nvgpu.tma.async.load")
def load_box(op: Operation, b: ConversionRewriter) -> Replacement:
    target, barrier = _in_space(b, address(op, b, "dst"), SHARED_CLUSTER), barrier_address(op, b)
    return b.create(
        "nvvm.cp.async.bulk.tensor.shared.cluster.global",
        target,
        b.operand("tensorMapDescriptor"),
        _coordinates(b),
        barrier,
        None,
        b.optional("multicastMask"),
        None,
        b.optional("predicate"),
    )


@PATTERNS.on("nvgpu.tma.async.store")
def store_box(op: Operation, b: ConversionRewriter) -> Replacement:
    return b.create(
        "nvvm.cp.async.bulk.tensor.global.shared.cta",
        b.operand("tensorMapDescriptor"),
        address(op, b, "src"),
        _coordinates(b),
        None,
        b.optional("predicate"),
    )


@PATTERNS.on("nvgpu.tma.prefetch.descriptor")
def prefetch(op: Operation, b: ConversionRewriter) -> Replacement:
    map = b.operand("tensorMapDescriptor")
    return b.create("nvvm.prefetch", map, b.optional("predicate"), tensormap=True)


@PATTERNS.on("nvgpu.tma.fence.descriptor")
def fence(op: Operation, b: ConversionRewriter) -> Replacement:
    map, size = b.operand("tensorMapDescriptor"), constant(b, TENSOR_MAP_BYTES, I32)
    return b.create("nvvm.fence.proxy.acquire", map, size, scope="sys")


@PATTERNS.on("nvgpu.tma.create.descriptor")
def encode(op: Operation, b: ConversionRewriter) -> Replacement:
    """Calls the runtime library, which calls the driver."""
    element, map = op.type_of("tensor").element, op.type_of("tensorMap")
    if str(element) not in _DATA_TYPES:
        raise Decline(f"a tensor map holds one of {', '.join(_DATA_TYPES)}, but not '{element}'")
    data_type = wide(b, _DATA_TYPES[str(element)])
    tensor = [extract(b, b.operand("tensor"), field) for field in (0, 1)]
    box = b.value("llvm.alloca", wide(b, MAX_RANK), result=pointer(), elem_type=I64)
    for axis, extent in enumerate(b.group("boxDimensions")):
        b.create("llvm.store", extent, gep(b, box, pointer(), wide(b, axis)))
    modes = [
        wide(b, enum.number(case))
        for enum, case in (
            (INTERLEAVE, map.interleave),
            (SWIZZLE, map.swizzle),
            (PROMOTION, map.l2promo),
            (FILL, map.oob),
        )
    ]
    arguments = [*tensor, data_type, *modes, box]
    type = function(pointer(), [each.type for each in arguments])
    module = module_of(op)
    is_new = _ENCODER not in symbols_of(b, module)
    encoder = declare_function(b, op, _ENCODER, type)
    if is_new:  # upstream declares it last
        b.move(encoder, module.regions[0].entry)
    return call(b, encoder, arguments)
