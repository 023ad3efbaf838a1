"""A warp's matrix multiply-accumulate on fragments whose layout is the hardware's secret."""

from barrierc.dialects.llvm.types import ANY_POINTER, ANY_STRUCT, LLVM_TYPE, struct
from barrierc.dialects.nvvm import nvvm, require
from barrierc.dialects.nvvm.attributes import enum, space_of
from barrierc.dialects.nvvm.availability import SM_70, SM_80, RequiresSM, RequiresSMBy
from barrierc.dialects.nvvm.matrix import ELEMENT, HALF_PAIR, LAYOUT
from barrierc.hardware.address_spaces import GENERIC, GLOBAL, SHARED
from barrierc.ir.builtin.types import F32, F64, I32
from barrierc.ir.constraints import any_of, variadic
from barrierc.ir.interfaces import CROSS_LANE, MATRIX_PRODUCT, reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.syntax import kinds

Geometry = tuple[int, int, int]

# For each shape: the element types of A and B, each with the accumulators that go with it.
_K16 = {"f16": ("f16", "f32"), "s8": ("s32",), "u8": ("s32",)}
PRODUCTS: dict[Geometry, dict[str, tuple[str, ...]]] = {
    (16, 16, 16): _K16,
    (32, 8, 16): _K16,
    (8, 32, 16): _K16,
    (16, 16, 8): {"tf32": ("f32",)},
    (8, 8, 4): {"f64": ("f64",)},
}


def geometry_of(op: Signature) -> Geometry:
    return op.get("m"), op.get("n"), op.get("k")


def has_fragment(geometry: Geometry, element: str, fragment: str) -> bool:
    products = PRODUCTS.get(geometry, {})
    if fragment == "c":
        return any(element in accumulators for accumulators in products.values())
    return element in products


def registers_of(geometry: Geometry, element: str, fragment: str) -> list[Type]:
    """What each thread holds of the fragment "a", "b" or "c"."""
    if element == "f16":
        return [HALF_PAIR] * (4 if fragment == "c" else 8)
    if element == "f64":
        return [F64] * (2 if fragment == "c" else 1)
    if element in ("s8", "u8"):
        m, n, _ = geometry
        return [I32] * ((n if fragment == "b" else m) // 8)
    if element == "tf32":
        return [I32] * 4
    return [F32 if element == "f32" else I32] * 8


def _needs(op: Signature) -> RequiresSM:
    if op.get("k") != 16:
        return SM_80
    element = op.get("eltype" if "eltype" in op.properties else "eltypeA")
    return SM_70 if element in ("f16", "f32") else RequiresSM("72", ptx=63)


_GEOMETRY = dict.fromkeys("mnk", kinds.I32)
_FRAGMENT = {**_GEOMETRY, "layout": LAYOUT, "eltype": ELEMENT}

LOAD = nvvm.op(
    "wmma.load",
    "Load a matrix fragment from memory.",
    operands={"ptr": ANY_POINTER, "stride": I32},
    attributes={**_FRAGMENT, "frag": enum("mma_frag", "NVVM MMA frag type", "a b c")},
    results={"res": any_of(ANY_STRUCT, F64)},
    traits=[RequiresSMBy(_needs), reads("ptr"), CROSS_LANE],
    format="$ptr `,` $stride attr-dict `:` functional-type($ptr, $res)",
)
STORE = nvvm.op(
    "wmma.store",
    "Store an accumulator fragment to memory.",
    operands={"ptr": ANY_POINTER, "args": variadic(LLVM_TYPE), "stride": I32},
    attributes=_FRAGMENT,
    traits=[RequiresSMBy(_needs), writes("ptr"), CROSS_LANE],
    format="$ptr `,` $stride `,` $args attr-dict `:` qualified(type($ptr)) `,` type($args)",
)
MMA = nvvm.op(
    "wmma.mma",
    "Multiply fragments A and B, and add C. `eltypeB` is the accumulator's type.",
    operands={"args": variadic(LLVM_TYPE)},
    attributes={
        **_GEOMETRY,
        "layoutA": LAYOUT,
        "layoutB": LAYOUT,
        "eltypeA": ELEMENT,
        "eltypeB": ELEMENT,
    },
    results={"res": ANY_STRUCT},
    traits=[RequiresSMBy(_needs), MATRIX_PRODUCT],
    format="$args attr-dict `:` functional-type($args, $res)",
)


def _accessed_registers(op: Signature, fragment: str, subject: str) -> list[Type]:
    addressable = space_of(op, "ptr") in (GENERIC, GLOBAL, SHARED)
    require(addressable, f"expected {subject}source pointer in memory space 0, 1, 3")
    description = geometry_of(op), op.get("eltype"), fragment
    require(has_fragment(*description), "invalid attribute combination")
    return registers_of(*description)


def _verify_result(op: Signature, registers: list[Type]) -> None:
    require(
        op.type_of("res") is struct(registers),
        f"expected destination type is a structure of {len(registers)} elements of type "
        f"'{registers[0]}'",
    )


@LOAD.verifier
def verify_load(op: Signature) -> None:
    registers = _accessed_registers(op, op.get("frag"), "")
    if registers == [F64]:
        require(op.type_of("res") is F64, "expected destination type to be f64")
    else:
        _verify_result(op, registers)


@STORE.verifier
def verify_store(op: Signature) -> None:
    registers = _accessed_registers(op, "c", "operands to be a ")
    require(op.count("args") == len(registers), f"expected {len(registers)} data operands")
    require(op.types_of("args") == registers, f"expected data operands of type '{registers[0]}'")


@MMA.verifier
def verify_mma(op: Signature) -> None:
    geometry, element, accumulator = geometry_of(op), op.get("eltypeA"), op.get("eltypeB")
    known = accumulator in PRODUCTS.get(geometry, {}).get(element, ())
    require(known, "invalid attribute combination")
    sums = registers_of(geometry, accumulator, "c")
    expected = registers_of(geometry, element, "a") + registers_of(geometry, element, "b") + sums
    require(op.count("args") == len(expected), f"expected {len(expected)} arguments")
    for index, type in enumerate(expected):
        require(
            op.operand_types[index] is type, f"expected argument {index} to be of type '{type}'"
        )
    _verify_result(op, sums)
