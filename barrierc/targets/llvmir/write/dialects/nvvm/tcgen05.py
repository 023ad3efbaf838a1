"""Fifth-generation tensor cores."""

from barrierc.dialects.llvm.types import struct
from barrierc.dialects.nvvm.attributes import case_number, space_of
from barrierc.dialects.nvvm.tcgen05 import SPLIT_SHAPE, WORDS_PER_REPEAT
from barrierc.hardware.address_spaces import GENERIC, SHARED
from barrierc.ir.builtin.types import F32, I32, I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import is_portable
from barrierc.targets.llvmir.write.builder import Builder, Call, Result
from barrierc.targets.llvmir.write.dialects.nvvm import TRANSLATION, named
from barrierc.targets.llvmir.write.intrinsics.calls import immediate_operand
from barrierc.targets.llvmir.write.values import Number, Operand, boolean, integer, member_count

_GROUPED = {
    "dealloc": "dealloc",
    "relinquish_alloc_permit": "relinq.alloc.permit",
    "shift": "shift.down",
}

# A shared memory descriptor's fields: (operand, or None for the fixed 1; bits; position).
_DESCRIPTOR = (
    ("startAddr", 14, 0),
    ("leadingDimOffset", 14, 16),
    ("strideDimOffset", 14, 32),
    (None, 3, 46),
    ("baseOffset", 3, 49),
    ("leadingDimMode", 1, 52),
    ("swizzleMode", 3, 61),
)


def _group(op: Operation, name: str = "group") -> str:
    return f"cg{case_number(op.signature, name)}"


def _numbers(op: Operation, *names: str) -> list[Operand]:
    return [integer(case_number(op.signature, name)) for name in names]


@TRANSLATION.op(*[f"nvvm.tcgen05.{name}" for name in _GROUPED])
def call_for_group(op: Operation, b: Builder) -> Result:
    stem = _GROUPED[op.name.rpartition(".")[2]]
    return b.intrinsic(named("tcgen05", stem, _group(op)), b.operands)


@TRANSLATION.op("nvvm.tcgen05.alloc")
def allocate(op: Operation, b: Builder) -> Result:
    space = space_of(op.signature, "addr")
    if space not in (GENERIC, SHARED):
        raise Invalid("needs a generic or shared pointer")
    return b.intrinsic(named("tcgen05.alloc", space == SHARED and "shared", _group(op)), b.operands)


@TRANSLATION.op("nvvm.tcgen05.commit")
def commit(op: Operation, b: Builder) -> Result:
    multicast, space = b.group("multicastMask") and "mc", space_of(op.signature, "addr")
    if is_portable() and space in (GENERIC, SHARED):  # the name in LLVM 22
        name = named("tcgen05.commit", multicast, space == SHARED and "shared", _group(op))
        return b.intrinsic(name, b.operands)
    name = named("tcgen05.commit", multicast, _group(op))
    return b.intrinsic(name, b.operands, overloads=op.signature.operand_types)


@TRANSLATION.op("nvvm.tcgen05.fence")
def fence(op: Operation, b: Builder) -> Result:
    return b.intrinsic(named("tcgen05.fence", op.get("kind"), "thread.sync"))


@TRANSLATION.op("nvvm.tcgen05.wait")
def wait(op: Operation, b: Builder) -> Result:
    return b.intrinsic(named("tcgen05.wait", "ld" if op.get("kind") == "load" else "st"))


@TRANSLATION.op("nvvm.tcgen05.cp")
def copy(op: Operation, b: Builder) -> Result:
    shape = f"{op.get('shape')}_{op.get('multicast')}".removeprefix("shape_").removesuffix("_none")
    return b.intrinsic(named("tcgen05.cp", shape, op.get("srcFormat"), _group(op)), b.operands)


@TRANSLATION.op("nvvm.tcgen05.mma_smem_desc")
def pack_descriptor(op: Operation, b: Builder) -> Result:
    descriptor: Operand = integer(0, I64)
    for name, bits, position in _DESCRIPTOR:
        field = integer(1) if name is None else b.cast("zext", b.operand(name), I32)
        field = b.cast("zext", b.binary("and", field, integer((1 << bits) - 1)), I64)
        descriptor = b.binary("or", descriptor, b.binary("shl", field, integer(position, I64)))
    return descriptor


