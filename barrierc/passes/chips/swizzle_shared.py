"""Permutes the 16-byte chunks in each row of shared memory, so that a column spans all the banks.

%v = memref.load %shared[%i, %j]    =>    %0 = arith.shli (arith.andi %i, 7), 2
                                          %v = memref.load %shared[%i, arith.xori %j, %0]

Every access must be permuted alike, so a memref with any other user stays as it is.
"""

from __future__ import annotations

from math import gcd, lcm, prod

from barrierc.dialects.common.mixed import index_value
from barrierc.dialects.memref.layouts import is_plain
from barrierc.dialects.nvgpu.types import is_shared
from barrierc.ir.builtin.affine_expressions import symbol
from barrierc.ir.builtin.shaped import MemRefType, VectorType, total_bits
from barrierc.ir.declaration import READS, WRITES
from barrierc.ir.interfaces import Access, accesses_of
from barrierc.ir.queries import ops_named
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import BlockArgument, Operation, Value
from barrierc.passes.options import Options
from barrierc.rewrite.patterns import Rewriter
from barrierc.semantics.operations import operation_of

LINE_BITS = 1024  # one word of each bank
CHUNK_BITS = 128
MOST_FOLLOWED = 64  # of the values that an index is made from

# The hardware demands that these stay inside a chunk.
IN_ONE_CHUNK = ("memref.load", "memref.store", "nvgpu.ldmatrix", "nvgpu.device_async_copy")
VECTOR_OF = {"vector.load": "result", "vector.store": "valueToStore"}


def run(root: Operation, options: Options) -> None:
    b = Rewriter()
    for allocation in ops_named(root, "memref.alloc"):
        type: MemRefType = allocation.type_of("memref")
        if _has_conflicts(type):
            for op, access in _all_accesses(allocation.result, type):
                *outer, row, column = op.group(access.indices)
                b.start_at(op)
                op.set_group(access.indices, [*outer, row, _permuted(b, type, row, column)])


def _has_conflicts(type: MemRefType) -> bool:
    """Whether its rows are a power of two of chunks, and more than one."""
    if not is_shared(type.space) or type.rank < 2 or not is_plain(type):
        return False
    bits = 0 if isinstance(type.element, VectorType) else total_bits(type.element)
    row_bits = type.shape[-1] * bits
    return 0 < bits <= CHUNK_BITS < row_bits and row_bits.bit_count() == 1


def _all_accesses(memref: Value, type: MemRefType) -> list[tuple[Operation, Access]]:
    """Empty, unless they can all be permuted, and some read what others write."""
    found = []
    for op in memref.users():
        if op.name == "memref.dealloc":
            continue
        if op.operands.count(memref) > 1 or not _is_in_one_chunk(op, type):
            return []
        own = [each for each in accesses_of(op.definition) if op.value(each.address) is memref]
        if not own:
            return []
        found.append((op, own[0]))
    return found if {access.mode for _, access in found} == {READS, WRITES} else []


def _is_in_one_chunk(op: Operation, type: MemRefType) -> bool:
    if "alignment" in op.definition.attributes and (op.get("alignment") or 0) * 8 > CHUNK_BITS:
        return False  # a chunk that has moved would not keep it
    if op.name not in VECTOR_OF:
        return op.name in IN_ONE_CHUNK
    moved: VectorType = op.type_of(VECTOR_OF[op.name])
    count, per_chunk = moved.element_count(), CHUNK_BITS // total_bits(type.element)
    if moved.is_scalable() or (moved.rank and moved.shape[-1] != count):
        return False
    return count <= gcd(per_chunk, _divisor(op.group("indices")[-1], MOST_FOLLOWED, per_chunk))


def _divisor(index: Value, budget: int, of_parameter: int) -> int:
    """A number that divides the index. A parameter is the caller's to align, as upstream has it."""
    if (number := constant_integer(index)) is not None:
        return number
    if budget == 0:
        return 1
    block = index.defining_block()
    op = index.op or (block.parent() if block else None)
    if op is None:
        return 1

    def divisors(*values: Value) -> list[int]:
        return [_divisor(each, (budget - 1) // len(values), 1) for each in values]

    if isinstance(index, BlockArgument):
        if op.name == "scf.for" and index.index() == 0:
            return gcd(*divisors(op.value("lowerBound"), op.value("step")))
        is_parameter = op.definition.is_isolated and block is op.regions[0].blocks[0]
        return of_parameter if is_parameter else 1
    match operation_of(op):
        case "add" | "sub" | "or" | "xor" | "srem" | "urem" | "sext" | "zext":
            return gcd(CHUNK_BITS, *divisors(*op.operands))
        case "mul":
            return gcd(CHUNK_BITS, prod(divisors(*op.operands)))
        case "and":
            return gcd(CHUNK_BITS, lcm(*divisors(*op.operands)))
        case "shl":
            shift = constant_integer(op.operands[1]) or 0
            return divisors(op.operands[0])[0] << min(max(shift, 0), CHUNK_BITS)
    if op.name != "affine.apply":
        return 1
    map = op.get("map")
    multiples = [symbol(at) * each for at, each in enumerate(divisors(*op.operands))]
    return int(map.results[0].substitute(dict(zip(map.inputs(), multiples))).divisor)


def _permuted(b: Rewriter, type: MemRefType, row: Value, column: Value) -> Value:
    """The chunk's number is xored with that of the line, where a line holds several rows."""
    bits = total_bits(type.element)
    row_bits = type.shape[-1] * bits
    rows_per_line = max(1, LINE_BITS // row_bits)
    mask = (row_bits // CHUNK_BITS - 1) * rows_per_line
    flips = b.value("arith.andi", row, index_value(b, mask))
    shift = (CHUNK_BITS // bits).bit_length() - rows_per_line.bit_length()
    if shift:
        flips = b.fold(
            "arith.shli" if shift > 0 else "arith.shrui", flips, index_value(b, abs(shift))
        )
    return b.value("arith.xori", column, flips)
