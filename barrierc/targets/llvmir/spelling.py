"""How LLVM IR spells names, types and floats."""

from __future__ import annotations

from contextvars import ContextVar

from barrierc.dialects.llvm.types import (
    ArrayType,
    ByteType,
    LLVMFunctionType,
    PointerType,
    StructType,
    TargetExtensionType,
    TileType,
    types_held,
)
from barrierc.hints import Final
from barrierc.ir.builtin.attributes import wrap_signed, wrap_unsigned
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.spelling import DIGITS, LETTERS, number_text, quote, to_bytes
from barrierc.ir.builtin.types import F32, F64, FloatType, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type

UNNAMED_STRUCT: Final = "%0"  # LLVM numbers the identified struct whose name is empty
_NAME_CHARACTERS: Final = LETTERS + DIGITS + "-._"

# By a type's MLIR text: its text in LLVM IR, and in the name of an intrinsic.
_SIMPLE_TYPES: Final = {
    "bf16": ("bfloat", "bf16"),
    "f16": ("half", "f16"),
    "f32": ("float", "f32"),
    "f64": ("double", "f64"),
    "f80": ("x86_fp80", "f80"),
    "f128": ("fp128", "f128"),
    "token": ("token", "token"),
    "!llvm.ppc_fp128": ("ppc_fp128", "ppcf128"),
    "!llvm.x86_amx": ("x86_amx", "x86amx"),
    "!llvm.void": ("void", "isVoid"),
    "!llvm.label": ("label", "label"),
    "!llvm.metadata": ("metadata", "Metadata"),
}
_OLD_HEX_PREFIXES: Final = {"f16": "0xH", "bf16": "0xR", "f80": "0xK", "f128": "0xL"}


class Style:
    """The spelling of one module. `portable` avoids what only the newest LLVM can read."""

    def __init__(self, portable: bool) -> None:
        self.portable = portable
        self.types: dict[Type, str] = {}


STYLE: Final[ContextVar[Style]] = ContextVar("style")


def is_portable() -> bool:
    return STYLE.get().portable


def name_text(name: str) -> str:
    if name and name[0] not in DIGITS and not name.strip(_NAME_CHARACTERS):
        return name
    if not name or "\0" in name:
        raise Invalid(f"has the name {quote(name)}, which LLVM IR cannot hold")
    return quote(name)


def symbol_text(name: str) -> str:
    return "@" + name_text(name)


def metadata_name(name: str) -> str:
    """`!name`, which has escapes but no quotes."""
    allowed = to_bytes(_NAME_CHARACTERS + "$")
    parts = [
        chr(byte) if byte in allowed and (at or chr(byte) not in DIGITS) else f"\\{byte:02X}"
        for at, byte in enumerate(to_bytes(name))
    ]
    return "!" + "".join(parts)


def type_text(type: Type) -> str:
    known = STYLE.get().types
    text = known.get(type)
    if text is None:
        text = known[type] = _spell_type(type)
    return text


def _spell_type(type: Type) -> str:
    if isinstance(type, IntegerType) and 0 < type.width <= 1 << 23:
        return f"i{type.width}"
    if isinstance(type, PointerType) and type.address_space < 1 << 24:
        return f"ptr addrspace({type.address_space})" if type.address_space else "ptr"
    if isinstance(type, VectorType) and type.rank == 1 and type.shape[0] < 1 << 32:
        scale = "vscale x " if type.is_scalable() else ""
        return f"<{scale}{type.shape[0]} x {type_text(type.element)}>"
    if isinstance(type, ArrayType) and not isinstance(type.element, TileType):
        return f"[{type.count} x {type_text(type.element)}]"
    if isinstance(type, StructType):
        return struct_body(type) if type.name is None else _struct_name(type, type.name)
    if isinstance(type, ByteType):
        return f"b{type.width}"
    if isinstance(type, LLVMFunctionType):
        inputs = [type_text(each) for each in type.inputs] + (["..."] if type.variadic else [])
        return f"{type_text(type.result)} ({', '.join(inputs)})"
    if isinstance(type, TargetExtensionType):
        parts = [quote(type.name), *[type_text(each) for each in type.types]]
        return f"target({', '.join(parts + [str(each) for each in type.integers])})"
    if str(type) not in _SIMPLE_TYPES:
        raise Invalid(f"uses the type '{type}', which LLVM IR does not have")
    return _SIMPLE_TYPES[str(type)][0]


