"""Lowers `vector.print` to calls of MLIR's runner library."""

from __future__ import annotations

from barrierc.dialects.llvm.types import VOID, array, function, pointer
from barrierc.ir.elements import dense_elements
from barrierc.ir.shaped import tensor
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.ir.types import BF16, F16, F32, F64, I8, I16, I64, INDEX, UNSIGNED, IntegerType
from barrierc.passes.conversion import ConversionRewriter
from barrierc.passes.patterns import Decline, Patterns
from barrierc.passes.to_llvm.descriptors import gep
from barrierc.passes.to_llvm.symbols import call, declare_function, module_of, register, symbols_of

PATTERNS = Patterns()

_FLOAT_PRINTERS: dict[Type, str] = {F32: "F32", F64: "F64", F16: "F16", BF16: "BF16"}
_PUNCTUATION = {"newline": "Newline", "comma": "Comma", "open": "Open", "close": "Close"}
_STRING_NAME = "vector_print_str"


def _print(op: Operation, b: ConversionRewriter, what: str, *arguments: Value) -> None:
    type = function(VOID, [each.type for each in arguments])
    call(b, declare_function(b, op, f"print{what}", type), arguments)


def _print_scalar(op: Operation, b: ConversionRewriter) -> None:
    type, value = op.type_of("source"), b.operand("source")
    if type in _FLOAT_PRINTERS:
        bits = b.value("llvm.bitcast", value, result=I16) if type.width == 16 else value
        _print(op, b, _FLOAT_PRINTERS[type], bits)
    elif type is INDEX or (isinstance(type, IntegerType) and type.width <= 64):
        unsigned = type is INDEX or type.signedness == UNSIGNED
        if value.type is not I64:
            extension = "arith.extui" if unsigned or type.width == 1 else "arith.extsi"
            value = b.value(extension, value, result=I64)
        _print(op, b, "U64" if unsigned else "I64", value)
    else:
        raise Decline(f"the runner library cannot print '{type}'")


def _print_string(op: Operation, b: ConversionRewriter, text: str) -> None:
    module, data = module_of(op), text.encode("utf-8", "surrogateescape") + b"\0"
    name, taken = _STRING_NAME, symbols_of(b, module)
    for number in range(len(taken)):
        if name not in taken:
            break
        name = f"{_STRING_NAME}_{number}"
    type = array(len(data), I8)
    with b.excursion():
        b.place_at_start(module.regions[0].entry)
        variable = b.create(
            "llvm.mlir.global",
            global_type=type,
            constant=True,
            sym_name=name,
            linkage="private",
            value=dense_elements(tensor([len(data)], I8), data),
        )
    register(b, variable)
    address = b.value("llvm.mlir.addressof", result=pointer(), global_name=name)
    _print(op, b, "String", gep(b, address, type, 0))


@PATTERNS.on("vector.print")
def lower_print(op: Operation, b: ConversionRewriter) -> None:
    if op.operands:
        _print_scalar(op, b)
    if op.get("stringLiteral") is not None:
        _print_string(op, b, op.get("stringLiteral"))
    elif op.get("punctuation") in _PUNCTUATION:
        _print(op, b, _PUNCTUATION[op.get("punctuation")])
