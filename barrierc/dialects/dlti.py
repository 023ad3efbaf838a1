"""Attributes that describe a target's data layout and devices."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.types import PointerType, StructType
from barrierc.ir.builtin.attributes import IntegerAttr, StringAttr
from barrierc.ir.builtin.elements import DenseElements
from barrierc.ir.builtin.spelling import TermPrinter, quote
from barrierc.ir.builtin.types import I64, INDEX, FloatType, IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation
from barrierc.syntax.core import ATTRIBUTE
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.notations import BOOLEAN, UINT64
from barrierc.syntax.parametric import DialectAttribute, declare, parameter
from barrierc.syntax.reader import Reader

dlti = Dialect("dlti")
GRAMMAR = Grammar("dlti", names_op=False)

Key = Type | str


def _fault(message: str) -> Invalid:
    return Invalid(message, bare=True)


@GRAMMAR.printer("key")
def print_key(printer: TermPrinter, key: Key) -> str:
    return quote(key) if isinstance(key, str) else printer.text(key)


@declare(dlti, "dl_entry", "`<` $key `,` $value `>`")
class EntryAttr(DialectAttribute):
    key: Key = parameter(GRAMMAR.rule("key"))
    value: Attribute = parameter(ATTRIBUTE)


@GRAMMAR.action
def pair(reader: Reader, key: Key, value: Attribute) -> EntryAttr:
    return EntryAttr.of(key, value)


@GRAMMAR.action
def entries(reader: Reader, *stated: Attribute) -> tuple[Attribute, ...]:
    if not all(isinstance(each, EntryAttr) for each in stated):
        raise Invalid("failed to parse DLTI entry")
    return stated


@GRAMMAR.printer("entries")
def print_entries(printer: TermPrinter, stated: Sequence[EntryAttr]) -> str:
    pairs = [f"{print_key(printer, each.key)} = {printer.text(each.value)}" for each in stated]
    return f"<{', '.join(pairs)}>"


class Table(DialectAttribute):
    entries: tuple[EntryAttr, ...] = parameter(GRAMMAR.rule("entries"))

    allows_types = True

    def verify(self) -> None:
        seen: set[Key] = set()
        for entry in self.entries:
            if entry.key == "":
                raise _fault("empty string as DLTI key is not allowed")
            if isinstance(entry.key, Type) and not self.allows_types:
                raise _fault("type as DLTI key is not allowed")
            if entry.key in seen:
                raise _fault(f"repeated DLTI key: {print_key(TermPrinter(), entry.key)}")
            seen.add(entry.key)


@declare(dlti, "map", "`` $entries")
class MapAttr(Table):
    pass


@declare(dlti, "dl_spec", "`` $entries")
class LayoutAttr(Table):
    pass


@declare(dlti, "target_device_spec", "`` $entries")
class DeviceAttr(Table):
    allows_types = False


@declare(dlti, "target_system_spec", "`` $entries")
class SystemAttr(Table):
    allows_types = False

    def verify(self) -> None:
        super().verify()
        if not all(isinstance(entry.value, DeviceAttr) for entry in self.entries):
            raise _fault("value associated with key is not a DLTI device spec")


@declare(dlti, "function_pointer_alignment", "`<` $alignment `,` struct($function_dependent) `>`")
class FunctionAlignmentAttr(DialectAttribute):
    alignment: int = parameter(UINT64)
    function_dependent: bool = parameter(BOOLEAN)


_CARRIERS = {
    "dlti.dl_spec": LayoutAttr,
    "dlti.target_system_spec": SystemAttr,
    "dlti.map": MapAttr,
}
NAMED_KEYS = {
    f"dlti.{name}"
    for name in "default_memory_space alloca_memory_space program_memory_space global_memory_space "
    "mangling_mode stack_alignment function_pointer_alignment legal_int_widths endianness".split()
}


@dlti.attribute_verifier
def verify_attribute(op: Operation, name: str, attribute: Attribute) -> None:
    if name not in _CARRIERS:
        raise _fault(f"attribute '{name}' not supported by dialect")
    if not isinstance(attribute, _CARRIERS[name]):
        raise _fault(f"'{name}' is expected to be a #{name} attribute")
    if isinstance(attribute, LayoutAttr):
        for entry in attribute.entries:
            if isinstance(entry.key, str):
                _check_named(entry.key, entry.value)
            else:
                _check_typed(entry, entry.key)


def _check_named(key: str, value: Attribute) -> None:
    if key.startswith("dlti.") and key not in NAMED_KEYS:
        raise _fault(f"unknown data layout entry name: {key}")
    is_order = isinstance(value, StringAttr) and value.value in ("big", "little")
    if key == "dlti.endianness" and not is_order:
        raise _fault(f"'{key}' data layout entry is expected to be either 'big' or 'little'")
    if key.endswith("_memory_space") and key in NAMED_KEYS and not isinstance(value, IntegerAttr):
        raise _fault(f"'{key}' data layout entry is expected to be an integer")


def _check_typed(entry: EntryAttr, type: Type) -> None:
    value = entry.value
    if type is INDEX:
        if not (isinstance(value, IntegerAttr) and 0 < value.value <= 1 << 16):
            raise _fault(f"expected integer attribute in the data layout entry for '{type}'")
        return
    numbers: Sequence[int] = ()
    is_wide = isinstance(value, DenseElements) and value.type.element is I64
    if isinstance(value, DenseElements) and isinstance(value.type.element, IntegerType):
        numbers = value.expanded() if value.type.element_count() <= 4 else ()
    if isinstance(type, PointerType):
        if len(numbers) not in (3, 4):
            raise _fault(
                f"expected layout attribute for '{type}' to be a dense integer elements attribute "
                "with 3 or 4 elements"
            )
        if not is_wide:
            raise _fault(f"expected i64 parameters for '{type}'")
        numbers = numbers[1:3]
    elif isinstance(type, StructType):
        _check_struct(type, numbers, is_wide)
    elif not isinstance(type, IntegerType | FloatType):
        raise _fault("unexpected data layout for a built-in type")
    elif not is_wide:
        raise _fault(f"expected a dense i64 elements attribute in the data layout entry {entry}")
    elif len(numbers) not in (1, 2):
        raise _fault(f"expected 1 or 2 elements in the data layout entry {entry}")
    if numbers[0] > numbers[-1]:
        raise _fault("preferred alignment is expected to be at least as large as ABI alignment")


def _check_struct(type: StructType, numbers: Sequence[int], is_wide: bool) -> None:
    if len(numbers) not in (1, 2):
        raise _fault(
            f"expected layout attribute for '{type}' to be a dense integer elements attribute of "
            "1 or 2 elements"
        )
    if not is_wide:
        raise _fault(f"expected i64 entries for '{type}'")
    if type.name is not None or type.elements:
        raise _fault(f"unexpected layout attribute for struct '{type}'")
