"""LLVM's own types, and the constraints that say which builtin types LLVM also knows."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache

from barrierc.dialects.llvm import llvm
from barrierc.hints import TYPE_CHECKING, Any
from barrierc.ir.builtin.shaped import DYNAMIC, VectorType, vector
from barrierc.ir.builtin.spelling import TermPrinter, quote
from barrierc.ir.builtin.types import FLOAT_TYPES, I1, I8, I32, TOKEN, is_signless
from barrierc.ir.constraints import SIGNLESS_INTEGER, Constraint, any_of, constraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.syntax.core import TYPE
from barrierc.syntax.dialect_terms import read_named_term
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.notations import BOOLEAN, STRING, UINT32, UINT64, ListOf, Shape
from barrierc.syntax.parametric import DialectType, declare, parameter
from barrierc.syntax.reader import Reader

if TYPE_CHECKING:
    from barrierc.hardware.data_layout import DataLayout, TypeLayout


class LLVMType(DialectType):
    _compatible: bool | None = None  # found late, since a struct may yet be given its body

    @property
    def compatible(self) -> bool:
        """Whether LLVM also knows every type nested in it."""
        if self._compatible is None:
            self._compatible = all(map(is_outwardly_compatible, types_within([self])))
        return self._compatible


class NestedType(Notation):
    """Any type. Inside another LLVM type, an LLVM type goes without its `!llvm.`."""

    def starts(self, reader: Reader) -> bool:
        return reader.key in llvm.types or TYPE.starts(reader)

    def read(self, reader: Reader) -> Any:
        if reader.key not in llvm.types:
            return TYPE.read(reader)
        start = reader.start
        return read_named_term(reader, llvm, "!", reader.take(), start)

    def spell(self, printer: TermPrinter, value: Any) -> str:
        if isinstance(value, LLVMType) and value.compatible:
            return value.schema.mnemonic + value.schema.spell(printer, value)
        return printer.text(value)


NESTED = NestedType()
NESTED_LIST = ListOf(NESTED)
GRAMMAR = Grammar("llvm_types", notations={"NESTED": NESTED}, names_op=False)


@declare(llvm, "ptr", format="(`<` $address_space^ `>`)?")
class PointerType(LLVMType):
    address_space: int = parameter(UINT32, default=0)

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_pointer(self.address_space)

    def fits_vector(self) -> bool:
        return True


@declare(llvm, "void")
class VoidType(LLVMType):
    pass


@declare(llvm, "label")
class LabelType(LLVMType):
    pass


@declare(llvm, "metadata")
class MetadataType(LLVMType):
    pass


@declare(llvm, "x86_amx")
class TileType(LLVMType):
    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_array(16, vector(64, I8))


@declare(llvm, "ppc_fp128")
class DoubleDoubleType(LLVMType):
    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_bits("f", 128)

    def fits_vector(self) -> bool:
        return True


@declare(llvm, "byte", format="`<` $width `>`")
class ByteType(LLVMType):
    """Raw bits, which unlike an integer may carry a pointer's provenance."""

    width: int = parameter(UINT32)

    def verify(self) -> None:
        if not self.width:
            raise Invalid("bitwidth must be greater than 0", bare=True)
        if self.width >= 1 << 23:
            raise Invalid(f"bitwidth must be less than {1 << 23}, but got {self.width}", bare=True)

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_integer(self.width)

    def fits_vector(self) -> bool:
        return True


@declare(llvm, "array", rule="array_type")
class ArrayType(LLVMType):
    count: int = parameter(UINT64)
    element: Type = parameter(NESTED)

    def verify(self) -> None:
        if not is_storable(self.element):
            raise Invalid(f"invalid array element type: '{self.element}'", bare=True)

    def measure(self, layout: DataLayout) -> TypeLayout:
        return layout.of_array(self.count, self.element)


