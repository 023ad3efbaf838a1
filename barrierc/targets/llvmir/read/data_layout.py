"""From LLVM's data layout string to a `#dlti.dl_spec`."""

from __future__ import annotations

from barrierc.dialects.dlti import EntryAttr, FunctionAlignmentAttr, LayoutAttr
from barrierc.dialects.llvm.types import pointer
from barrierc.ir.builtin.attributes import dense_array, integer_attr, string_attr
from barrierc.ir.builtin.elements import dense_elements
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.spelling import DIGITS
from barrierc.ir.builtin.types import FLOAT_TYPES, I32, I64, UNSIGNED, integer
from barrierc.ir.terms import Attribute, Type
from barrierc.targets.llvmir.read.importer import Importer

_DEFAULTS = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:32:64-f16:16:16-f64:64:64-f128:128"
_MEMORY_SPACES = {"P": "program", "G": "global", "A": "alloca"}


def layout_attributes(importer: Importer) -> dict[str, Attribute]:
    """The string is kept too, since the table has no place for vectors and the like."""
    text = importer.module.data_layout
    entries: dict[Type | str, Attribute] = {}
    for part in f"{text}-{_DEFAULTS}".split("-"):
        if part and (entry := _entry(part)) is not None:
            entries.setdefault(*entry)
    keys = sorted(entries, key=lambda key: isinstance(key, str))
    table = LayoutAttr.of([EntryAttr.of(key, entries[key]) for key in keys])
    return {"dlti.dl_spec": table, "llvm.data_layout": string_attr(text)}


def _entry(part: str) -> tuple[Type | str, Attribute] | None:
    head, *fields = part.split(":")
    letters = head.rstrip(DIGITS)
    if letters in ("e", "E"):
        return "dlti.endianness", string_attr("little" if letters == "e" else "big")
    if letters == "m":
        return "dlti.mangling_mode", string_attr(fields[0])
    if letters not in ("p", "i", "f", "n", "S", "Fi", "Fn", *_MEMORY_SPACES):
        return None
    first, numbers = int(head[len(letters) :] or 0), [int(each) for each in fields]
    if letters == "p":
        size, alignment, *rest = numbers
        return pointer(first), _dense([size, alignment, *rest, *[alignment, size][len(rest) :]])
    if letters in ("i", "f"):
        type = integer(first) if letters == "i" else FLOAT_TYPES.get(f"f{first}")
        return None if type is None else (type, _dense([numbers[0], numbers[-1]]))
    if letters == "n":
        return "dlti.legal_int_widths", dense_array([first, *numbers], I32)
    if letters == "S":
        return ("dlti.stack_alignment", integer_attr(first)) if first else None
    if letters in _MEMORY_SPACES:
        space = integer_attr(first, integer(64, UNSIGNED))
        return (f"dlti.{_MEMORY_SPACES[letters]}_memory_space", space) if first else None
    return "dlti.function_pointer_alignment", FunctionAlignmentAttr.of(first, letters == "Fn")


def _dense(numbers: list[int]) -> Attribute:
    return dense_elements(vector(len(numbers), I64), numbers)
