"""What LLVM is told about memory accesses, values and functions."""

from __future__ import annotations

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import (
    ANGLED,
    DISTINCT,
    NUMBER,
    OVERFLOW_FLAGS,
    STRUCT,
    TEXT,
    AliasedAttr,
)
from barrierc.ir.builtin.attributes import (
    DistinctAttr,
    IntegerAttr,
    StringAttr,
    TypeAttr,
    wrap_signed,
)
from barrierc.ir.builtin.spelling import TermPrinter, number_text
from barrierc.ir.builtin.types import IntegerType
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.syntax import kinds
from barrierc.syntax.core import ATTRIBUTE
from barrierc.syntax.enums import Enum
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.kinds import OfClass
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.notations import BOOLEAN, INTEGER, STRING, UINT32, UINT64, ListOf, Number
from barrierc.syntax.parametric import DialectAttribute, declare, parameter
from barrierc.syntax.reader import Reader

GRAMMAR = Grammar("llvm_metadata", names_op=False)

OVERFLOW_FLAGS.attribute_kind(llvm, "overflow", ANGLED)

# Aliasing


@declare(llvm, "access_group", STRUCT)
class AccessGroupAttr(AliasedAttr):
    id: Attribute = parameter(DISTINCT)


@declare(llvm, "alias_scope_domain", STRUCT)
class AliasDomainAttr(AliasedAttr):
    id: Attribute = parameter(ATTRIBUTE)
    description: StringAttr | None = parameter(TEXT, None)


@declare(llvm, "alias_scope", STRUCT)
class AliasScopeAttr(AliasedAttr):
    id: Attribute = parameter(ATTRIBUTE)
    domain: AliasDomainAttr = parameter(Stripped(AliasDomainAttr))
    description: StringAttr | None = parameter(TEXT, None)

    def verify(self) -> None:
        if not isinstance(self.id, DistinctAttr | StringAttr):
            message = "id of an alias scope must be a StringAttr or a DistrinctAttr"
            raise Invalid(message, bare=True)


class TypeNode(AliasedAttr):
    """A node of the tree by which type-based alias analysis tells accesses apart."""


@declare(llvm, "tbaa_root", "(`<` struct(params)^ `>`)?")
class TypeRootAttr(TypeNode):
    id: StringAttr | None = parameter(TEXT, None)


@declare(llvm, "tbaa_member", "`<` params `>`")
class TypeMemberAttr(DialectAttribute):
    type_desc: TypeNode = parameter(OfClass(TypeNode))
    offset: int = parameter(INTEGER)


@declare(llvm, "tbaa_type_desc", STRUCT)
class TypeDescriptorAttr(TypeNode):
    id: str = parameter(STRING)
    members: tuple[TypeMemberAttr, ...] = parameter(ListOf(Stripped(TypeMemberAttr), "{}"))


@declare(llvm, "tbaa_tag", STRUCT)
class TypeTagAttr(AliasedAttr):
    base_type: TypeDescriptorAttr = parameter(Stripped(TypeDescriptorAttr))
    access_type: TypeDescriptorAttr = parameter(Stripped(TypeDescriptorAttr))
    offset: int = parameter(INTEGER)
    constant: bool = parameter(BOOLEAN, False)


@declare(llvm, "mmra_tag", "`<` $prefix `` `:` `` $suffix `>`")
class RelaxationAttr(AliasedAttr):
    """A memory model relaxation annotation."""

    prefix: str = parameter(STRING)
    suffix: str = parameter(STRING)


# Values


@declare(llvm, "address_space", "`<` $address_space `>`")
class AddressSpaceAttr(DialectAttribute):
    address_space: int = parameter(UINT32)


@declare(llvm, "dereferenceable", STRUCT, camel_keys=True)
class DereferenceableAttr(DialectAttribute):
    bytes: int = parameter(UINT64)
    may_be_null: bool = parameter(BOOLEAN, False)


@declare(llvm, "constant_range", rule="constant_range")
class ConstantRangeAttr(DialectAttribute):
    """From `lower` up to, but without, `upper`; it may wrap around. Both are held signed."""

    width: int = parameter(UINT32)
    lower: int = parameter(INTEGER)
    upper: int = parameter(INTEGER)


