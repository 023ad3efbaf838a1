"""Lowers `vector.print` to calls of MLIR's runner library."""

from __future__ import annotations

from barrierc.dialects.llvm.types import VOID, function
from barrierc.ir.builtin.types import (
    BF16,
    F16,
    F32,
    F64,
    I16,
    I32,
    I64,
    INDEX,
    UNSIGNED,
    IntegerType,
    bit_width,
)
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.descriptors import constant
from barrierc.passes.lowering.to_llvm.symbols import (
    c_string,
    call,
    declare_function,
)
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns

PATTERNS = Patterns()

_FLOAT_PRINTERS: dict[Type, str] = {F32: "F32", F64: "F64", F16: "F16", BF16: "BF16"}
# Their numbers in LLVM's `APFloatBase::Semantics`.
_SMALL_FLOATS = {
    "f8E5M2": 7, "f8E5M2FNUZ": 8, "f8E4M3": 9, "f8E4M3FN": 10, "f8E4M3FNUZ": 11,
    "f8E4M3B11FNUZ": 12, "f8E3M4": 13, "f8E8M0FNU": 15, "f6E3M2FN": 16, "f6E2M3FN": 17,
    "f4E2M1FN": 18,
}  # fmt: skip
_PUNCTUATION = {"newline": "Newline", "comma": "Comma", "open": "Open", "close": "Close"}
_STRING_NAME = "vector_print_str"


def _print(op: Operation, b: ConversionRewriter, what: str, *arguments: Value) -> None:
    type = function(VOID, [each.type for each in arguments])
    call(b, declare_function(b, op, f"print{what}", type), arguments)


def _print_scalar(op: Operation, b: ConversionRewriter) -> None:
    type, value = op.value("source").type, b.operand("source")
    if type in _FLOAT_PRINTERS:
        bits = b.value("llvm.bitcast", value, result=I16) if bit_width(type) == 16 else value
        _print(op, b, _FLOAT_PRINTERS[type], bits)
    elif str(type) in _SMALL_FLOATS:
        semantics = constant(b, _SMALL_FLOATS[str(type)], I32)
        _print(op, b, "ApFloat", semantics, b.value("llvm.zext", value, result=I64))
    elif type is INDEX or (isinstance(type, IntegerType) and bit_width(type) <= 64):
        unsigned = not isinstance(type, IntegerType) or type.signedness == UNSIGNED
        if value.type is not I64:
            extension = "arith.extui" if unsigned or bit_width(type) == 1 else "arith.extsi"
            value = b.value(extension, value, result=I64)
        _print(op, b, "U64" if unsigned else "I64", value)
    else:
        raise Decline(f"the runner library cannot print '{type}'")


@PATTERNS.on("vector.print")
def lower_print(op: Operation, b: ConversionRewriter) -> list[Value]:
    if op.operands:
        _print_scalar(op, b)
    if op.get("stringLiteral") is not None:
        _print(op, b, "String", c_string(b, op, _STRING_NAME, op.get("stringLiteral")))
    elif op.get("punctuation") in _PUNCTUATION:
        _print(op, b, _PUNCTUATION[op.get("punctuation")])
    return []
