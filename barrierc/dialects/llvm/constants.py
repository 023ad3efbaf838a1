"""Constants, and the addresses of symbols."""

from __future__ import annotations

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import POISON, UNDEF, ZERO
from barrierc.dialects.llvm.types import (
    ANY_POINTER,
    LLVM_TYPE,
    ArrayType,
    PointerType,
    StructType,
    TargetExtensionType,
    array,
)
from barrierc.ir.builtin.attributes import (
    ArrayAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
)
from barrierc.ir.builtin.shaped import ShapedType, VectorType
from barrierc.ir.builtin.spelling import to_bytes
from barrierc.ir.builtin.types import I8, INDEX, TOKEN, FloatType, IntegerType, is_signless
from barrierc.ir.constraints import exactly
from barrierc.ir.declaration import PURE, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import CONSTANT, Constant
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds

LITERAL = llvm.op(
    "mlir.constant",
    "Give a number, a string or an aggregate of numbers.",
    attributes={"value": kinds.ANY},
    results={"res": LLVM_TYPE},
    traits=[CONSTANT],
    effects=PURE,
    format="`(` $value `)` attr-dict `:` type($res)",
)


def _special(name: str, value: Attribute, summary: str) -> OpDef:
    return llvm.op(
        f"mlir.{name}",
        summary,
        results={"res": LLVM_TYPE},
        traits=[Constant(lambda op: value)],
        effects=PURE,
        format="attr-dict `:` type($res)",
    )


_special("undef", UNDEF, "Give an undefined value.")
_special("poison", POISON, "Give a poison value.")
ALL_ZEROS = _special("zero", ZERO, "Give the value whose bits are all zero.")

llvm.op(
    "mlir.none",
    "Give the empty token.",
    results={"res": exactly(TOKEN)},
    effects=PURE,
    format="attr-dict `:` type($res)",
)

ADDRESS_OF = llvm.op(
    "mlir.addressof",
    "Give the address of a global, function or alias.",
    attributes={"global_name": kinds.FLAT_SYMBOL_REF},
    results={"res": ANY_POINTER},
    traits=[Constant(lambda op: op.properties["global_name"])],
    effects=PURE,
    format="$global_name attr-dict `:` type($res)",
)

ADDRESSABLE = ("llvm.mlir.global", "llvm.mlir.alias", "llvm.func", "llvm.mlir.ifunc")


def address_space_of(symbol: Operation) -> int | None:
    """That of a global or an alias; None for a function."""
    if "addr_space" in symbol.definition.attributes:
        return int(symbol.get("addr_space"))
    if "alias_type" in symbol.definition.attributes:
        return int(symbol.regions[0].entry.terminator().type_of("arg").address_space)
    return None


@ADDRESS_OF.symbol_verifier
def verify_address(op: Operation, symbols: SymbolTables) -> None:
    symbol = symbols.lookup(op, op.get("global_name"))
    if symbol is None or symbol.name not in ADDRESSABLE:
        raise Invalid(
            "must reference a global defined by 'llvm.mlir.global', 'llvm.mlir.alias' or "
            "'llvm.func' or 'llvm.mlir.ifunc'"
        )
    if address_space_of(symbol) not in (None, op.type_of("res").address_space):
        raise Invalid(
            "pointer address space must match address space of the referenced global or alias"
        )


@ALL_ZEROS.verifier
def verify_zero(op: Signature) -> None:
    type = op.type_of("res")
    if isinstance(type, TargetExtensionType) and not type.may_be_global():
        raise Invalid("target extension type does not support zero-initializer")


def string_type(text: StringAttr) -> ArrayType:
    return array(len(to_bytes(text.value)), I8)


