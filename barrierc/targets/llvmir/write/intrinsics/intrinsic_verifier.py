"""What LLVM demands of its generic intrinsics, beyond what the `llvm.intr.*` ops verify."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.llvm.calls import bundles_of
from barrierc.dialects.llvm.types import (
    PointerType,
    StructType,
    VoidType,
    bools_like,
    is_scalable,
    pointer,
    scalar_of,
    struct,
)
from barrierc.hints import Any, TypeVar
from barrierc.ir.builtin.shaped import VectorType, vector
from barrierc.ir.builtin.types import IntegerType, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.targets.llvmir.attribute_names import NUMBERED, PLAIN
from barrierc.targets.llvmir.write.builder import Builder
from barrierc.targets.llvmir.write.values import POISON, Number, member_count

T = TypeVar("T")
Test = Callable[[Signature, Builder], object]

_OVERFLOWS = " ".join([f"{s}{op}.with.overflow" for s in "su" for op in ("add", "sub", "mul")])


_REDUCTIONS = " ".join(
    f"vector.reduce.{op}"
    for op in "add mul and or xor smax smin umax umin fmax fmin fmaximum fminimum fadd fmul".split()
)
_LETTERS: dict[type, str] = {PointerType: "p", IntegerType: "i"}
_BUNDLE_OPERANDS = {
    "align": ("pi", "pii"),
    "dereferenceable": ("pi",),
    "nonnull": ("p",),
    "separate_storage": ("pp",),
}


def _by_op(rows: dict[str, T]) -> dict[str, T]:
    return {f"llvm.intr.{name}": row for names, row in rows.items() for name in names.split()}


def _halves(whole: Any) -> Type:
    if whole.shape[0] % 2:
        raise Invalid("needs an even number of lanes")
    return struct([vector(whole.shape[0] // 2, whole.element, whole.scalable)] * 2)


# The type that LLVM gives the result, from that of the first operand. The op may state any.
_RESULTS: dict[str, Callable[[Type], Type]] = _by_op(
    {
        "abs powi ldexp matrix.transpose threadlocal.address": lambda type: type,
        _OVERFLOWS: lambda type: struct([type, bools_like(type)]),
        "is.fpclass": bools_like,
        _REDUCTIONS: scalar_of,
        "vector.deinterleave2": _halves,
    }
)


def _integers_like(type: Type, model: Type) -> bool:
    return isinstance(scalar_of(type), IntegerType) and bools_like(type) is bools_like(model)


def _is_split(op: Signature, b: Builder) -> bool:
    pair, whole = b.result_type, b.operands[0].type
    if not isinstance(pair, StructType) or pair is not struct(pair.elements[:2]):
        return False
    exponents = [scalar_of(each) for each in pair.elements[1:]]
    return pair.elements[:1] == (whole,) and any(
        isinstance(each, IntegerType) for each in exponents
    )


def _mask_fits(op: Signature, b: Builder) -> bool:
    types = op.operand_types + op.result_types
    vectors = [each for each in types if isinstance(each, VectorType)]
    mask = op.type_of("mask")
    data = {each for each in vectors if each is not mask}
    if "ptrs" in op.definition.operands and len(data) > 1:
        data.discard(op.type_of("ptrs"))
    return (
        isinstance(b.result_type, (VectorType, VoidType))
        and len(data) <= 1
        and all(bools_like(each) is mask for each in vectors)
    )


def _has_shape(type: Type, op: Signature, rows: str, columns: str) -> bool:
    return bool(member_count(type) == op.get(rows) * op.get(columns))


def _matrix_fits(op: Signature, b: Builder) -> bool:
    type = op.type_of("matrix") if "matrix" in op.definition.operands else b.result_type
    return _has_shape(type, op, "rows", "columns")


def _access_fits(op: Signature, b: Builder) -> bool:
    stride = b.constant(b.operand("stride"))
    overlaps = isinstance(stride, Number) and stride.bits < op.get("rows")
    is_plain = op.type_of("data") is pointer() and bit_width(op.type_of("stride")) <= 64
    return _matrix_fits(op, b) and is_plain and not overlaps


def _product_fits(op: Signature, b: Builder) -> bool:
    types = [*op.operand_types, b.result_type]
    shapes = ("lhs_rows lhs_columns", "lhs_columns rhs_columns", "lhs_rows rhs_columns")
    sized = all(_has_shape(type, op, *shape.split()) for type, shape in zip(types, shapes))
    return sized and len(set(map(scalar_of, types))) == 1


def _part_fits(op: Signature, b: Builder) -> bool:
    whole, part = op.operand_types[0], b.result_type
    if "dstvec" in op.definition.operands:
        part = op.type_of("srcvec")
    start, lanes = op.get("pos"), member_count(part)
    inside = start + lanes <= member_count(whole) or is_scalable(whole) != is_scalable(part)
    return scalar_of(whole) is scalar_of(part) and start >= 0 and start % lanes == 0 and inside


def alloca_of(address: Value) -> Operation | None:
    """A bitcast of a pointer leaves no instruction, so LLVM sees through it."""
    seen: set[Operation] = set()  # code that never runs may be circular
    while (cast := address.defined_by("llvm.bitcast")) is not None and cast not in seen:
        seen.add(cast)
        address = cast.operand_at(0)
    return address.defined_by("llvm.alloca")


def _is_slot(op: Signature, b: Builder) -> bool:
    b.uncached()
    slot = b.op.operand_at(0)
    return alloca_of(slot) is not None or slot.name == POISON


def _in_variadic_function(op: Signature, b: Builder) -> bool:
    b.uncached()
    function = b.op.ancestor("llvm.func")
    return function is not None and bool(function.get("function_type").variadic)


def _is_thread_local(op: Signature, b: Builder) -> bool:
    b.uncached()
    address = b.op.operand_at(0).defined_by("llvm.mlir.addressof")
    symbol = address and b.module.symbol(address.get("global_name"))
    return (
        symbol is not None
        and "tls_mode" in symbol.definition.attributes
        and bool(symbol.get("tls_mode"))
    )


def _bundle_fits(tag: str, values: list[Value]) -> bool:
    """An assumed attribute is said of a value, perhaps with numbers."""
    kinds = "".join([_LETTERS.get(type(each.type), "?") for each in values])
    if tag in _BUNDLE_OPERANDS:
        return kinds in _BUNDLE_OPERANDS[tag]
    return tag == "ignore" or (tag in (*PLAIN, *NUMBERED) and len(values) <= 2)


def _bundles_fit(op: Signature, b: Builder) -> bool:
    bundles = bundles_of(b.op)
    if not bundles:
        return True
    condition = b.constant(b.operands[0])
    is_true = condition is not None and condition.text == "true"
    return is_true and all(_bundle_fits(*each) for each in bundles)


_DEMANDS: dict[str, tuple[str, Test]] = _by_op(
    {
        "get.active.lane.mask": (
            "operands of one type, and a vector of i1 as its result",
            lambda op, b: (
                b.operands[0].type is b.operands[1].type
                and isinstance(b.result_type, VectorType)
                and bools_like(b.result_type) is b.result_type
            ),
        ),
        f"{_OVERFLOWS} vacopy": (
            "operands of one type",
            lambda op, b: b.operands[0].type is b.operands[1].type,
        ),
        "lrint llrint lround llround": (
            "an integer result for each lane",
            lambda op, b: _integers_like(b.result_type, b.operands[0].type),
        ),
        "scmp ucmp": (
            "a result of at least 2 bits for each lane",
            lambda op, b: (
                _integers_like(b.result_type, b.operands[0].type)
                and bit_width(scalar_of(b.result_type)) > 1
            ),
        ),
        "bswap": (
            "an even number of bytes",
            lambda op, b: bit_width(scalar_of(b.result_type)) % 16 == 0,
        ),
        "prefetch": (
            "a locality from 0 to 3, and 0 or 1 for 'rw' and 'cache'",
            lambda op, b: op.get("hint") in range(4) and {op.get("rw"), op.get("cache")} <= {0, 1},
        ),
        "frexp": ("a struct of the float and an integer as its result", _is_split),
        "vscale": ("an integer result", lambda op, b: isinstance(b.result_type, IntegerType)),
        "stacksave": ("a pointer result", lambda op, b: isinstance(b.result_type, PointerType)),
        "ptrmask": (
            "a mask as wide as the pointer's index",
            lambda op, b: (
                _integers_like(op.type_of("mask"), b.result_type)
                and scalar_of(op.type_of("mask")) is b.module.layout.index_type(b.result_type)
            ),
        ),
        "masked.load masked.store masked.gather masked.scatter masked.expandload "
        "masked.compressstore": ("one type of data, and a mask with as many lanes", _mask_fits),
        "matrix.transpose": ("a vector of rows times columns elements", _matrix_fits),
        "matrix.column.major.load matrix.column.major.store": (
            "a vector of rows times columns elements, a pointer in address space 0, and a stride "
            "of up to 64 bits that is at least the rows",
            _access_fits,
        ),
        "matrix.multiply": ("vectors of one element type and of the stated shapes", _product_fits),
        "vector.insert vector.extract": (
            "a part that lies inside, at a multiple of its size",
            _part_fits,
        ),
        "lifetime.start lifetime.end": ("the result of an 'llvm.alloca'", _is_slot),
        "vastart": ("to be in a variadic function", _in_variadic_function),
        "threadlocal.address": ("the address of a thread-local global", _is_thread_local),
        "assume": (
            "the condition true, and LLVM's attributes with their operands, for bundles",
            _bundles_fit,
        ),
    }
)


def check_intrinsic(op: Signature, b: Builder) -> None:
    """`b.op` is an op of this signature, or calls its intrinsic by name.

    Also corrects `b.result_type`.
    """
    if op.name in _RESULTS:
        b.result_type = _RESULTS[op.name](b.operands[0].type)
    if op.name in _DEMANDS:
        wanted, holds = _DEMANDS[op.name]
        if not holds(op, b):
            raise Invalid(f"needs {wanted} in LLVM IR")