def _struct_name(type: StructType, name: str) -> str:
    """Its body is checked now, while there is an op to blame."""
    if type in types_held(type):
        raise Invalid(f"uses the struct {quote(name)}, which holds itself")
    struct_body(type)
    return "%" + name_text(name) if name else UNNAMED_STRUCT


def struct_body(type: StructType) -> str:
    if type.opaque:
        return "opaque"
    members = ", ".join([type_text(each) for each in type.elements])
    body = f"{{ {members} }}" if members else "{}"
    return f"<{body}>" if type.packed else body


def mangled(type: Type) -> str:
    """A type as a part of an overloaded intrinsic's name."""
    text = type_text(type)
    if isinstance(type, (IntegerType, ByteType)):
        return text
    if isinstance(type, PointerType):
        return f"p{type.address_space}"
    if isinstance(type, VectorType):
        return f"{'nx' if type.is_scalable() else ''}v{type.shape[0]}{mangled(type.element)}"
    if isinstance(type, ArrayType):
        return f"a{type.count}{mangled(type.element)}"
    if isinstance(type, StructType):
        if type.name is not None:
            return f"s_{type.name}s"
        return f"sl_{''.join([mangled(each) for each in type.elements])}s"
    if isinstance(type, TargetExtensionType):
        parts = [mangled(each) for each in type.types] + [str(each) for each in type.integers]
        return f"t{'_'.join([type.name, *parts])}t"
    if isinstance(type, LLVMFunctionType):
        raise Invalid(f"passes a value of the function type '{type}'")
    return _SIMPLE_TYPES[str(type)][1]


def integer_text(value: int, width: int) -> str:
    """Signed, as LLVM prints it; a very long one as its bits, in LLVM's `u0x` form."""
    text = number_text(wrap_signed(value, width))
    return f"u0x{wrap_unsigned(value, width):X}" if "x" in text else text


def float_text(bits: int, type: FloatType) -> str:
    """Six digits if they give the value back, else its bits."""
    format = type.format
    if is_portable():
        return _old_float_text(bits, type)
    if format.is_finite(bits):
        decimal = format.spell(bits)
        return decimal if "e" in decimal else "f0x" + _hexadecimal(bits, type.width)
    sign = "-" if format.is_negative(bits) else "+"
    if format.is_infinite(bits):
        return sign + "inf"
    quiet_bit: int = 1 << (format.fraction_bits - 1)
    payload = bits & (quiet_bit - 1)
    if not payload:
        return sign + "qnan"
    return f"{sign}{'nan' if bits & quiet_bit else 'snan'}(0x{payload:X})"


def _old_float_text(bits: int, type: FloatType) -> str:
    """Up to release 22, a float is written as a double, and a decimal must be exact."""
    if type is not F32 and type is not F64:
        digits = _hexadecimal(bits, type.width)
        return _OLD_HEX_PREFIXES[type.name] + (
            digits[16:] + digits[:16] if type.width == 128 else digits
        )
    if type.format.is_finite(bits):
        value = type.format.decode(bits)
        decimal = f"{value:.6e}"
        return (
            decimal
            if float(decimal) == value
            else "0x" + _hexadecimal(F64.format.encode(value), 64)
        )
    if type is F32:
        bits = bits >> 31 << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
    return "0x" + _hexadecimal(bits, 64)


def _hexadecimal(bits: int, width: int) -> str:
    return f"{bits:X}".rjust(width // 4, "0")
