"""A warp's matrix multiply-accumulate on fragments in registers: dense, sparse, block-scaled."""

from collections.abc import Sequence

from barrierc.dialects.llvm.types import ANY_STRUCT, LLVM_TYPE, StructType, struct
from barrierc.dialects.nvvm import nvvm, require, require_bare
from barrierc.dialects.nvvm.attributes import enum
from barrierc.dialects.nvvm.availability import SM_75, SM_80, RequiresSM, RequiresSMBy
from barrierc.dialects.nvvm.matrix import ELEMENT, HALF_PAIR, LAYOUT, OVERFLOW, SHAPE
from barrierc.ir.builtin.types import F16, F32, F64, I16, I32, IntegerType
from barrierc.ir.constraints import variadic
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import MATRIX_PRODUCT
from barrierc.ir.signature import Attributes, Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar("nvvm")

A_TYPE, B_TYPE = "multiplicandAPtxType", "multiplicandBPtxType"
FRAGMENTS = ("operandA", "operandB", "operandC")
INTEGERS = ("s4", "u4", "s8", "u8")
NARROW_FLOATS = ("e4m3", "e5m2", "e3m2", "e2m3", "e2m1")

# How much of k one register of A or B covers.
_K_PER_REGISTER = {"tf32": 4, "f16": 8, "bf16": 8, "s8": 16, "u8": 16, "s4": 32, "u4": 32}
_DENSE_K = {**_K_PER_REGISTER, "b1": 128, "e4m3": 16, "e5m2": 16}
_SPARSE_K = {**_K_PER_REGISTER, **dict.fromkeys(NARROW_FLOATS, 16)}

_PRODUCT = {"shape": SHAPE, A_TYPE: ELEMENT.optional(), B_TYPE: ELEMENT.optional()}
_SCALING = {
    "scaleVecSize": enum("scale_vec_size", "MMA Scale Vector Sizes", "x1 x2 x4"),
    "blockScaleFormat": enum("block_scale_format", "MMA Block Scale Format", "ue8m0 ue4m3"),
    "kind": enum("block_scale_kind", "Block Scale Kind", "mxf8f6f4 mxf4 mxf4nvf4"),
}
_REGISTERS = dict.fromkeys(FRAGMENTS, variadic(LLVM_TYPE))
_SPARSITY = {"sparseMetadata": I32, "sparsitySelector": I32}
_SCALES = {
    field: type
    for x in "AB"
    for field, type in ((f"scale{x}Data", I32), (f"byteId{x}", I16), (f"threadId{x}", I16))
}
_REGISTERS_FORMAT = " ".join(f"`{x}` `[` $operand{x} `]`" for x in "ABC")
_SPARSITY_FORMAT = "`sparseMetadata` `[` $sparseMetadata `]` `selector` `[` $sparsitySelector `]`"
_SCALES_FORMAT = " ".join(
    f"`scale{x}` `[` $scale{x}Data `,` $byteId{x} `,` $threadId{x} `]`" for x in "AB"
)
_TYPES_FORMAT = "custom<mma_types>(ref($shape))"


def element_held_in(type: Type, accumulates: bool) -> str | None:
    """The PTX element type that a register type implies, if it implies one."""
    if isinstance(type, StructType):
        return element_held_in(type.elements[0], accumulates) if type.elements else None
    if isinstance(type, IntegerType):
        return "s32" if accumulates else None
    floats = {F64: "f64", F16: "f16", HALF_PAIR: "f16", F32: "f32" if accumulates else "tf32"}
    return floats.get(type)


def _dense_needs(op: Signature) -> RequiresSM:
    element, (m, _, k) = op.get(A_TYPE), op.get("shape").extents()
    if op.get("b1Op") == "and_popc":
        return RequiresSM("80", ptx=71)
    if element in NARROW_FLOATS:
        return RequiresSM("89", ptx=84 if k == 32 and op.type_of("operandC") is F32 else 87)
    if element == "f16":
        if m == 8:
            return RequiresSM("70", ptx=64)
        return SM_75 if k == 8 else SM_80
    return RequiresSM("75", ptx=70) if m == 8 and element in INTEGERS else SM_80


def needs_f8f6f4(op: Signature) -> bool:
    """Whether only the instruction of that kind has this sparse product's types."""
    has_bytes = {op.get(A_TYPE), op.get(B_TYPE)} <= {"e4m3", "e5m2"}
    return op.get(A_TYPE) in NARROW_FLOATS and not (has_bytes and op.type_of("operandC") is F32)


def _sparse_needs(op: Signature) -> RequiresSM:
    if needs_f8f6f4(op):
        return RequiresSM("120f", ptx=87)
    chip, ptx = ("89", 84) if op.get(A_TYPE) in NARROW_FLOATS else ("80", 71)
    return RequiresSM(chip, 85 if op.get("orderedMetadata") else ptx)


def _scaled_needs(op: Signature) -> RequiresSM:
    is_sparse_f4 = op.definition is SPARSE_SCALED and op.get("kind") != "mxf8f6f4"
    is_recent = (op.get("scaleVecSize"), op.get("blockScaleFormat")) == ("x4", "ue8m0")
    return RequiresSM("120a 121a" if is_sparse_f4 else "120f", ptx=91 if is_recent else 87)