@declare(llvm, "struct", rule="struct_type")
class StructType(LLVMType):
    """`name` is None for a literal struct. Only an identified one can be `opaque`."""

    elements: tuple[Type, ...] = parameter(NESTED_LIST)
    packed: bool = parameter(BOOLEAN, default=False)
    name: str | None = parameter(STRING, default=None)
    opaque: bool = parameter(BOOLEAN, default=False)

    def verify(self) -> None:
        for element in self.elements:
            if not is_storable(element):
                raise Invalid(f"invalid LLVM structure element type: '{element}'", bare=True)

    def measure(self, layout: DataLayout) -> TypeLayout | None:
        """Scalable vectors have a size only in a struct that holds nothing else."""
        is_tuple = len(set(self.elements)) == 1 and isinstance(self.elements[0], VectorType)
        is_sized = not self.opaque and (is_tuple or not is_scalable(self))
        return layout.of_struct(self.elements, self.packed) if is_sized else None

    def take_body(self, other: StructType) -> None:
        """Complete a struct that was made empty so that its own body could refer to it."""
        self.elements, self.packed, self._compatible = other.elements, other.packed, None


@declare(llvm, "func", rule="function_type")
class LLVMFunctionType(LLVMType):
    result: Type = parameter(NESTED)
    inputs: tuple[Type, ...] = parameter(NESTED_LIST)
    variadic: bool = parameter(BOOLEAN, default=False)

    def verify(self) -> None:
        if isinstance(self.result, LLVMFunctionType | MetadataType | LabelType):
            raise Invalid(f"invalid function result type: '{self.result}'", bare=True)
        for each in self.inputs:
            if isinstance(each, VoidType | LLVMFunctionType):
                raise Invalid(f"invalid function argument type: '{each}'", bare=True)

    @property
    def results(self) -> tuple[Type, ...]:
        return () if self.result is VOID else (self.result,)


@declare(llvm, "target", rule="target_type")
class TargetExtensionType(LLVMType):
    name: str = parameter(STRING)
    types: tuple[Type, ...] = parameter(NESTED_LIST, default=())
    integers: tuple[int, ...] = parameter(ListOf(UINT32), default=())

    def may_be_global(self) -> bool:
        """Such a type has a zero value too."""
        return self.name.startswith("spirv.") or self.name == "amdgcn.named.barrier"

    def may_be_in_memory(self) -> bool:
        return self.name.startswith("spirv.") or self.name == "aarch64.svcount"

    def measure(self, layout: DataLayout) -> TypeLayout | None:
        if self.name.startswith(("spirv.", "dx.")):
            return layout.of_pointer(0)
        return layout.of(_STORED_AS[self.name]) if self.name in _STORED_AS else None


_STORED_AS = {
    "aarch64.svcount": vector(16, I1, [True]),
    "amdgcn.named.barrier": vector(4, I32),
    "riscv.vector.tuple": vector(8, I8, [True]),
}
VOID = VoidType.of()
METADATA = MetadataType.of()


@cache
def pointer(space: int = 0) -> PointerType:
    return PointerType.of(space)


def array(count: int, element: Type) -> ArrayType:
    return ArrayType.of(count, element)


def struct(elements: Sequence[Type], packed: bool = False) -> StructType:
    return StructType.of(tuple(elements), packed)


def function(result: Type, inputs: Sequence[Type], variadic: bool = False) -> LLVMFunctionType:
    return LLVMFunctionType.of(result, tuple(inputs), variadic)


# Syntax


@GRAMMAR.action
def array_type(reader: Reader, shape: Shape, element: Type) -> Type:
    extents = shape.extents or []
    if len(extents) != 1 or extents[0] == DYNAMIC or shape.scalable[0]:
        raise Invalid("expected a single integer, then 'x' and the element type")
    return array(extents[0], element)


@GRAMMAR.printer("array_type")
def print_array(printer: TermPrinter, type: ArrayType) -> str:
    return f"<{type.count} x {NESTED.spell(printer, type.element)}>"


@GRAMMAR.action
def function_type(reader: Reader, result: Type, *inputs: Type | str) -> Type:
    types = [each for each in inputs if isinstance(each, Type)]
    return function(result, types, variadic=len(types) < len(inputs))


@GRAMMAR.action
def ellipsis(reader: Reader) -> str:
    return "..."


