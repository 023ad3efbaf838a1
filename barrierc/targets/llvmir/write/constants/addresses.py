"""The part of constant folding that knows about pointers."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.types import PointerType, StructType, is_scalable
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I8, bit_width
from barrierc.ir.terms import Type
from barrierc.semantics import integers
from barrierc.targets.llvmir.spelling import type_text
from barrierc.targets.llvmir.write.values import (
    Address,
    Constant,
    Expression,
    Number,
    Undefined,
    boolean,
    integer,
    member_type,
    same,
    splat,
    zero,
)

_LONGEST_EXPRESSION = 4096  # in characters; `x + x` doubles the text with each step


def expression(
    type: Type,
    opcode: str,
    operands: Sequence[Constant],
    flags: str = "",
    source: Type | None = None,
) -> Expression | None:
    """None where expressions are nested so deeply that an instruction is the better way."""
    nested = sum(len(each.text) for each in operands if isinstance(each, Expression))
    if nested > _LONGEST_EXPRESSION:
        return None
    return Expression(type, opcode, list(operands), flags, source)


def _inside(value: Constant, opcode: str) -> Constant | None:
    """The first operand of an expression with this opcode."""
    return value.operands[0] if isinstance(value, Expression) and value.opcode == opcode else None


def _base_and_offset(pointer: Constant) -> tuple[Constant, int]:
    if isinstance(pointer, Expression) and pointer.source is I8:
        base, offset = pointer.operands
        if isinstance(offset, Number):
            return base, offset.signed()
    return pointer, 0


def _number_in(pointer: Constant) -> int | None:
    """The address of a pointer that was made from a number."""
    number = _inside(pointer, "inttoptr")
    return 0 if pointer.is_zero() else number.bits if isinstance(number, Number) else None


def _offset(layout: DataLayout, source: Type, indices: Sequence[Constant]) -> int | None:
    offset, type = 0, source
    for depth, index in enumerate(indices):
        if not isinstance(index, Number):
            return None
        if depth and isinstance(type, StructType):
            offset += layout.offsets(type)[index.bits]
            type = member_type(type, index.bits)
            continue
        type = member_type(type, 0) if depth else type
        offset += index.signed() * layout.size(type)
    return offset


def _promises(flags: str) -> set[str]:
    return {*flags.split(), *(["nusw"] if "inbounds" in flags else [])}


def fold_address(
    layout: DataLayout, operands: Sequence[Constant], source: Type, type: Type, flags: str
) -> Constant | None:
    """A getelementptr becomes one offset in bytes from its base."""
    base, *indices = operands
    if is_scalable(source):
        return None
    if isinstance(base, Undefined):
        return Undefined(type, base.text)
    if all(index.is_zero() or isinstance(index, Undefined) for index in indices):
        return base if base.type is type else splat(type, base)
    offset = None if isinstance(type, VectorType) else _offset(layout, source, indices)
    if offset is None:
        return expression(type, "getelementptr", operands, flags, source)
    promises = _promises(flags)
    root, start = _base_and_offset(base)
    if isinstance(base, Expression) and root is not base:
        promises &= _promises(base.flags)
        if "inbounds" not in promises:  # the sum of two offsets may wrap where neither does
            promises.discard("nusw")
    distance = integer(start + offset, layout.index_type(type))
    number = _number_in(root)
    assert isinstance(type, PointerType)
    if number is not None and type.address_space not in layout.non_integral:
        total = integer(number + distance.signed(), distance.type)
        return Expression(type, "inttoptr", [total]) if total.bits else zero(type)
    if distance.is_zero():
        return root
    if isinstance(root, Address) and not root.may_be_null and 0 <= distance.signed() <= root.size:
        promises |= {"inbounds", "nusw"}
    if "nusw" in promises and distance.signed() >= 0:
        promises.add("nuw")
    shown = ["inbounds" if "inbounds" in promises else "nusw", "nuw"]
    flags = "".join([f" {flag}" for flag in shown if flag in promises])
    return Expression(type, "getelementptr", [root, distance], flags, I8)


def fold_cast(layout: DataLayout, opcode: str, value: Expression, type: Type) -> Constant | None:
    """A cast of a cast."""
    inner, pair = value.operands[0], (value.opcode, opcode)
    if pair in (("inttoptr", "ptrtoint"), ("inttoptr", "ptrtoaddr")):
        width = layout.bits(value.type)
        if isinstance(inner, Number):
            return integer(inner.bits & (1 << width) - 1, type)
        return inner if inner.type is type and bit_width(type) <= width else None
    if pair == ("ptrtoint", "inttoptr"):
        return inner if inner.type is type and bit_width(value.type) >= layout.bits(type) else None
    repeats = value.opcode == opcode and opcode in ("trunc", "addrspacecast", "bitcast")
    if repeats or pair == ("ptrtoint", "trunc"):
        return inner if inner.type is type else Expression(type, value.opcode, [inner])
    return None


def fold_arithmetic(opcode: str, left: Constant, right: Constant) -> Constant | None:
    """The distance between two places in one global, or low bits that its alignment clears."""
    first, second = _inside(left, "ptrtoint"), _inside(right, "ptrtoint")
    if first is None:
        return None
    base, offset = _base_and_offset(first)
    if not isinstance(base, Address):
        return None
    if opcode == "sub" and second is not None:
        other, start = _base_and_offset(second)
        return integer(offset - start, left.type) if same(base, other) else None
    if opcode == "and" and isinstance(right, Number) and right.bits < base.alignment:
        return integer(offset & right.bits, left.type)
    return None


def fold_comparison(
    layout: DataLayout, predicate: str, left: Constant, right: Constant
) -> Constant | None:
    holds = integers.COMPARISONS.get(predicate)
    if holds is None:
        return None
    first, second = _number_in(left), _number_in(right)
    if first is not None and second is not None:
        return boolean(holds(first, second, layout.bits(left.type)))
    if same(left, right):
        return boolean(holds(0, 0, 1))
    if predicate not in ("eq", "ne"):
        return None
    base, other = _base_and_offset(left)[0], _base_and_offset(right)[0]
    if same(base, other):
        return boolean(predicate == "ne")
    symbols = [each for each in (left, right) if isinstance(each, Address)]
    if len(symbols) == 2:
        differ = all(each.is_unique for each in symbols)
    else:
        against_null = bool(symbols) and (left.is_zero() or right.is_zero())
        differ = against_null and not symbols[0].may_be_null and type_text(left.type) == "ptr"
    return boolean(predicate == "ne") if differ else None
