"""The types that stand for builtin types in the llvm dialect."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

from barrierc.dialects.llvm.types import (
    VOID,
    ArrayType,
    LLVMFunctionType,
    PointerType,
    StructType,
    array,
    function,
    is_compatible,
    pointer,
    struct,
    types_within,
)
from barrierc.hardware.address_spaces import space_number
from barrierc.hardware.data_layout import DLTILayout
from barrierc.hints import Any
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import TypeAttr
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType, VectorType, vector
from barrierc.ir.builtin.types import (
    INDEX,
    MAX_INTEGER_WIDTH,
    ComplexType,
    FloatType,
    FunctionType,
    IntegerType,
    integer,
)
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.queries import signatures_in
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_llvm.descriptors import (
    Descriptor,
    descriptor_type,
    field_types,
    layout_of,
)
from barrierc.passes.options import Option
from barrierc.rewrite.conversion.casts import CAST
from barrierc.rewrite.conversion.driver import ConversionRewriter, convert
from barrierc.rewrite.conversion.legality import Target, TypeConverter
from barrierc.rewrite.naming import Symbols
from barrierc.rewrite.patterns import Decline, Patterns

INDEX_BITWIDTH = Option("index-bitwidth", 0, "Bits of `index`; 0 takes them from the data layout")

# A function's new type, and the arguments that each old one becomes. Neither may be changed.
FunctionSignature = tuple[LLVMFunctionType, list[list[Type]]]


class LLVMTypes(TypeConverter):
    """A subclass adds types by overriding `lower`, and memory spaces in `space_dialects`.

    With `bare_pointers`, functions pass a memref as its aligned pointer alone.
    """

    space_dialects: tuple[str, ...] = ("llvm", "nvvm")

    def __init__(
        self, root: Operation | None = None, index_width: int = 0, bare_pointers: bool = False
    ) -> None:
        super().__init__()
        self.layout = DLTILayout(root)
        if root is not None and not 0 <= index_width <= MAX_INTEGER_WIDTH:
            raise root.locate(Invalid(f"an index cannot have {index_width} bits", bare=True))
        self.index = integer(index_width or self.layout.index_width)
        self.bare_pointers = bare_pointers
        self.root = root
        self.symbols = Symbols()
        self.signatures: dict[tuple[FunctionType, bool, bool], FunctionSignature] = {}

    @cached_property
    def named_structs(self) -> dict[str, StructType]:
        """Those that the input states, and those that were made since."""
        stated = () if self.root is None else _types_stated(self.root)
        return {each.name: each for each in stated if isinstance(each, StructType) and each.name}

    def learn_from(self, earlier: LLVMTypes) -> None:
        """Take over what a converter with the same options found, if it holds for this root too."""
        if earlier.layout.stated == self.layout.stated and "named_structs" not in vars(earlier):
            self.known, self.rewrite_cache = earlier.known, earlier.rewrite_cache
            self.signatures = earlier.signatures

    def space_number(self, space: Attribute) -> int | None:
        """LLVM's address space for a memory space; None if it has none."""
        number = space_number(space, self.space_dialects)
        return number if number is None or 0 <= number < 1 << 24 else None

    def address_space(self, type: MemRefType) -> int:
        number = 0 if type.space is None else self.space_number(type.space)
        if number is None:
            raise Decline(
                f"conversion of memref memory space {type.space} to integer address space failed"
            )
        return number

    def pointer_to(self, type: MemRefType) -> PointerType:
        return pointer(self.address_space(type))

    def lower(self, type: Type) -> Type | Sequence[Type] | None:
        if is_compatible(type):
            return type
        if type is INDEX:
            return self.index
        lower = _LOWERINGS.get(type.__class__)
        return None if lower is None else lower(self, type)

    def materialize(
        self, b: Builder, inputs: list[Value], types: list[Type], original: Type
    ) -> list[Value] | None:
        """Put a memref that a function received in pieces back together."""
        if not isinstance(original, MemRefType) or len(types) != 1:
            return None
        try:
            whole = self.convert(original)
        except Decline:
            return None
        pieces = [each.type for each in inputs]
        if pieces == field_types(whole):
            packed = self.emit_cached(
                whole, b, inputs, lambda: [Descriptor.pack(b, whole, inputs).value]
            )
        elif len(pieces) == 1 and isinstance(pieces[0], PointerType) and fits_pointer(original):
            packed = [Descriptor.of_static(b, whole, original, inputs[0], inputs[0]).value]
        else:
            return None
        return packed if types[0] is whole else b.create(CAST, packed, results=types).results

    # The calling convention

    def passed_whole(self, type: Type, bare: bool) -> Type:
        """The one type as which a value is returned."""
        if not (bare and isinstance(type, MemRefType)):
            return self.convert(type)
        if not fits_pointer(type):
            raise Decline(f"'{type}' cannot be a bare pointer, as its layout is not static")
        self.convert(type.element)
        return self.pointer_to(type)

    def passed_as(self, type: Type, bare: bool) -> list[Type]:
        """The arguments as which a value is passed."""
        if isinstance(type, MemRefType):
            return [self.passed_whole(type, bare)] if bare else field_types(self.convert(type))
        return self.expand(type)

    def returned_as(self, results: Sequence[Type], bare: bool) -> Type:
        types = [self.passed_whole(each, bare) for each in results]
        return struct(types) if len(types) > 1 else (types[0] if types else VOID)

    def signature(
        self, type: FunctionType, bare: bool, variadic: bool = False
    ) -> FunctionSignature:
        key = (type, bare, variadic)
        if key not in self.signatures:
            groups = [self.passed_as(each, bare) for each in type.inputs]
            inputs = [each for group in groups for each in group]
            lowered = function(self.returned_as(type.results, bare), inputs, variadic)
            self.signatures[key] = lowered, groups
        return self.signatures[key]