DENSE = nvvm.op(
    "mma.sync",
    "Multiply matrices A and B, which the warp holds in registers, and add C.",
    operands=_REGISTERS,
    attributes={
        **_PRODUCT,
        "b1Op": enum("mma_b1op", "MMA binary operations", "none xor_popc and_popc").optional(),
        "intOverflowBehavior": OVERFLOW.optional(),
        "layoutA": LAYOUT,
        "layoutB": LAYOUT,
    },
    results={"res": ANY_STRUCT},
    traits=[RequiresSMBy(_dense_needs), MATRIX_PRODUCT],
    # Upstream prints this op alone with two spaces after each fragment.
    format=f"{_REGISTERS_FORMAT.replace('`]` ', '`]` ` ` ` ` ')} ` ` {_TYPES_FORMAT}",
)
SPARSE = nvvm.op(
    "mma.sp.sync",
    "Multiply a half-empty matrix A by B, and add C.",
    operands={**_REGISTERS, **_SPARSITY},
    attributes={
        **_PRODUCT,
        "intOverflowBehavior": OVERFLOW.optional(),
        "orderedMetadata": kinds.UNIT,
        "kind": enum("mma_kind", "MMA operation kind", "f8f6f4").optional(),
    },
    results={"res": ANY_STRUCT},
    traits=[RequiresSMBy(_sparse_needs), MATRIX_PRODUCT],
    format=f"{_REGISTERS_FORMAT} {_SPARSITY_FORMAT} {_TYPES_FORMAT}",
)
SCALED = nvvm.op(
    "mma.block_scale",
    "Multiply matrices A and B, each scaled block by block, and add C.",
    operands={**_REGISTERS, **_SCALES},
    attributes={**_PRODUCT, **_SCALING},
    results={"res": ANY_STRUCT},
    traits=[RequiresSMBy(_scaled_needs), MATRIX_PRODUCT],
    format=f"{_REGISTERS_FORMAT} {_SCALES_FORMAT} {_TYPES_FORMAT}",
)
SPARSE_SCALED = nvvm.op(
    "mma.sp.block_scale",
    "Multiply a half-empty matrix A by B, each scaled block by block, and add C.",
    operands={**_REGISTERS, **_SPARSITY, **_SCALES},
    attributes={**_PRODUCT, **_SCALING, "orderedMetadata": kinds.UNIT},
    results={"res": ANY_STRUCT},
    traits=[RequiresSMBy(_scaled_needs), MATRIX_PRODUCT],
    format=f"{_REGISTERS_FORMAT} {_SPARSITY_FORMAT} {_SCALES_FORMAT} {_TYPES_FORMAT}",
)


@GRAMMAR.action
def mma_types(
    reader: Reader, entries: Attributes | None, types: list[Type], results: list[Type]
) -> None:
    draft = reader.draft
    draft.update(entries)
    if len(types) != len(FRAGMENTS):
        raise Invalid(f"expected one type for each operand segment but got {len(types)} types")
    for name, type in zip(FRAGMENTS, types, strict=True):
        draft.types[name] = [type] * len(draft.operands.get(name, ()))
    if len(results) != 1:
        raise Invalid("expected one result type")
    draft.types["res"] = results
    for name, type in ((A_TYPE, types[0]), (B_TYPE, types[1])):
        if name not in draft.attributes:
            element = element_held_in(type, accumulates=draft.definition is DENSE)
            if element is None and draft.definition in (DENSE, SPARSE):
                message = f"attribute {name} is not provided explicitly and cannot be inferred"
                raise Invalid(reader.op_prefix + message, bare=True).at(draft.location)
            draft.set(name, element)
    if draft.definition is SPARSE_SCALED:
        draft.set("orderedMetadata", True)


@GRAMMAR.printer("mma_types")
def print_mma_types(p: Printer, op: Operation, shape: object) -> str:
    types = [op.type_of(name) or I32 for name in FRAGMENTS]
    implied = [
        name
        for name, type in ((A_TYPE, types[0]), (B_TYPE, types[1]))
        if op.get(name) == element_held_in(type, accumulates=False)
    ]
    entries = p.dictionary(op, implied).lstrip()
    return f"{entries} : ({p.texts(types)}){p.arrow(op.signature.result_types)}"


Fragment = list[Type]


class Variant:
    """The registers that one shape and element type take. C has a form for each accumulator."""

    def __init__(self, a: Fragment, b: Fragment, accumulators: Sequence[Fragment]) -> None:
        self.operands = ([a], [b], accumulators)
        self.results = accumulators


def _small_variant(element: str, k: int, steps: dict[str, int]) -> Variant | None:
    """Of shape m8n8."""
    if element == "f16" and k == 4:
        return Variant([HALF_PAIR] * 2, [HALF_PAIR] * 2, [[HALF_PAIR] * 4, [F32] * 8])
    if element == "f64" and k == 4:
        return Variant([F64], [F64], [[F64] * 2])
    if element in (*INTEGERS, "b1") and k == steps.get(element):
        return Variant([I32], [I32], [[I32] * 2])
    return None