@LITERAL.verifier
def verify_literal(op: Signature) -> None:
    value, type = op.get("value"), op.type_of("res")
    if isinstance(value, StringAttr):
        if type is not (wanted := string_type(value)):
            raise Invalid(
                f"expected array type of {wanted.count} i8 elements for the string constant"
            )
    elif isinstance(type, StructType):
        _check_struct(value, type)
    elif isinstance(type, TargetExtensionType):
        raise Invalid("does not support target extension type.")
    elif isinstance(value, IntegerAttr):
        if not isinstance(type, IntegerType):
            raise Invalid("expected integer type")
    elif isinstance(value, FloatAttr):
        _check_float(value.type, type)
    elif isinstance(value, ArrayAttr):
        if not isinstance(type, ArrayType):
            raise Invalid("expected array or struct type for array attribute")
        _check_array(value, type, 0)
    elif isinstance(stated := value.value_type(), ShapedType):
        _check_elements(stated, getattr(value, "is_splat", False), type)
    else:
        raise Invalid("only supports integer, float, string or elements attributes")


def _check_float(stated: FloatType, type: Type) -> None:
    """An integer type holds the bits of a float that LLVM has no type for."""
    if isinstance(type, FloatType) and type is not stated:
        raise Invalid("attribute and type have different float semantics")
    if isinstance(type, IntegerType) and type.width != stated.width:
        raise Invalid(f"expected integer type of width {stated.width}")


def _check_struct(value: Attribute, type: StructType) -> None:
    if not isinstance(value, ArrayAttr):
        raise Invalid("expected array attribute for struct type")
    if len(value.elements) != len(type.elements):
        raise Invalid(f"expected array attribute of size {len(type.elements)}")
    for index, (each, wanted) in enumerate(zip(value.elements, type.elements, strict=True)):
        if not (is_signless(wanted) or wanted is INDEX or isinstance(wanted, FloatType)):
            raise Invalid("expected struct element types to be floating point type or integer type")
        if not isinstance(each, IntegerAttr | FloatAttr):
            raise Invalid("expected element of array attribute to be floating point or integer")
        if each.type is not wanted:
            raise Invalid(f"struct element at index {index} is of wrong type")


def _check_elements(stated: ShapedType, is_splat: bool, type: Type) -> None:
    count, element = 1, type
    while isinstance(element, ArrayType | VectorType):
        if isinstance(element, VectorType) and element.is_scalable():
            if not is_splat:
                raise Invalid("scalable vector type requires a splat attribute")
            return
        count *= element.count if isinstance(element, ArrayType) else element.element_count()
        element = element.element
    if element is type:
        raise Invalid("expected vector or array type")
    if count != stated.element_count():
        raise Invalid(
            "type and attribute have a different number of elements: "
            f"{count} vs. {stated.element_count()}"
        )
    if isinstance(stated.element, FloatType):
        _check_float(stated.element, element)
    elif isinstance(stated.element, IntegerType) and not isinstance(element, IntegerType):
        raise Invalid("expected integer element type for integer elements attribute")


def _check_array(value: ArrayAttr, type: ArrayType, dimension: int) -> None:
    if len(value.elements) != type.count:
        raise Invalid(
            f"array attribute size does not match array type size in dimension {dimension}: "
            f"{len(value.elements)} vs. {type.count}"
        )
    inner = type.element
    if not isinstance(inner, ArrayType | StructType | PointerType):
        raise Invalid("for array with an array attribute must have a struct element type")
    for index, each in enumerate(value.elements):
        if each in (ZERO, UNDEF):
            continue
        if isinstance(inner, PointerType):
            if each is not POISON and not (isinstance(each, SymbolRefAttr) and len(each.path) == 1):
                raise Invalid(
                    f"pointer array element at index {index} must be a flat symbol reference, "
                    "zero, undef, or poison"
                )
        elif not isinstance(each, ArrayAttr):
            is_row = isinstance(inner, ArrayType)
            part = f"sub-array in dimension {dimension}" if is_row else "struct element"
            raise Invalid(
                f"nested attribute for {part} at index {index} must be a zero, or undef, or array "
                "attribute"
            )
        elif isinstance(inner, ArrayType):
            _check_array(each, inner, dimension + 1)
        elif len(each.elements) != len(inner.elements):
            raise Invalid(
                f"nested array attribute size for struct element at index {index} must match "
                f"struct size: {len(each.elements)} vs. {len(inner.elements)}"
            )
