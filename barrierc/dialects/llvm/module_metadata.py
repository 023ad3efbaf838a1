"""Module flags, linker options, and metadata that is spelled out node by node."""

from __future__ import annotations

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import ANGLED, FLAG_BEHAVIORS, STRUCT
from barrierc.dialects.llvm.types import METADATA
from barrierc.ir.builtin.attributes import (
    ArrayAttr,
    FloatAttr,
    IntegerAttr,
    StringAttr,
    SymbolRefAttr,
)
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.constraints import exactly
from barrierc.ir.declaration import PURE
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import INERT
from barrierc.ir.symbols import is_symbol_table
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.core import ATTRIBUTE
from barrierc.syntax.enums import Enum, EnumAttr
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.kinds import OfClass
from barrierc.syntax.notations import STRING, UINT32, UINT64, ListOf
from barrierc.syntax.parametric import DialectAttribute, declare, parameter


@declare(llvm, "cgprofile_entry", STRUCT)
class CallCountAttr(DialectAttribute):
    caller: SymbolRefAttr | None = parameter(kinds.FLAT_SYMBOL_REF, None, key="from")
    callee: SymbolRefAttr | None = parameter(kinds.FLAT_SYMBOL_REF, None, key="to")
    count: int = parameter(UINT64)


@declare(llvm, "profile_summary_detailed", STRUCT)
class ProfileDetailAttr(DialectAttribute):
    cut_off: int = parameter(UINT32)
    min_count: int = parameter(UINT64)
    num_counts: int = parameter(UINT32)


@declare(llvm, "profile_summary", STRUCT)
class ProfileSummaryAttr(DialectAttribute):
    format: str = parameter(
        Enum("LLVM ProfileSummary format kinds", "SampleProfile InstrProf CSInstrProf")
    )
    total_count: int = parameter(UINT64)
    max_count: int = parameter(UINT64)
    max_internal_count: int = parameter(UINT64)
    max_function_count: int = parameter(UINT64)
    num_counts: int = parameter(UINT64)
    num_functions: int = parameter(UINT64)
    is_partial_profile: int | None = parameter(UINT64, None)
    partial_profile_ratio: FloatAttr | None = parameter(OfClass(FloatAttr), None)
    detailed_summary: tuple[ProfileDetailAttr, ...] = parameter(ListOf(Stripped(ProfileDetailAttr)))


@declare(llvm, "mlir.module_flag", "`<` $behavior `,` $key `,` $value `>`")
class ModuleFlagAttr(DialectAttribute):
    behavior: str = parameter(Enum("LLVM Module Flag Behavior", FLAG_BEHAVIORS))
    key: str = parameter(STRING)
    value: Attribute = parameter(ATTRIBUTE)

    def verify(self) -> None:
        value = self.value
        if self.key == "CG Profile":
            fault = "'CG Profile' key expects an array of '#llvm.cgprofile_entry'"
            fits = _is_array_of(value, CallCountAttr)
        elif self.key == "ProfileSummary":
            fault = "'ProfileSummary' key expects a '#llvm.profile_summary' attribute"
            fits = isinstance(value, ProfileSummaryAttr)
        else:
            fault = (
                "only integer, integer-like dialect attributes, string, and string-array values "
                f"are currently supported for unknown key '{quote(self.key)}'"
            )
            is_single = isinstance(value, IntegerAttr | StringAttr | EnumAttr)
            fits = is_single or (
                _is_array_of(value, StringAttr) and bool(value.nested_attributes())
            )
        if not fits:
            raise Invalid(fault, bare=True)


def _is_array_of(value: Attribute, cls: type[Attribute]) -> bool:
    return isinstance(value, ArrayAttr) and all(isinstance(each, cls) for each in value.elements)


@declare(llvm, "dependent_libraries", "`<` $libs `>`")
class LibrariesAttr(DialectAttribute):
    libs: tuple[str, ...] = parameter(ListOf(STRING))


class Metadata(DialectAttribute):
    pass


@declare(llvm, "md_string", ANGLED)
class MetadataString(Metadata):
    value: str = parameter(STRING)


@declare(llvm, "md_const", ANGLED)
class MetadataConstant(Metadata):
    value: Attribute = parameter(ATTRIBUTE)


@declare(llvm, "md_global_value", "`<` $name `>`")
class MetadataAddress(Metadata):
    name: SymbolRefAttr = parameter(kinds.FLAT_SYMBOL_REF)


@declare(llvm, "md_node", "`<` $operands `>`")
class MetadataNode(Metadata):
    operands: tuple[Attribute, ...] = parameter(ListOf(ATTRIBUTE))


_ANY_METADATA = kinds.of_class(
    Metadata, "LLVM metadata attribute (md_string, md_const, md_global_value, or md_node)"
).spelled(None)

FLAGS = llvm.op(
    "module_flags",
    "Set flags that the linker merges between modules.",
    attributes={"flags": kinds.ARRAY},
    traits=[INERT],
    format="$flags attr-dict",
)

LINKER_OPTIONS = llvm.op(
    "linker_options",
    "Pass options to the linker.",
    attributes={"options": kinds.STRING_ARRAY},
    traits=[INERT],
    format="$options attr-dict",
)

llvm.op(
    "named_metadata",
    "Add nodes to a named list of the module.",
    attributes={
        "metadata_name": kinds.STRING,
        "nodes": kinds.array_kind(MetadataNode.kind(""), "array of #llvm.md_node attributes"),
    },
    traits=[INERT],
    format="$metadata_name $nodes attr-dict",
)

llvm.op(
    "mlir.metadata_as_value",
    "Give metadata as a value, for an intrinsic that takes it.",
    attributes={"metadata": _ANY_METADATA},
    results={"res": exactly(METADATA, "LLVM metadata type")},
    effects=PURE,
    format="$metadata attr-dict",
)


@FLAGS.op_verifier
@LINKER_OPTIONS.op_verifier
def verify_place(op: Operation) -> None:
    parent = op.parent()
    if parent is not None and not (is_symbol_table(parent) and parent.definition.is_isolated):
        raise Invalid("must appear at the module level")


@FLAGS.op_verifier
def verify_flags(op: Operation) -> None:
    """Another dialect's attribute is a flag if it has a flag's three parts."""
    keys: set[str] = set()
    for flag in op.get("flags"):
        if not all(hasattr(flag, part) for part in ModuleFlagAttr.schema.parameters):
            raise Invalid("expected a module flag attribute")
        if flag.behavior != "require":
            if flag.key in keys:
                raise Invalid(
                    f"expected module flag key '{flag.key}' to be unique for non-require flags"
                )
            keys.add(flag.key)