def fits_pointer(type: MemRefType) -> bool:
    """Whether the type says all that a descriptor would, but for the address."""
    layout = type.strides_and_offset() if type.is_static() else None
    return layout is not None and DYNAMIC not in (*layout[0], layout[1])


def _vector(types: LLVMTypes, type: VectorType) -> Type | None:
    if True in type.scalable[:-1]:
        return None
    lowered: Type = vector(type.shape[-1:] or 1, types.convert(type.element), type.scalable[-1:])
    for count in reversed(type.shape[:-1]):
        lowered = array(count, lowered)
    return lowered


def _memref(types: LLVMTypes, type: MemRefType) -> Type:
    types.convert(type.element)
    if not type.ranked:
        return struct([types.index, pointer()])
    layout_of(type)
    return descriptor_type(type.rank, types.address_space(type), types.index)


def _struct(types: LLVMTypes, type: StructType) -> Type:
    if type.name is None:
        return struct(types.convert_all(type.elements), type.packed)
    name = f"_Converted.{type.name}"
    forward = StructType((), False, name, False)  # in case the struct holds itself
    known, types.known = types.known, {**types.known, type: [forward]}
    try:
        elements = types.convert_all(type.elements)
    finally:
        types.known = known
    made = StructType.of(elements, type.packed, name)
    if forward in types_within(elements):
        forward.take_body(made)
        made = forward
    existing = types.named_structs.setdefault(name, made)
    if str(existing) != str(made):
        raise Decline(f"the struct '{name}' already has another body")
    return existing


def _types_stated(root: Operation) -> set[Type]:
    stated: list[Type] = []
    for each in signatures_in(root):
        stated += each.operand_types + each.result_types
        attributes = [*each.properties.values(), *each.discardable.values()]
        while attributes:
            attribute = attributes.pop()
            attributes += attribute.nested_attributes()
            if isinstance(attribute, TypeAttr):
                stated.append(attribute.value)
    return types_within(stated)


_LOWERINGS: dict[type, Callable[[LLVMTypes, Any], Type | None]] = {
    IntegerType: lambda types, type: integer(type.width),
    FloatType: lambda types, type: integer(type.width) if type.width <= 8 else None,
    ComplexType: lambda types, type: struct([types.convert(type.element)] * 2),
    FunctionType: lambda types, type: pointer(),
    VectorType: _vector,
    MemRefType: _memref,
    StructType: _struct,
    ArrayType: lambda types, type: array(type.count, types.convert(type.element)),
    LLVMFunctionType: lambda types, type: function(
        types.convert(type.result), types.convert_all(type.inputs), type.variadic
    ),
}


def llvm_types(b: ConversionRewriter) -> LLVMTypes:
    """The converter of a rule that lowers to llvm."""
    assert isinstance(b.types, LLVMTypes)
    return b.types


def llvm_target() -> Target:
    return Target(legal=["llvm", CAST])


def lower(
    root: Operation, patterns: Patterns, options: Mapping[str, Any], folds_casts: bool = False
) -> None:
    """Run one dialect's rules as a pass, which leaves whatever they decline.

    Upstream's passes differ in whether they fold the pairs of casts that earlier ones have left.
    """
    types = LLVMTypes(
        root,
        options.get("index-bitwidth", 0),
        options.get("use-bare-ptr-memref-call-conv", False),
    )
    convert(root, patterns, Target(legal=["llvm"]) if folds_casts else llvm_target(), types)
