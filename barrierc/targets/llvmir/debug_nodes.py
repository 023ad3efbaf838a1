"""LLVM's debug-info nodes against the `#llvm.di_*` attributes, for the writer and the reader.

A field that a row lacks, such as a file's `checksum`, has no place in the attribute. `id`, `rec_id`
and `is_rec_self` have none in the node: they stand for its identity, and for the cycles in it.
"""

from __future__ import annotations

from barrierc.hints import Final, Literal, NamedTuple

# What a field holds. Left out, it is null, 0, false or empty.
Form = Literal[
    "text",  # a `StringAttr`; LLVM takes an empty string for none
    "number",
    "boolean",
    "dwarf",  # a constant such as `DW_TAG_member`, which both sides spell alike
    "keyword",  # of `KEYWORDS`, or else spelled alike
    "flags",  # a set of names, each after the field's prefix in `FLAG_PREFIXES`
    "node",
    "nodes",  # a tuple of attributes, and in LLVM a reference to `!{...}`
    "bound",  # a node, or an i64 `IntegerAttr` that LLVM writes bare
    "operand",  # a node, or an `IntegerAttr` that LLVM writes with its type
]


class Field(NamedTuple):
    key: str  # in LLVM IR
    parameter: str  # of the attribute; empty where the attribute has none
    form: Form
    is_always_written: bool


class NodeKind(NamedTuple):
    name: str  # in LLVM IR, without the `!`
    mnemonic: str  # of the attribute
    fields: tuple[Field, ...]  # in the order of LLVM's printer
    implied_tag: str  # what a `tag` that is left out means
    has_file_first: bool  # among its operands, which decides how LLVM numbers them


KEYWORDS: Final = {  # by key: the attribute's word, and LLVM's
    "emissionKind": {"None": "NoDebug", "Full": "FullDebug"},
    "nameTableKind": {"Default": ""},
}
FLAG_PREFIXES: Final = {"flags": "DIFlag", "spFlags": "DISPFlag"}

_KEYS: Final[dict[Form, str]] = {
    "text": "name linkageName filename directory producer splitDebugFilename identifier "
    "configMacros includePath apinotes",
    "number": "line column scopeLine arg size align offset dwarfAddressSpace runtimeVersion "
    "virtualIndex",
    "boolean": "isOptimized debugInfoForProfiling exportSymbols isDecl isLocal isDefinition",
    "dwarf": "tag encoding language dialect cc",
    "keyword": " ".join(KEYWORDS),
    "flags": " ".join(FLAG_PREFIXES),
    "nodes": "types elements globals imports retainedNodes annotations",
    "bound": "count lowerBound upperBound stride",
    "operand": "extraData",
}
_FORMS: Final = {key: form for form, keys in _KEYS.items() for key in keys.split()}

_SIZE = "size:size_in_bits align:align_in_bits"
_BOUNDS = "count lowerBound:lower_bound upperBound:upper_bound stride"

# A field is `key:parameter`, or `key` where the two agree. LLVM writes one with `!` even if empty.
_ROWS: Final = {
    "File file": "filename:name! directory!",
    "CompileUnit compile_unit": "language:source_language! file! producer "
    "isOptimized:is_optimized! runtimeVersion:! splitDebugFilename:split_debug_filename "
    "emissionKind:emission_kind globals: imports:imported_entities "
    "debugInfoForProfiling:is_debug_info_for_profiling nameTableKind:name_table_kind "
    "dialect:source_language_dialect",
    "Subprogram subprogram": "name linkageName:linkage_name scope! file line type "
    "scopeLine:scope_line virtualIndex: spFlags:subprogram_flags! unit:compile_unit "
    "retainedNodes:retained_nodes annotations",
    "LexicalBlock lexical_block": "scope! file line column",
    "LexicalBlockFile lexical_block_file": "scope! file discriminator!",
    "Module module": "scope! name! configMacros:config_macros includePath:include_path apinotes "
    "file line isDecl:is_decl",
    "Namespace namespace": "name scope! exportSymbols:export_symbols",
    "CommonBlock common_block": "scope! declaration:decl! name file line",
    "BasicType basic_type": "tag name size:size_in_bits encoding",
    "StringType string_type": "tag name stringLength:string_length "
    "stringLengthExpression:string_length_exp stringLocationExpression:string_location_exp "
    f"{_SIZE} encoding",
    "DerivedType derived_type": f"tag! name scope file line baseType:base_type! {_SIZE} "
    "offset:offset_in_bits flags extraData:extra_data dwarfAddressSpace:dwarf_address_space",
    "CompositeType composite_type": f"tag! name scope file line baseType:base_type {_SIZE} flags "
    "elements identifier discriminator dataLocation:data_location associated allocated rank",
    "SubroutineType subroutine_type": "cc:calling_convention types!",
    "Subrange subrange": _BOUNDS,
    "GenericSubrange generic_subrange": _BOUNDS,
    "LocalVariable local_variable": "name arg scope! file line type flags align:align_in_bits",
    "GlobalVariable global_variable": "name linkageName:linkage_name scope! file line type "
    "isLocal:is_local_to_unit! isDefinition:is_defined! align:align_in_bits",
    "GlobalVariableExpression global_variable_expression": "var! expr!",
    "Label label": "scope! name! file! line!",
    "ImportedEntity imported_entity": "tag! name scope! entity file line elements",
}
_NUMBER_FIELDS: Final = {("LexicalBlockFile", "discriminator")}  # elsewhere the key has a node
_IMPLIED_TAGS: Final = {"BasicType": "DW_TAG_base_type", "StringType": "DW_TAG_string_type"}
_FILE_FIRST: Final = "Subprogram LexicalBlock LexicalBlockFile Module DerivedType CompositeType"


def _field(name: str, stated: str) -> Field:
    key, colon, parameter = stated.rstrip("!").partition(":")
    form = "number" if (name, key) in _NUMBER_FIELDS else _FORMS.get(key, "node")
    return Field(key, parameter if colon else key, form, stated.endswith("!"))


def _node_kind(names: str, fields: str) -> NodeKind:
    name, mnemonic = names.split()
    return NodeKind(
        f"DI{name}",
        f"di_{mnemonic}",
        tuple(_field(name, each) for each in fields.split()),
        _IMPLIED_TAGS.get(name, ""),
        name in _FILE_FIRST.split(),
    )


# Not here: `di_null_type` is `null`, `di_annotation` a tuple of two strings, `di_expression` a
# flat `!DIExpression(...)`, and a `!DILocation(...)` is a location.
BY_NAME: Final = {kind.name: kind for kind in map(_node_kind, _ROWS, _ROWS.values())}
BY_MNEMONIC: Final = {kind.mnemonic: kind for kind in BY_NAME.values()}
