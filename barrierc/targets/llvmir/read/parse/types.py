"""Parses LLVM's types into those of the llvm dialect."""

from __future__ import annotations

from barrierc.dialects.llvm.types import (
    VOID,
    ByteType,
    DoubleDoubleType,
    LabelType,
    MetadataType,
    PointerType,
    StructType,
    TargetExtensionType,
    TileType,
    array,
    function,
    is_float,
    pointer,
    struct,
)
from barrierc.hints import Any, Final
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.builtin.spelling import Term
from barrierc.ir.builtin.types import FLOAT_TYPES, TOKEN, IntegerType, integer
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.syntax.reader import Reader
from barrierc.targets.llvmir.read.parse.grammar import GRAMMAR, terminal, token
from barrierc.targets.llvmir.read.parse.lexer import LOCAL_KEY, IRReader, local_name

_FLOATS: Final = {
    "half": "f16",
    "bfloat": "bf16",
    "float": "f32",
    "double": "f64",
    "x86_fp80": "f80",
    "fp128": "f128",
}
_MAX_WIDTH: Final = 1 << 23
_COMPOUND_STARTS: Final = ("[", "<", "{", "target")
_DEFINITION: Final = r'(?m)^[ \t]*%([-\w$.]+|"[^"\n]*")\s*=\s*type\b'
# `addrspace("A")` stands for the space that the data layout gives after that letter.
_SYMBOLIC_SPACES: Final = ("A", "G", "P")

_SIMPLE: Final[dict[str, Type]] = {
    **{word: FLOAT_TYPES[name] for word, name in _FLOATS.items()},
    "ptr": pointer(),
    "void": VOID,
    "token": TOKEN,
    "label": LabelType.of(),
    "metadata": MetadataType.of(),
    "x86_amx": TileType.of(),
    "ppc_fp128": DoubleDoubleType.of(),
}

Body = tuple[list[Type], bool]  # a struct's elements, and whether it is packed


def _is_sized_word(key: str) -> bool:
    return key[0] in "ib" and key[1:].isdigit()


def starts_type(key: str) -> bool:
    return key in _SIMPLE or key == LOCAL_KEY or key in _COMPOUND_STARTS or _is_sized_word(key)


def take_type(reader: IRReader) -> Type:
    key = reader.key
    type = _SIMPLE.get(key)
    if type is not None:
        reader.advance()
        if key == "ptr" and reader.key == "addrspace":
            type = _pointer_in(GRAMMAR.rule("address_space").read(reader))
    elif key == LOCAL_KEY:
        type = _take_named(reader)
    elif key in _COMPOUND_STARTS:
        type = reader.nested(GRAMMAR.rule("compound_type"), reader.known_types)
    else:
        type = _SIMPLE[key] = _sized_type(key)
        reader.advance()
    assert type is not None
    return _with_suffixes(reader, type) if _starts_suffix(reader.key) else type


def _starts_suffix(key: str) -> bool:
    return key == "(" or key == "*" or key == "addrspace"


def _with_suffixes(reader: IRReader, type: Type) -> Type:
    """Parameters make it a function's result. A pointer to it, of old, is any pointer."""
    while _starts_suffix(reader.key):
        reader.descend()
        suffix = GRAMMAR.rule("type_suffix").read(reader)
        reader.ascend()
        type = suffix if isinstance(suffix, Type) else function(type, suffix[0], suffix[1])
    return type


_POINTERS: Final[dict[int, Type]] = {}


def _pointer_in(space: int) -> Type:
    type = _POINTERS.get(space)
    if type is None:
        type = _POINTERS[space] = pointer(space)
    return type


def _sized_type(word: str) -> Type:
    width = int(word[1:]) if len(word) < 10 else 0
    if not 0 < width <= _MAX_WIDTH:
        raise Invalid("bitwidth for integer type out of range")
    return integer(width) if word[0] == "i" else ByteType.of(width)


def layout_space(reader: IRReader, letter: str) -> int:
    """The address space of allocas (A), globals (G) or functions (P)."""
    for part in reader.module.data_layout.split("-"):
        if part.startswith(letter):
            return int(part[1:])
    return 0


@GRAMMAR.action
def address_space(reader: IRReader, space: int | str) -> int:
    if isinstance(space, str):
        if space not in _SYMBOLIC_SPACES:
            raise Invalid(f"invalid symbolic addrspace '{space}'")
        return layout_space(reader, space)
    if not 0 <= space < 1 << 24:
        raise Invalid("invalid address space, must be a 24-bit integer")
    return space


@GRAMMAR.action
def typed_pointer(reader: IRReader, space: int | None) -> Type:
    return _pointer_in(space or 0)


@GRAMMAR.action
def ellipsis(reader: IRReader) -> str:
    return "..."


