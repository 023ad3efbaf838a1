"""The debug info of source variables and their types, and the ops that tie values to them."""

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.attributes import AliasedAttr, kind_named
from barrierc.dialects.llvm.debug_info import (
    Expression,
    Node,
    Scope,
    SourceType,
    Variable,
    declare_nodes,
)
from barrierc.dialects.llvm.types import ANY_POINTER, LLVM_TYPE
from barrierc.ir.interfaces import DEBUG_INFO

declare_nodes(
    (AliasedAttr, SourceType),
    string_type="tag name size_in_bits align_in_bits string_length:variable "
    "string_length_exp:expression string_location_exp:expression encoding",
    composite_type="rec_id is_rec_self tag name file line scope base_type:type flags "
    "size_in_bits align_in_bits data_location:expression rank:expression allocated:expression "
    "associated:expression identifier:text discriminator:di_derived_type elements:nodes",
)
declare_nodes(
    (AliasedAttr, Scope),
    module="file scope name config_macros:text include_path:text apinotes:text line is_decl:flag",
    namespace="name scope export_symbols:flag!",
    common_block="scope! decl:di_global_variable name! file line",
)
declare_nodes(
    (AliasedAttr, Variable),
    local_variable="scope! name file line arg:number align_in_bits type flags",
    global_variable="scope name linkage_name file! line! type! is_local_to_unit:flag "
    "is_defined:flag align_in_bits",
)
declare_nodes(
    (AliasedAttr, Node),
    label="scope! name file line",
    imported_entity="tag scope! entity:node! file line name elements:nodes",
    global_variable_expression="var:di_global_variable! expr:expression",
)
declare_nodes(
    (Node,),
    annotation="name! value:text!",
    subrange="count:any lower_bound:any upper_bound:any stride:any",
    generic_subrange="count:any lower_bound:any! upper_bound:any stride:any!",
)

for _name, _field, _type, _summary in (
    ("declare", "addr", ANY_POINTER, "Say where a source variable lies."),
    ("value", "value", LLVM_TYPE, "Say what a source variable now holds."),
):
    llvm.op(
        f"intr.dbg.{_name}",
        _summary,
        operands={_field: _type},
        attributes={
            "varInfo": kind_named("di_local_variable"),
            "locationExpr": Expression.kind("").default(Expression.of(())),
        },
        traits=[DEBUG_INFO],
        format=f"""qualified($varInfo) (qualified($locationExpr)^)? `=` ${_field}
            `:` type(${_field}) attr-dict""",
    )

llvm.op(
    "intr.dbg.label",
    "Mark the place of a source label.",
    attributes={"label": kind_named("di_label")},
    traits=[DEBUG_INFO],
    format="$label attr-dict",
)