def _access(op: Operation, b: Builder, data: str) -> tuple[str, list[Operand]]:
    """The name of a load or store, and its leading arguments."""
    shape, offset = op.get("shape"), b.optional("offset")
    if (offset is not None) != (shape == SPLIT_SHAPE):
        raise Invalid("needs an offset with the shape 16x32bx2, and with no other")
    repeats = op.type_of(data).element_count() // WORDS_PER_REPEAT[shape]
    name = named(op.name.removeprefix("nvvm."), shape.removeprefix("shape_"), f"x{repeats}")
    offsets = [] if offset is None else [immediate_operand(b, offset, "offset")]
    return name, [b.operands[0], *offsets]


def _passed_as(words: Type) -> Type:
    """LLVM 22 takes a single word as a scalar."""
    return I32 if is_portable() and member_count(words) == 1 else words


@TRANSLATION.op("nvvm.tcgen05.ld")
def load(op: Operation, b: Builder) -> Result:
    name, arguments = _access(op, b, "res")
    type = b.result_type
    words = b.intrinsic(name, [*arguments, boolean(op.get("pack"))], _passed_as(type))
    return b.cast("bitcast", words, type)


@TRANSLATION.op("nvvm.tcgen05.st")
def store(op: Operation, b: Builder) -> Result:
    name, arguments = _access(op, b, "val")
    words = b.cast("bitcast", b.operand("val"), _passed_as(op.type_of("val")))
    return b.intrinsic(name, [*arguments, words, boolean(op.get("unpack"))])


@TRANSLATION.op("nvvm.tcgen05.ld.red")
def load_and_reduce(op: Operation, b: Builder) -> Result:
    if op.get("shape") not in ("shape_32x32b", SPLIT_SHAPE):
        raise Invalid("needs the shape 32x32b or 16x32bx2")
    name, arguments = _access(op, b, "data")
    type = op.type_of("redVal")
    arguments.append(integer(op.get("op") == "max"))
    if type is F32:
        arguments += [boolean(op.get("abs")), boolean(op.get("nan"))]
    both = b.intrinsic(f"{name}.{type}", arguments, struct(op.signature.result_types))
    return [b.extract_value(both, 0), b.extract_value(both, 1)]


def _product(op: Operation, family: str = "") -> str:
    sparse = "sparseMetadata" in op.definition.operands and "sp"
    return named(
        "tcgen05.mma", family, sparse, "shared" if op.type_of("matrixA") is I64 else "tensor"
    )


@TRANSLATION.op("nvvm.tcgen05.mma", "nvvm.tcgen05.mma.sp")
def multiply(op: Operation, b: Builder) -> Result:
    name, parts = _product(op), Call()
    scale = b.optional("scaleInputD")
    if scale is not None:
        power = immediate_operand(b, scale, "scale")
        if not (
            isinstance(power, Number) and power.bits < 16 and op.get("kind") in ("f16", "tf32")
        ):
            raise Invalid("can scale only the kinds f16 and tf32, by 0 to 15")
        name += ".scale_d"
    if b.group("disableOutputLane"):
        name += f".disable_output_lane.{_group(op, 'ctaGroup')}"
        flags = _numbers(op, "kind", "collectorOp")
    else:
        flags = _numbers(op, "kind", "ctaGroup", "collectorOp")
    name += ".ashift" * op.get("aShift")
    if name == named("tcgen05.mma.tensor"):  # the only one whose flags LLVM's printer explains
        comments = f"kind={op.get('kind')}", "cta_group=", f"collector={op.get('collectorOp')}"
        parts.comments = dict(enumerate(comments, len(b.operands)))
    return b.intrinsic(name, b.operands + flags, parts=parts)


@TRANSLATION.op("nvvm.tcgen05.mma.block_scale", "nvvm.tcgen05.mma.sp.block_scale")
def multiply_scaled(op: Operation, b: Builder) -> Result:
    name = f"{_product(op)}.{op.get('kind')}.block_scale.{op.get('blockScale')}"
    flags = _numbers(op, "ctaGroup", "collectorOp")
    return b.intrinsic(name.removesuffix(".default"), b.operands + flags)


@TRANSLATION.op("nvvm.tcgen05.mma.ws", "nvvm.tcgen05.mma.ws.sp")
def multiply_stationary(op: Operation, b: Builder) -> Result:
    name = _product(op, "ws") + ".zero_col_mask" * len(b.group("zeroColMask"))
    return b.intrinsic(name, b.operands + _numbers(op, "kind", "collectorBBuffer", "collectorOp"))
