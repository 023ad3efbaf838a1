"""From the entries of a `#dlti.dl_spec` to LLVM's data layout string."""

from __future__ import annotations

from barrierc.dialects.dlti import NAMED_KEYS, FunctionAlignmentAttr
from barrierc.dialects.llvm.types import PointerType, is_float
from barrierc.hardware.layout_string import check_layout_string
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import DenseArrayAttr, IntegerAttr, StringAttr
from barrierc.ir.builtin.spelling import number_text, quote
from barrierc.ir.builtin.types import BF16, INDEX, FloatType, IntegerType, is_signless
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type

_NUMBERED_KEYS = {
    "dlti.program_memory_space": "P",
    "dlti.global_memory_space": "G",
    "dlti.alloca_memory_space": "A",
    "dlti.stack_alignment": "S",
}


def layout_string(entries: Any) -> str:
    named = [each for each in entries if not isinstance(each.key, Type)]
    typed = [each for each in entries if isinstance(each.key, Type) and each.key is not INDEX]
    parts = [_named_entry(each.key, each.value) for each in named]
    parts += [_typed_entry(each.key, each.value) for each in typed]
    text = "-".join(filter(None, parts))
    check_layout_string(text)
    return text


def _named_entry(key: str, value: Attribute) -> str:
    if key in _NUMBERED_KEYS and isinstance(value, IntegerAttr):
        return f"{_NUMBERED_KEYS[key]}{number_text(value.unsigned())}" if value.unsigned() else ""
    if key == "dlti.endianness" and isinstance(value, StringAttr):
        return "e" if value.value == "little" else "E"
    if key == "dlti.mangling_mode" and isinstance(value, StringAttr):
        return f"m:{value.value}"
    if key == "dlti.legal_int_widths" and isinstance(value, DenseArrayAttr):
        return "n" + ":".join(map(str, value.values))
    if key == "dlti.function_pointer_alignment" and isinstance(value, FunctionAlignmentAttr):
        letter = "n" if value.function_dependent else "i"
        return f"F{letter}{value.alignment}" if value.alignment else ""
    subject = (
        "value for data layout key"
        if key in NAMED_KEYS - {"dlti.default_memory_space"}
        else "data layout key"
    )
    raise Invalid(f"unsupported {subject} {quote(key)}", bare=True)


def _typed_entry(type: Type, value: Any) -> str:
    if isinstance(type, IntegerType) and not is_signless(type):
        raise Invalid(f"unsupported data layout for non-signless integer '{type}'", bare=True)
    if isinstance(type, PointerType):
        size, *alignments = value.expanded()
        fields = [size, *alignments, size][:4]
        return f"p{type.address_space}:{':'.join(map(str, fields))}"
    if isinstance(type, IntegerType) or (
        isinstance(type, FloatType) and is_float(type) and type is not BF16
    ):
        letter = "i" if isinstance(type, IntegerType) else "f"
        return f"{letter}{type.width}:{':'.join(map(str, dict.fromkeys(value.expanded())))}"
    raise Invalid(f"unsupported type in data layout: '{type}'", bare=True)
