"""A warp's matrix ops. Each row of a lowered vector is one register, or a pair of wide ones."""

from collections.abc import Sequence
from itertools import count, islice

from barrierc.dialects.llvm.types import ArrayType, struct
from barrierc.dialects.nvgpu.matrices import FACTORS
from barrierc.dialects.nvvm.matrix import HALF_PAIR, ShapeAttr, TileAttr
from barrierc.dialects.nvvm.mma import INTEGERS, element_held_in
from barrierc.ir.builtin.shaped import VectorType, element_of
from barrierc.ir.builtin.types import F16, F32, F64, I32, I64
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.ir.verifier import verify
from barrierc.passes.lowering.nvgpu_to_nvvm.types import address
from barrierc.passes.lowering.to_llvm.descriptors import constant, extract, insert, poison
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.limits import unrolled
from barrierc.rewrite.patterns import Decline, Patterns, Replacement

PATTERNS = Patterns()

_ACCUMULATORS = {"f16": (F16, F32), "e4m3": (F16, F32), "e5m2": (F16, F32), "f64": (F64,)}


def _shape(type: Type) -> tuple[int, VectorType]:
    """The number and type of a lowered matrix's rows."""
    if not (isinstance(type, ArrayType) and isinstance(type.element, VectorType)):
        raise Decline("its matrices must be vectors of rank 2")
    if type.element.is_scalable():
        raise Decline("NVIDIA's chips have no scalable vectors")
    return unrolled(type.count), type.element


@PATTERNS.on("nvgpu.ldmatrix")
def load(op: Operation, b: ConversionRewriter) -> Replacement:
    type = b.types.convert(op.result.type)
    tiles, row = _shape(type)
    if tiles not in (1, 2, 4):
        raise Decline("ldmatrix loads 1, 2 or 4 tiles")
    words = b.value(
        "nvvm.ldmatrix",
        address(op, b, "srcMemref", "indices"),
        result=struct([I32] * tiles) if tiles > 1 else I32,
        num=tiles,
        layout="col" if op.get("transpose") else "row",
        shape=TileAttr.of(8, 8),
        eltType="b16",
    )
    result = poison(b, type)
    for tile in range(tiles):
        register = extract(b, words, tile) if tiles > 1 else words
        result = insert(b, result, b.value("llvm.bitcast", register, result=row), tile)
    return result


def _registers(b: ConversionRewriter, matrix: Value, is_factor: bool) -> list[Value]:
    rows, type = _shape(matrix.type)
    registers: list[Value] = []
    for index in range(rows):
        row = extract(b, matrix, index)
        if type is HALF_PAIR:
            registers.append(row)
        elif is_factor and type.element is not F64:
            registers.append(b.value("llvm.bitcast", row, result=I32))
        else:
            registers += [
                b.value("llvm.extractelement", row, constant(b, lane, I64))
                for lane in range(type.element_count())
            ]
    return registers


def _operands(op: Operation, b: ConversionRewriter) -> tuple[str, list[list[Value]]]:
    """PTX's name for the type of A and B, and the registers of A, B and C."""
    factor, sums = FACTORS[op.type_of("matrixA").element], op.type_of("matrixC")
    if factor == "tf32" and not op.get("tf32Enabled"):
        raise Decline("tensor cores multiply f32 only as tf32; allow that with 'tf32Enabled'")
    if sums.element not in _ACCUMULATORS.get(factor, [I32 if factor in INTEGERS else F32]):
        raise Decline(f"tensor cores do not accumulate products of {factor} in '{sums.element}'")
    if op.result.type is not sums:
        raise Decline("its result must have the type of C")
    return factor, [_registers(b, b.operand(f"matrix{x}"), is_factor=x != "C") for x in "ABC"]


def _matrix(b: ConversionRewriter, registers: Value, type: Type) -> Value:
    """The reverse of `_registers`, from a struct of them."""
    length, row_type = _shape(type)
    rows: list[Value] = []
    for index in range(length):
        if row_type is HALF_PAIR:
            rows.append(extract(b, registers, index))
            continue
        row = poison(b, row_type)
        pair = [extract(b, registers, 2 * index + lane) for lane in (0, 1)]
        for lane, value in enumerate(pair):
            row = b.value("llvm.insertelement", row, value, constant(b, lane, I32))
        rows.append(row)
    result = poison(b, type)
    for index, row in enumerate(rows):
        result = insert(b, result, row, index)
    return result


def _struct_of(values: Sequence[Value]) -> Type:
    return struct([each.type for each in values])


@PATTERNS.on("nvgpu.mma.sync")
def multiply(op: Operation, b: ConversionRewriter) -> Replacement:
    factor, fragments = _operands(op, b)
    product = b.create(
        "nvvm.mma.sync",
        *fragments,
        results=[_struct_of(fragments[2])],
        shape=ShapeAttr.of(*op.get("mmaShape")),
        intOverflowBehavior="satfinite" if factor in INTEGERS else None,
        multiplicandAPtxType=factor,
        multiplicandBPtxType=factor,
        layoutA="row",
        layoutB="col",
    )
    verify(product)  # only nvvm knows which shapes the hardware has
    return _matrix(b, product.result, b.types.convert(op.result.type))


@PATTERNS.on("nvgpu.mma.sp.sync")
def multiply_sparse(op: Operation, b: ConversionRewriter) -> Replacement:
    factor, fragments = _operands(op, b)
    metadata = b.value("llvm.bitcast", b.operand("sparseMetadata"), result=I32)
    inputs = [*fragments[0], *fragments[1], *fragments[2], metadata]

    geometry = ShapeAttr.of(*op.get("mmaShape")).geometry()
    sum = element_held_in(element_of(op.result.type), accumulates=True)
    name = f"mma.sp.sync.aligned.{geometry}.row.col.{'satfinite.' * (factor in INTEGERS)}"
    holes = (f"${number}" for number in count())
    lists = ["{" + ",".join(islice(holes, len(each))) + "}" for each in (fragments[2], *fragments)]
    operands = ",".join([*lists, next(holes), f"{op.get('sparsitySelector'):#x}"])
    sums = b.value(
        "llvm.inline_asm",
        inputs,
        result=_struct_of(fragments[2]),
        asm_string=f"{name}{sum}.{factor}.{factor}.{sum} {operands};",
        constraints=",".join(["=r"] * len(fragments[2]) + ["r"] * len(inputs)),
        has_side_effects=True,
        asm_dialect="att",
    )
    return _matrix(b, sums, b.types.convert(op.result.type))