def without_ellipsis(listed: list[Any]) -> tuple[list[Any], bool]:
    """The items of a list, and whether `...` ends it."""
    items = [each for each in listed if each is not None]
    is_variadic = bool(items) and items[-1] == "..."
    if is_variadic:
        items.pop()
    if "..." in items:
        raise Invalid("expected ')' after '...'")
    return items, is_variadic


@GRAMMAR.action
def parameter_types(reader: IRReader, *listed: Any) -> tuple[list[Any], bool]:
    return without_ellipsis(list(listed))


@GRAMMAR.action
def array_type(reader: IRReader, count: int, element: Type) -> Type:
    if not 0 <= count < 1 << 63:
        raise Invalid("invalid number of array elements")
    return array(count, element)


@GRAMMAR.action
def vector_type(reader: IRReader, scalable: object, count: int, element: Type) -> Type:
    if not 0 < count < 1 << 32:
        raise Invalid("size too large for vector" if count else "zero element vector is illegal")
    if not (isinstance(element, (IntegerType, PointerType, ByteType)) or is_float(element)):
        raise Invalid("invalid vector element type")
    return vector(count, element, [scalable is not None])


@GRAMMAR.action
def plain_body(reader: IRReader, *elements: Type | None) -> Body:
    return [each for each in elements if each is not None], False


@GRAMMAR.action
def packed_body(reader: IRReader, *elements: Type | None) -> Body:
    return [each for each in elements if each is not None], True


@GRAMMAR.action
def literal_struct(reader: IRReader, body: Body) -> Type:
    return struct(body[0], body[1])


@GRAMMAR.action
def target_type(reader: IRReader, name: str, *parameters: Type | int) -> Type:
    types = [each for each in parameters if isinstance(each, Type)]
    numbers = list(parameters[len(types) :])
    if not all(isinstance(each, int) and 0 <= each < 1 << 32 for each in numbers):
        raise Invalid("expected uint32 param")
    return TargetExtensionType.of(name, types, numbers)


class NamedTypes:
    """The `%name = type` lines of one text. Each is read when it is first needed."""

    def __init__(self, reader: IRReader) -> None:
        import re

        self.places: dict[str, int] = {}  # where each definition's body starts
        for found in re.finditer(_DEFINITION, reader.text, re.ASCII):
            self.places.setdefault(local_name(found[1]), found.end())
        self.open: list[str] = []  # those being read
        self.ends: dict[str, int] = {}
        self.unnamed = 0

    def define(self, reader: IRReader, name: str) -> None:
        """Read the body that starts at the present token."""
        self.open.append(name)
        reader.define_alias(name, self._read_body)
        self.ends[self.open.pop()] = reader.previous_end

    def _read_body(self, reader: Reader) -> Term:
        assert isinstance(reader, IRReader)
        is_opaque = reader.accept("opaque")
        reader.descend()
        type: Type = struct([]) if is_opaque else TYPE.read(reader)
        reader.ascend()
        if not isinstance(type, StructType) or type.name is not None or reader.literal_structs:
            return type
        return StructType.of(type.elements, type.packed, self._struct_name(), is_opaque)

    def _struct_name(self) -> str:
        name = self.open[-1]
        if not name.isdigit():
            return name.removeprefix('"')
        self.unnamed += 1
        return f".{self.unnamed - 1}" if self.unnamed > 1 else ""


def _named_types(reader: IRReader) -> NamedTypes:
    if "types" not in reader.state:
        reader.state["types"] = NamedTypes(reader)
    types: NamedTypes = reader.state["types"]
    return types


def _take_named(reader: IRReader) -> Type:
    name = local_name(reader.spelling[1:])
    if name not in reader.aliases:
        types = _named_types(reader)
        if name in types.open:
            raise Invalid(f"identified structure type '{name}' is recursive")
        if name not in types.places:
            raise Invalid(f"use of undefined type named '{name}'")
        use, names, holes = reader.start, reader.names, reader.type_holes
        reader.names, reader.type_holes = [], []
        reader.seek(types.places[name])
        types.define(reader, name)
        reader.seek(use)
        reader.names, reader.type_holes = names, holes
    type = reader.expand(reader.aliases[name])
    assert isinstance(type, Type)
    reader.type_holes.append(reader.take_hole())
    return type


def _take_definition(reader: IRReader) -> None:
    name, types = local_name(reader.take()[1:]), _named_types(reader)
    reader.expect("=", " after name")
    place = reader.end
    reader.expect("type", " after '='")
    if name not in reader.aliases:
        types.define(reader, name)
    elif types.places.get(name) == place:
        reader.seek(types.ends[name])
    else:
        raise Invalid("redefinition of type")


TYPE: Final = terminal("TYPE", "type", starts_type, take_type, order=-1)
token("TYPE_DEFINITION", "top-level entity", LOCAL_KEY, _take_definition)