def _variant(op: Signature, sparse: bool) -> Variant | None:
    element, (m, n, k) = op.get(A_TYPE), op.get("shape").extents()
    steps = _SPARSE_K if sparse else _DENSE_K
    if m != 16:
        return _small_variant(element, k, steps) if (m, n) == (8, 8) else None
    require_bare(element in steps, f"invalid shape or multiplicand type: {element}")
    accumulated = [element_held_in(op.type_of(name) or I32, True) for name in ("operandC", "res")]
    require(accumulated[0] == accumulated[1], "ctype does not match dtype")

    count, rest = divmod(k, steps[element])
    sparse_counts = (4,) if element in NARROW_FLOATS else (2, 4)
    if n != 8 or rest or count not in (sparse_counts if sparse else (1, 2)):
        return None
    register: Type = HALF_PAIR if element == "f16" else I32
    integral = element in (*INTEGERS, "b1")
    accumulators: list[Fragment] = [[I32] * 4] if integral else [[HALF_PAIR] * 2, [F32] * 4]
    variant = Variant([register] * count * (1 if sparse else 2), [register] * count, accumulators)
    if element in ("tf32", "bf16"):
        variant.results = accumulators[1:]
    return variant


@DENSE.verifier
@SPARSE.verifier
def verify_product(op: Signature) -> None:
    element, (m, n, k) = op.get(A_TYPE), op.get("shape").extents()
    for name in (A_TYPE, B_TYPE):
        require(op.get(name), f"requires attribute '{name}'")
    variant = _variant(op, sparse=op.definition is SPARSE)
    if variant is None:
        raise Invalid(f"unimplemented variant for MMA shape <{m}, {n}, {k}>")
    for name, forms in zip(FRAGMENTS, variant.operands, strict=True):
        if op.types_of(name) not in forms:
            expected = "".join(f"{len(form)}x{form[0]} " for form in forms)
            raise Invalid(
                f"Could not match types for the {name[-1]} operands; expected one of {expected}"
                f"but got {', '.join(map(str, op.types_of(name)))}"
            )
    structs = [struct(form) for form in variant.results]
    if op.type_of("res") not in structs:
        raise Invalid(
            "Could not match allowed types for the result; expected one of "
            f"{', '.join(map(str, structs))} but got {op.type_of('res')}"
        )
    require(element != "b1" or op.get("b1Op"), "op requires b1Op attribute")
    require(
        element not in INTEGERS or op.get("intOverflowBehavior"),
        "op requires intOverflowBehavior attribute",
    )


@DENSE.verifier
def verify_layouts(op: Signature) -> None:
    m, n, k = op.get("shape").extents()
    require(
        (op.get("layoutA"), op.get("layoutB")) == ("row", "col")
        or (m, op.get(A_TYPE)) == (8, "f16"),
        "requires layoutA = #nvvm.mma_layout<row> and layoutB = #nvvm.mma_layout<col> for shape "
        f"<{m}, {n}, {k}> with element types {op.get(A_TYPE)} and {op.get(B_TYPE)}. "
        "Only m8n8k4 with f16 supports other layouts.",
    )


@SCALED.verifier
@SPARSE_SCALED.verifier
def verify_fragment_types(op: Signature) -> None:
    for name in FRAGMENTS:
        require(len(set(op.types_of(name))) <= 1, f"needs one type for all {name[-1]} operands")


@SCALED.verifier
@SPARSE_SCALED.verifier
def verify_scaling(op: Signature) -> None:
    sparse = op.definition is SPARSE_SCALED
    require(not sparse or op.get("orderedMetadata"), "'orderedMetadata' attribute is mandatory")
    shape, kind = op.get("shape"), op.get("kind")
    size, format = op.get("scaleVecSize"), op.get("blockScaleFormat")
    name, byte_k = f"mma.{shape.geometry()}", 64 if sparse else 32
    if shape.extents() == (16, 8, byte_k):
        require(
            (kind, size, format) == ("mxf8f6f4", "x1", "ue8m0"),
            f"unsupported Kind, ScaleVecSize and BlockScaleFormat attributes for {name}",
        )
        return
    require(
        shape.extents() == (16, 8, 2 * byte_k),
        f"unsupported Geom for {'sparse ' * sparse}mma with block scaling",
    )
    require(
        op.get(A_TYPE) == op.get(B_TYPE) == "e2m1",
        f"unsupported MMATypes attribute for {name}.(mxf4nvf4|mxf4)",
    )
    require(kind != "mxf8f6f4", f"unsupported Kind attribute for {name}")
    if kind == "mxf4":
        require(size == "x2", f"unsupported ScaleVecSize attribute for {name}.mxf4")
        require(format == "ue8m0", f"unsupported BlockScaleFormat attribute for {name}.mxf4")
    else:
        require(
            size == "x4" or (size, format) == ("x2", "ue8m0"),
            f"unsupported ScaleVecSize and BlockScaleFormat attributes for {name}.mxf4nvf4",
        )
