"""Rewrites what would become a call of the C library or of MLIR's runtime, which kernels lack.

%s = memref.alloc() : memref<8xf32, 3>    =>    %s = memref.get_global @__shared_0
memref.copy %strided, %to                 =>    scf.for ... { memref.load; memref.store }
%y = llvm.intr.tan(%x)                    =>    %y = math.tan %x, for the device library
"""

from __future__ import annotations

from barrierc.analysis.target import resolve_chip
from barrierc.dialects.common.loops import LOOP
from barrierc.dialects.gpu.functions import is_kernel
from barrierc.hardware.address_spaces import PRIVATE, SHARED, address_space_of
from barrierc.hardware.vendors import AMD, NVIDIA, Vendor
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import UNIT
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, element_of, memref
from barrierc.ir.builtin.types import BF16, F16, F32, F64, INDEX
from barrierc.ir.cfg import blocks_in_loops
from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.kernels import TOO_MANY_CELLS, cell_count
from barrierc.passes.gpu.lowering import source_line
from barrierc.passes.lowering.to_llvm.elementwise import name_pairs
from barrierc.passes.lowering.to_llvm.memref.access import is_contiguous
from barrierc.passes.options import Options
from barrierc.rewrite.canonical.arith.constant import constant
from barrierc.rewrite.naming import Symbols, top_level

_ALL_FLOATS = (F16, BF16, F32, F64)
_INEXACT = "sin cos exp log log2 log10 powf:pow fpowi:powi"
# The math op for each of LLVM's intrinsics, and the types for which each back end has no code.
_MATH = {
    intrinsic: (name, lacking)
    for names, lacking in (
        ("tan asin acos atan atan2 sinh cosh tanh", {NVIDIA: _ALL_FLOATS, AMD: _ALL_FLOATS}),
        (_INEXACT, {NVIDIA: _ALL_FLOATS, AMD: (F64,)}),
        ("exp2", {NVIDIA: (F64,), AMD: (F64,)}),
    )
    for name, intrinsic in name_pairs("math", names, prefix="llvm.intr.").items()
}


def run(module: Operation, options: Options) -> None:
    symbols, vendor = Symbols(), resolve_chip(module).vendor
    for op in ops_named(module, "memref.alloc", "memref.dealloc", "memref.copy", *_MATH):
        b = Builder(op.location)
        b.place_before(op)
        if op.name in _MATH:
            _raise_to_math(op, b, vendor)
        elif op.name == "memref.copy":
            if not all(map(is_contiguous, (op.type_of("source"), op.type_of("target")))):
                copy_by_loops(op, b)
        elif address_space_of((op.results or op.operands)[0].type) in (SHARED, PRIVATE):
            if op.name == "memref.alloc":
                op.replace_uses([_allocate(op, b, symbols)])
            op.erase()


def _raise_to_math(op: Operation, b: Builder, vendor: Vendor) -> None:
    name, lacking = _MATH[op.name]
    if element_of(op.result.type) in lacking.get(vendor, ()):
        op.replace_uses([b.value(name, *op.operands, fastmath=op.get("fastmathFlags"))])
        op.erase()


def _allocate(op: Operation, b: Builder, symbols: Symbols) -> Value:
    """One buffer for the whole workgroup, or one on the thread's stack."""
    type: MemRefType = op.type_of("memref")
    if address_space_of(type) == PRIVATE and op.operands:
        return b.value("memref.alloca", op.operands, result=type, alignment=op.get("alignment"))
    strides, offset = type.strides_and_offset() or ((), DYNAMIC)
    if DYNAMIC in (*type.shape, *strides, offset):
        help = "take a view of gpu.dynamic_shared_memory"
        raise op.error("needs a static size and layout to lie in workgroup memory", help)
    if cell_count(type) >= TOO_MANY_CELLS:
        raise op.error("is larger than any memory")
    if _escapes(op.result) and _may_run_again(op):
        message = "may run again while its last buffer is in use, but it has only one buffer"
        raise op.error(message, "allocate at the top of the kernel")

    plain = (
        type if type.layout is None else memref([cell_count(type)], type.element, None, type.space)
    )
    module, function = top_level(op)
    if address_space_of(type) == PRIVATE:
        b.place_at_start(function.regions[0].entry)
        buffer = b.value("memref.alloca", result=plain, alignment=op.get("alignment"))
    else:
        holder = Builder(source_line(op)).create(
            "memref.global",
            sym_name=symbols.numbered(module, "__shared"),
            sym_visibility="private",
            type=plain,
            initial_value=UNIT,
            alignment=op.get("alignment"),
        )
        buffer = b.value(
            "memref.get_global", result=plain, name=symbols.add(module, holder, function)
        )
    if plain is type:
        return buffer
    return b.value(
        "memref.reinterpret_cast",
        buffer,
        result=type,
        static_offsets=[offset],
        static_sizes=type.shape,
        static_strides=strides,
    )


def _may_run_again(op: Operation) -> bool:
    _, function = top_level(op)
    inner: Operation | None = op
    while inner is not None and inner is not function:
        region = inner.block.region if inner.block else None
        if inner.definition.has(LOOP) or (region and inner.block in blocks_in_loops(region)):
            return True
        inner = inner.parent()
    return not is_kernel(function)


def _escapes(buffer: Value) -> bool:
    """Whether it, or a view of it, is handed to another block, iteration or function."""
    views, worklist = {buffer}, [buffer]
    while worklist:
        for user in worklist.pop().users():
            if user.definition.is_terminator:
                return True
            made = {each for each in user.results if isinstance(each.type, MemRefType)} - views
            views |= made
            worklist += made
    return False


def copy_by_loops(op: Operation, b: Builder) -> None:
    source, target = op.operands
    types = op.type_of("source"), op.type_of("target")
    if not all(type.ranked for type in types):
        return
    zero, one = constant(b, 0, INDEX), constant(b, 1, INDEX)
    sizes = [
        b.value("memref.dim", source, constant(b, axis, INDEX)) for axis in range(types[0].rank)
    ]
    indices: list[Value] = []
    for size in sizes:
        loop = b.create("scf.for", zero, size, one, results=[])
        body = loop.regions[0].add(b.new_block([INDEX]))
        b.place_at_end(body)
        b.place_before(b.create("scf.yield"))
        indices.append(body.arguments[0])
    b.create("memref.store", b.value("memref.load", source, indices), target, indices)
    op.erase()