@GRAMMAR.printer("function_type")
def print_function(printer: TermPrinter, type: LLVMFunctionType) -> str:
    inputs = [NESTED.spell(printer, each) for each in type.inputs] + ["..."] * type.variadic
    return f"<{NESTED.spell(printer, type.result)} ({', '.join(inputs)})>"


@GRAMMAR.action
def target_type(reader: Reader, name: str, *parameters: Type | int) -> Type:
    types = tuple(each for each in parameters if isinstance(each, Type))
    if parameters[: len(types)] != types:
        raise Invalid("failed to parse parameter list for target extension type")
    return TargetExtensionType.of(name, types, parameters[len(types) :])


@GRAMMAR.printer("target_type")
def print_target(printer: TermPrinter, type: TargetExtensionType) -> str:
    parameters = [*map(printer.text, type.types), *map(str, type.integers)]
    return f"<{', '.join([quote(type.name), *parameters])}>"


class NamedStructs:
    """The identified structs of one text.

    A struct is interned by its name and body together, so nothing leaks into the next text.
    Only a recursive one, which must exist before its body does, is a fresh object.
    """

    def __init__(self) -> None:
        self.known: dict[str, StructType] = {}
        self.open: list[str] = []  # those whose body is being read
        self.recursive: dict[str, StructType] = {}

    def define(self, made: StructType, name: str) -> StructType:
        forward = self.recursive.pop(name, None)
        if forward is not None:
            forward.take_body(made)
        known = self.known.setdefault(name, forward or made)
        if known.opaque != made.opaque and made.opaque:
            raise Invalid("redeclaring defined struct as opaque")
        if (known.elements, known.packed, known.opaque) != (
            made.elements,
            made.packed,
            made.opaque,
        ):
            raise Invalid("identified type already used with a different body")
        return known


def _named_structs(reader: Reader) -> NamedStructs:
    structs: NamedStructs = reader.definitions("llvm.structs", NamedStructs())
    return structs


@GRAMMAR.action
def literal_struct(reader: Reader, packed: object, elements: list[Type]) -> Type:
    return struct(elements, packed is not None)


@GRAMMAR.action
def struct_name(reader: Reader, name: str) -> str:
    structs = _named_structs(reader)
    if name in structs.open:
        raise Invalid("identifier already used for an enclosing struct")
    structs.open.append(name)
    return name


@GRAMMAR.action
def identified_struct(reader: Reader, name: str, packed: object, elements: list[Type]) -> Type:
    structs = _named_structs(reader)
    return structs.define(StructType.of(elements, packed is not None, name), structs.open.pop())


@GRAMMAR.action
def opaque_struct(reader: Reader, name: str) -> Type:
    structs = _named_structs(reader)
    return structs.define(StructType.of((), False, name, True), structs.open.pop())


@GRAMMAR.action
def struct_reference(reader: Reader, name: str) -> Type:
    structs = _named_structs(reader)
    if name not in structs.open:
        raise Invalid("struct without a body only allowed in a recursive struct")
    if name in structs.known:
        return structs.known[name]
    return structs.recursive.setdefault(name, StructType((), False, name, False))


@GRAMMAR.printer("struct_type")
def print_struct(printer: TermPrinter, type: StructType) -> str:
    if type.name is None:
        return f"<{_struct_body(printer, type)}>"
    if type in printer.open_terms:
        return f"<{quote(type.name)}>"
    printer.open_terms.append(type)
    body = "opaque" if type.opaque else _struct_body(printer, type)
    printer.open_terms.pop()
    return f"<{quote(type.name)}, {body}>"


def _struct_body(printer: TermPrinter, type: StructType) -> str:
    return f"{'packed ' * type.packed}({NESTED_LIST.spell(printer, type.elements)})"


# Which types LLVM knows

_ABSTRACT = (VoidType, LabelType, MetadataType, LLVMFunctionType)
_FLOATS = {
    *[FLOAT_TYPES[name] for name in ("bf16", "f16", "f32", "f64", "f80", "f128")],
    DoubleDoubleType.of(),
}