def constant_range(width: int, lower: int, upper: int) -> ConstantRangeAttr:
    return ConstantRangeAttr.of(width, wrap_signed(lower, width), wrap_signed(upper, width))


@GRAMMAR.action
def range_bounds(reader: Reader, type: Type, *bounds: Number) -> Attribute:
    if not isinstance(type, IntegerType):
        raise Invalid("invalid kind of type specified")
    if any(bound.is_float for bound in bounds):
        raise Invalid("expected integer value")
    return constant_range(type.width, *[bound.integer() for bound in bounds])


@GRAMMAR.printer("constant_range")
def print_range(printer: TermPrinter, range: ConstantRangeAttr) -> str:
    return f"<i{range.width}, {number_text(range.lower)}, {number_text(range.upper)}>"


# Functions

_ACCESS = Enum("LLVM ModRefInfo", "none read write readwrite")
_DENORMALS = Enum("LLVM Denormal Mode Kinds", "ieee preservesign positivezero dynamic")

Enum("LLVM FramePointerKind", "none non-leaf all reserved non-leaf-no-reserve").attribute_kind(
    llvm, "framePointerKind", ANGLED
)
Enum("LLVM Unwind Behavior", "none sync async").attribute_kind(llvm, "uwtableKind", ANGLED)


@declare(llvm, "memory_effects", STRUCT, camel_keys=True)
class MemoryEffectsAttr(DialectAttribute):
    other: str = parameter(_ACCESS)
    arg_mem: str = parameter(_ACCESS)
    inaccessible_mem: str = parameter(_ACCESS)
    errno_mem: str = parameter(_ACCESS)
    target_mem0: str = parameter(_ACCESS)
    target_mem1: str = parameter(_ACCESS)


@declare(llvm, "denormal_fpenv", STRUCT)
class DenormalModesAttr(DialectAttribute):
    default_output_mode: str = parameter(_DENORMALS)
    default_input_mode: str = parameter(_DENORMALS)
    float_output_mode: str = parameter(_DENORMALS)
    float_input_mode: str = parameter(_DENORMALS)


@declare(llvm, "function_entry_count", STRUCT)
class EntryCountAttr(DialectAttribute):
    entry_count: int = parameter(UINT64)
    count_type: str = parameter(
        Enum("real or synthetic function entry count", "real synthetic"), "real"
    )
    imports: tuple[int, ...] = parameter(ListOf(UINT64), ())


@declare(llvm, "vscale_range", STRUCT, camel_keys=True)
class ScaleRangeAttr(DialectAttribute):
    min_range: IntegerAttr = parameter(NUMBER)
    max_range: IntegerAttr = parameter(NUMBER)

    def verify(self) -> None:
        if max(each.value.bit_length() for each in (self.min_range, self.max_range)) > 32:
            raise Invalid("the bounds of a vscale_range must fit 32 bits", bare=True)


@declare(llvm, "vec_type_hint", STRUCT)
class VectorHintAttr(DialectAttribute):
    hint: TypeAttr = parameter(kinds.TYPE)
    is_signed: bool = parameter(BOOLEAN, False)


@declare(llvm, "target_features", "`<` $features `>`")
class TargetFeaturesAttr(DialectAttribute):
    features: tuple[str, ...] = parameter(ListOf(STRING, "[]"))

    def verify(self) -> None:
        for feature in self.features:
            if not feature:
                raise Invalid("target features can not be null or empty", bare=True)
            if feature[0] not in "+-":
                raise Invalid("target features must start with '+' or '-'", bare=True)
            if "," in feature:
                raise Invalid("target features can not contain ','", bare=True)


@declare(llvm, "target", STRUCT)
class TargetAttr(DialectAttribute):
    triple: str = parameter(STRING)
    chip: str = parameter(STRING)
    features: TargetFeaturesAttr | None = parameter(Stripped(TargetFeaturesAttr), None)


@declare(llvm, "mlir.workgroup_attribution", "`<` $num_elements `,` $element_type `>`")
class WorkgroupAttributionAttr(DialectAttribute):
    num_elements: IntegerAttr = parameter(NUMBER)
    element_type: TypeAttr = parameter(kinds.TYPE)
