"""Folds of the llvm dialect. Like upstream's they are few: the rest is LLVM's job."""

from __future__ import annotations

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import POISON, UNDEF, ZERO, is_a
from barrierc.dialects.llvm.memory import DYNAMIC_INDEX, gep_indices_of
from barrierc.dialects.llvm.types import ByteType, PointerType, is_compatible, scalar_of
from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import (
    ArrayAttr,
    DenseArrayAttr,
    FloatAttr,
    IntegerAttr,
    SymbolRefAttr,
    integer_attr,
)
from barrierc.ir.builtin.elements import DenseElements, Elements
from barrierc.ir.builtin.types import bit_width
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.constants import filled
from barrierc.rewrite.folding import shallow
from barrierc.rewrite.patterns import Patterns
from barrierc.semantics.integers import BINARY
from barrierc.semantics.operations import operation_of

Constants = list[Attribute | None]

PATTERNS = Patterns()

_SPECIAL: dict[Attribute, str] = {
    UNDEF: "llvm.mlir.undef",
    POISON: "llvm.mlir.poison",
    ZERO: "llvm.mlir.zero",
}
_GEP_INDEX_BITS = 29  # the most that upstream keeps in the op itself
_MOST_INSERTIONS = 600  # to look past; a chain may be very long, or in dead code a circle


@llvm.materializer
def materialize(b: Builder, value: Any, type: Type) -> Value | None:
    if value in _SPECIAL:
        return b.value(_SPECIAL[value], result=type)
    if isinstance(value, SymbolRefAttr) and isinstance(type, PointerType):
        return b.value("llvm.mlir.addressof", result=type, global_name=value)
    if is_a(value, "blockaddress"):
        return b.value("llvm.blockaddress", result=type, block_addr=value)
    if is_a(value, "dso_local_equivalent"):
        return b.value("llvm.dso_local_equivalent", result=type, function_name=value.sym)
    is_literal = isinstance(value, IntegerAttr | FloatAttr | Elements)
    if is_literal and value.value_type() is type and is_compatible(type):
        return b.value("llvm.mlir.constant", result=type, value=value)
    return None


@op_named("llvm.icmp").folder
@shallow("llvm.alloca")
def fold_equality(op: Operation, constants: Constants) -> Any:
    if op.get("predicate") not in ("eq", "ne"):
        return None
    (left, right), asks_equal = op.operands, op.get("predicate") == "eq"
    if left is right:
        return filled(op.result.type, asks_equal)
    # Outside address space 0, a stack slot may lie at address zero.
    if not isinstance(left.type, PointerType) or left.type.address_space:
        return None
    if left.defined_by("llvm.alloca") and constants[1] is ZERO:
        return filled(op.result.type, not asks_equal)
    if right.defined_by("llvm.alloca") and constants[0] is ZERO:
        op.set_operands([right, left])
        return op
    return None


@op_named("llvm.shl").folder
@op_named("llvm.or").folder
@shallow()
def fold_bits(op: Operation, constants: Constants) -> Any:
    left, right = constants
    if not (isinstance(left, IntegerAttr) and isinstance(right, IntegerAttr)):
        return None
    result = BINARY[operation_of(op)](left.value, right.value, bit_width(op.result.type))
    return None if result is None else integer_attr(result, op.result.type)


@op_named("llvm.zext").folder
@shallow()
def fold_extension(op: Operation, constants: Constants) -> Any:
    (number,) = constants
    if number is ZERO:
        return filled(op.result.type, 0)
    if not isinstance(number, IntegerAttr):
        return None
    return integer_attr(number.value % (1 << bit_width(op.operands[0].type)), op.result.type)


@op_named("llvm.bitcast").folder
@op_named("llvm.addrspacecast").folder
@shallow("llvm.bitcast", "llvm.addrspacecast")
def fold_cast_chain(op: Operation, constants: Constants) -> Any:
    (source,) = op.operands
    if source.type is op.result.type:
        return source
    earlier = source.defined_by(op.name)
    if earlier is None or earlier is op:
        return None
    if earlier.operands[0].type is op.result.type:
        return earlier.operands[0]
    ends = [scalar_of(each) for each in (earlier.operands[0].type, op.result.type)]
    if isinstance(scalar_of(source.type), ByteType) and any(
        isinstance(each, PointerType) for each in ends
    ):
        return None  # only by way of bytes can a pointer be cast to or from anything else
    op.set_operands(earlier.operands)
    return op


@op_named("llvm.getelementptr").folder
@shallow()
def fold_address(op: Operation, constants: Constants) -> Any:
    base, known = op.operands[0], dict(zip(op.operands, constants, strict=True))
    indices = gep_indices_of(op)
    for at, index in enumerate(indices):
        number = known.get(index) if isinstance(index, Value) else None
        if isinstance(number, IntegerAttr) and number.signed().bit_length() < _GEP_INDEX_BITS:
            indices[at] = number.signed()
    if indices == [0] and base.type is op.result.type:
        return base
    dynamic = [index for index in indices if isinstance(index, Value)]
    if len(dynamic) == len(op.operands) - 1:
        return None
    op.set_operands([base, *dynamic])
    numbers = [DYNAMIC_INDEX if isinstance(index, Value) else index for index in indices]
    op.set_attribute("rawConstantIndices", numbers)
    return op


@op_named("llvm.shufflevector").folder
def fold_shuffle(op: Operation, constants: Constants) -> Any:
    type = op.type_of("v1")
    is_whole = type.shape == (1,) and not type.is_scalable() and op.get("mask") == (0,)
    return op.operands[0] if is_whole and op.result.type is type else None


def _element(constant: Attribute, index: int) -> Attribute | None:
    if isinstance(constant, DenseElements) and constant.type.rank == 1:
        return constant.element(index) if index < constant.type.shape[0] else None
    if isinstance(constant, ArrayAttr):
        return constant.elements[index] if index < len(constant.elements) else None
    return constant if constant in _SPECIAL else None


def _position(op: Operation) -> tuple[int, ...]:
    position = op.signature.properties["position"]
    assert isinstance(position, DenseArrayAttr)
    return position.values


@op_named("llvm.extractvalue").folder
def fold_extraction(op: Operation, constants: Constants) -> Any:
    container, position = op.operands[0], _position(op)
    outer = container.defined_by("llvm.extractvalue")
    if outer is not None and outer is not op:
        return _read_from(op, outer.operands[0], _position(outer) + position)
    (constant,) = constants
    if constant is not None:
        for index in position:
            constant = constant and _element(constant, index)
        return constant
    for _ in range(_MOST_INSERTIONS):
        insertion = container.defined_by("llvm.insertvalue")
        if insertion is None:
            break
        written = _position(insertion)
        if written and position and written[0] != position[0]:  # by far the most common case
            container = insertion.operand_at(0)
        elif written == position:
            return insertion.operands[1]
        elif position[: len(written)] == written:
            container, position = insertion.operands[1], position[len(written) :]
        elif written[: len(position)] == position:
            break
        else:
            container = insertion.operands[0]
    else:
        return None
    return None if container is op.operands[0] else _read_from(op, container, position)


def _read_from(op: Operation, container: Value, position: tuple[int, ...]) -> Operation:
    op.set_operands([container])
    op.set_attribute("position", position)
    return op