def types_within(types: Iterable[Type]) -> set[Type]:
    """These types and all that they hold, builtin ones too."""
    found: set[Type] = set()
    pending = list(types)
    while pending:
        type = pending.pop()
        if type not in found:
            found.add(type)
            pending.append(getattr(type, "element", type))
            for field in ("elements", "inputs", "results", "types"):
                pending += getattr(type, field, ())
    return found


def types_held(type: Type) -> set[Type]:
    """The types of the members of an aggregate, at any depth."""
    found: set[Type] = set()
    pending = [type]
    while pending:
        each = pending.pop()
        if isinstance(each, StructType | ArrayType):
            members = set(each.elements if isinstance(each, StructType) else [each.element])
            pending += members - found
            found |= members
    return found


@cache
def is_scalable(type: Type) -> bool:
    """Whether its size is known only at run time."""
    parts = (type, *types_held(type))
    return any(isinstance(each, VectorType) and each.is_scalable() for each in parts)


def is_float(type: Type) -> bool:
    return type in _FLOATS


def is_vector(type: Type) -> bool:
    return isinstance(type, VectorType) and type.rank == 1 and is_compatible(type.element)


def is_outwardly_compatible(type: Type) -> bool:
    """Whether LLVM has such a type, whatever is nested in it."""
    if isinstance(type, VectorType):
        return type.rank == 1
    return isinstance(type, LLVMType) or is_signless(type) or type in _FLOATS or type is TOKEN


def is_compatible(type: Type) -> bool:
    if isinstance(type, LLVMType):
        return type.compatible
    return is_vector(type) if isinstance(type, VectorType) else is_outwardly_compatible(type)


def is_storable(type: Type) -> bool:
    """Whether it may be the element of an aggregate, or the type of a global."""
    return not isinstance(type, _ABSTRACT) and type is not TOKEN


def has_values(type: Type) -> bool:
    """Whether an instruction may give or take it."""
    return not (isinstance(type, _ABSTRACT) or (isinstance(type, StructType) and type.opaque))


def is_loadable(type: Type) -> bool:
    if isinstance(type, TargetExtensionType):
        return type.may_be_in_memory()
    return is_outwardly_compatible(type) and is_storable(type) and has_values(type)


def scalar_of(type: Type) -> Type:
    return type.element if isinstance(type, VectorType) else type


def bools_like(type: Type) -> Type:
    """`i1`, or a vector of as many of them as `type` has lanes."""
    return type.with_element(I1) if isinstance(type, VectorType) else I1


def pointer_in(space: int) -> Constraint:
    only = pointer(space)
    return Constraint(f"LLVM pointer in address space {space}", lambda type: type is only, only)


def llvm_vector_of(element: Type | Constraint) -> Constraint:
    each = constraint(element)
    return Constraint(
        f"LLVM dialect-compatible vector of {each.summary}",
        lambda type: is_vector(type) and each.accepts(scalar_of(type)),
    )


def scalar_or_vector_of(element: Type | Constraint) -> Constraint:
    return any_of(element, llvm_vector_of(element))


LLVM_TYPE = Constraint("LLVM dialect-compatible type", is_outwardly_compatible)
ANY_POINTER = Constraint("LLVM pointer type", lambda type: isinstance(type, PointerType))
ANY_STRUCT = Constraint("LLVM structure type", lambda type: isinstance(type, StructType))
ANY_ARRAY = Constraint("LLVM array type", lambda type: isinstance(type, ArrayType))
LLVM_FLOAT = Constraint("floating point LLVM type", is_float)
LLVM_VECTOR = Constraint("LLVM dialect-compatible vector type", is_vector)
AGGREGATE = any_of(ANY_STRUCT, ANY_ARRAY, summary="LLVM aggregate type")
LOADABLE = Constraint("LLVM type with size", is_loadable)
PRIMITIVE = Constraint(
    "primitive LLVM type",
    lambda type: (
        is_outwardly_compatible(type) and not isinstance(type, VoidType | LLVMFunctionType)
    ),
)
BOOLS = scalar_or_vector_of(I1)
INTEGERS = scalar_or_vector_of(SIGNLESS_INTEGER)
FLOATS = scalar_or_vector_of(LLVM_FLOAT)
POINTERS = scalar_or_vector_of(ANY_POINTER)
