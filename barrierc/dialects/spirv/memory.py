"""Variables, pointers into them, loads and stores."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cache

from barrierc.dialects.common.functions import Entries
from barrierc.dialects.spirv import spirv
from barrierc.dialects.spirv.attributes import Linkage
from barrierc.dialects.spirv.constraints import (
    ANY,
    BOOL,
    INT32,
    INTEGER,
    NUMBER,
    POINTER,
    vectors,
)
from barrierc.dialects.spirv.enums import MEMORY_ACCESS, SCOPE, STORAGE_CLASS, Quoted
from barrierc.dialects.spirv.instructions import IN_FUNCTION, IN_MODULE, Fields, instruction
from barrierc.dialects.spirv.types import (
    ArrayType,
    PointerType,
    RuntimeArrayType,
    StructType,
    is_composite,
    part_type,
)
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import IntegerAttr, string_attr
from barrierc.ir.builtin.shaped import lane_type, shaped_like
from barrierc.ir.builtin.spelling import number_text, quote, symbol_text
from barrierc.ir.builtin.types import I1
from barrierc.ir.constraints import ANY_TYPE, optional, variadic
from barrierc.ir.declaration import ANY_EFFECT, PURE, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import reads, writes
from barrierc.ir.signature import Signature
from barrierc.ir.symbols import SYMBOL, SymbolTables
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import Holds, SameType
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use


class AccessFlags(Quoted):
    """Flags that an alignment follows if, and only if, one of them is `Aligned`."""

    def read(self, reader: Reader) -> Any:
        flags = super().read(reader)
        following = "," if "Aligned" in flags else "]"
        if reader.key != following:
            raise reader.missing(f"expected '{following}'")
        return flags


GRAMMAR = Grammar(
    "spirv_memory",
    notations={
        "STORAGE_CLASS": Quoted(STORAGE_CLASS),
        "MEMORY_ACCESS": AccessFlags(MEMORY_ACCESS),
        "ALIGNMENT": kinds.Untyped(Attribute, INT32.only),
        "I32": kinds.Untyped(Attribute, INT32.only),
    },
    missing={
        "store VALUES": "expected operand",
        "access ]": "expected ']'",
        **{f"{rule} :": "expected ':'" for rule in ("load", "store", "block_write", "copy")},
    },
)

ALIGNMENT = kinds.alignment(kinds.I32).optional()
LINKAGE = Linkage.kind("").optional()
SPEC_CONSTANTS = (
    "spirv.SpecConstant",
    "spirv.SpecConstantOp",
    "spirv.SpecConstantComposite",
    "spirv.EXT.SpecConstantCompositeReplicate",
)
INITIALIZERS = (
    "spirv.Constant",
    "spirv.ConstantNull",
    "spirv.mlir.referenceof",
    "spirv.mlir.addressof",
)
_ONLY_ON_GLOBALS = ("descriptor_set", "binding", "built_in")

# Variables

VARIABLE = instruction(
    "Variable",
    "Allocate memory that lasts until the function returns.",
    {"storage_class": STORAGE_CLASS.kind, "initializer": optional(ANY_TYPE)},
    {"pointer": POINTER},
    effects=ANY_EFFECT,
    rule="variable",
)

GLOBAL_VARIABLE = spirv.op(
    "GlobalVariable",
    "Name memory that functions share.",
    attributes={
        "type": kinds.TYPE,
        "sym_name": kinds.STRING,
        "initializer": kinds.FLAT_SYMBOL_REF.optional(),
        "zero_initialized": kinds.UNIT,
        "location": kinds.I32.optional(),
        "binding": kinds.I32.optional(),
        "descriptor_set": kinds.I32.optional(),
        "built_in": kinds.STRING.optional(),
        "linkage_attributes": LINKAGE,
    },
    traits=[IN_MODULE, SYMBOL],
    rule="global_variable",
)

ADDRESS_OF = spirv.op(
    "mlir.addressof",
    "Point to a global variable.",
    attributes={"variable": kinds.FLAT_SYMBOL_REF},
    results={"pointer": POINTER},
    traits=[IN_FUNCTION],
    effects=PURE,
    format="$variable attr-dict `:` type($pointer)",
)
ADDRESS_OF.result_namer(lambda op: [f"{op.get('variable')}_addr"])


@GRAMMAR.action
def pointer_type(reader: Reader, type: Type) -> Type:
    if not isinstance(type, PointerType):
        raise Invalid("expected spirv.ptr type")
    return type


@GRAMMAR.action
def decorations(
    reader: Reader,
    group: Attribute | None,
    binding: Attribute | None,
    built_in: str | None,
    entries: Entries | None,
) -> None:
    stated = (group, binding, None if built_in is None else string_attr(built_in))
    reader.draft.update({key: each for key, each in zip(_ONLY_ON_GLOBALS, stated) if each})
    reader.draft.update(entries)


@GRAMMAR.action
def variable(reader: Reader, initializer: Use | None, _: None, type: PointerType) -> None:
    if initializer is not None:
        reader.draft.bind("initializer", [initializer], [type.pointee])
    reader.draft.types["pointer"] = [type]
    reader.draft.set("storage_class", type.storage_class)


@GRAMMAR.action
def global_variable(
    reader: Reader, name: str, initializer: str | None, _: None, type: Type
) -> None:
    reader.draft.set("sym_name", name)
    reader.draft.set("initializer", initializer)
    reader.draft.set("type", type)


@GRAMMAR.printer("variable")
def print_variable(p: Printer, op: Operation) -> str:
    initializer = f" init({p.values(op.operands)})" if op.operands else ""
    return f"{initializer}{p.dictionary(op, ['storage_class'])} : {p.text(op.result.type)}"


@GRAMMAR.printer("global_variable")
def print_global_variable(p: Printer, op: Operation) -> str:
    parts = [symbol_text(op.get("sym_name"))]
    spelled = ["sym_name", "type", "initializer", "built_in"]
    if op.get("initializer") is not None:
        parts.append(f"initializer({symbol_text(op.get('initializer'))})")
    if op.get("descriptor_set") is not None and op.get("binding") is not None:
        parts.append(f"bind({op.get('descriptor_set')}, {op.get('binding')})")
        spelled += ["descriptor_set", "binding"]
    if op.get("built_in") is not None:
        parts.append(f"built_in({quote(op.get('built_in'))})")
    return f" {' '.join(parts)}{p.dictionary(op, spelled)} : {p.text(op.get('type'))}"


def holds_buffer_pointers(type: Type) -> bool:
    """Whether this is a pointer into a physical buffer, or an array of them."""
    if isinstance(type, ArrayType):
        type = type.element
    return isinstance(type, PointerType) and type.storage_class == "PhysicalStorageBuffer"


def _check_aliasing(op: Operation, type: PointerType) -> None:
    if holds_buffer_pointers(type.pointee):
        stated = [name for name in ("aliased_pointer", "restrict_pointer") if op.attribute(name)]
        if not stated:
            raise Invalid(
                " with physical buffer pointer must be decorated either 'AliasedPointer' or "
                "'RestrictPointer'"
            )
        if len(stated) > 1:
            raise Invalid(" with physical buffer pointer must have exactly one aliasing decoration")


@VARIABLE.op_verifier
def verify_variable(op: Operation) -> None:
    type: PointerType = op.type_of("pointer")
    if op.get("storage_class") != "Function":
        raise Invalid(
            "can only be used to model function-level variables. Use spirv.GlobalVariable for "
            "module-level variables."
        )
    if type.storage_class != "Function":
        raise Invalid("storage class must match result pointer's storage class")
    for initializer in op.operands:
        source = "" if initializer.op is None else initializer.op.name
        if source not in INITIALIZERS:
            raise Invalid("initializer must be the result of a constant or spirv.GlobalVariable op")
        if initializer.type is not type.pointee:
            raise Invalid(f"initializer must be a '{type.pointee}', but is a '{initializer.type}'")
    for name in _ONLY_ON_GLOBALS:
        if op.attribute(name) is not None:
            raise Invalid(f"cannot have '{name}' attribute (only allowed in spirv.GlobalVariable)")
    _check_aliasing(op, type)


def is_imported(op: Operation) -> bool:
    linkage: Linkage | None = op.get("linkage_attributes")
    return linkage is not None and linkage.type == "Import"


@GLOBAL_VARIABLE.op_verifier
def verify_global_variable(op: Operation) -> None:
    type = op.get("type")
    if not isinstance(type, PointerType):
        raise Invalid("result must be of a !spv.ptr type")
    if type.storage_class in ("Generic", "Function"):
        raise Invalid(f"storage class cannot be '{type.storage_class}'")
    if op.get("initializer") is not None and op.get("zero_initialized"):
        raise Invalid("cannot be zero_initialized and have an initializer")
    if op.get("initializer") is not None and is_imported(op):
        raise Invalid("with Import linkage type must not have an initializer")
    _check_aliasing(op, type)


@GLOBAL_VARIABLE.symbol_verifier
def verify_initializer(op: Operation, symbols: SymbolTables) -> None:
    if op.get("initializer") is not None:
        initializer = symbols.lookup(op, op.get("initializer"))
        if initializer is None or initializer.name not in SPEC_CONSTANTS:
            raise Invalid(
                "initializer must be result of a spirv.SpecConstant or "
                "spirv.SpecConstantCompositeOp op"
            )


@ADDRESS_OF.op_verifier
def verify_last_address_of(op: Operation) -> None:
    """Upstream finds a wrong symbol before it finds that the block has no terminator."""
    if op.next is None:
        verify_address_of(op, SymbolTables())


@ADDRESS_OF.symbol_verifier
def verify_address_of(op: Operation, symbols: SymbolTables) -> None:
    named = symbols.lookup(op, op.get("variable"))
    if named is None or named.definition is not GLOBAL_VARIABLE:
        raise Invalid("expected spirv.GlobalVariable symbol")
    if named.get("type") is not op.result.type:
        raise Invalid("result type mismatch with the referenced global variable's type")


# Access chains


def _member_index(source: Signature | None, type: StructType) -> int:
    demand = "index must be an integer spirv.Constant to access element of spirv.struct"
    if source is None:
        raise Invalid(f"'spirv.AccessChain' op {demand}", bare=True)
    index = source.attribute("value") if source.name == "spirv.Constant" else None
    if not isinstance(index, IntegerAttr):
        raise Invalid(f"'spirv.AccessChain' {demand}, but provided {source.name}", bare=True)
    if not 0 <= index.value < len(type.members):
        message = (
            f"'spirv.AccessChain' op index {number_text(index.value)} out of bounds for '{type}'"
        )
        raise Invalid(message, bare=True)
    return index.value


def _verify_access_chain(op: Operation) -> None:
    _check_chain(op.signature, *[each.op and each.op.signature for each in op.operands])


@cache
def _check_chain(op: Signature, *sources: Signature | None) -> None:
    """`sources` are of the ops that define the operands. Shaders repeat a few such chains."""
    base: PointerType = op.type_of("base_ptr")
    type = base.pointee
    first_index, _ = op.operand_spans()["indices"]
    for source in sources[first_index:]:
        if not is_composite(type):
            raise Invalid(
                f"'spirv.AccessChain' op cannot extract from non-composite type '{type}' with "
                "index 0",
                bare=True,
            )
        type = part_type(type, _member_index(source, type) if isinstance(type, StructType) else 0)
    result: PointerType = op.type_of("result")
    if result.pointee is not type or result.storage_class != base.storage_class:
        expected = PointerType.of(type, base.storage_class)
        raise Invalid(f"invalid result type: expected '{expected}', but provided '{result}'")


ACCESS_CHAIN = instruction(
    "AccessChain",
    "Point to a part of a composite.",
    {"base_ptr": POINTER, "indices": variadic(INTEGER)},
    POINTER,
    effects=PURE,
    format="""$base_ptr `[` $indices `]` attr-dict `:` type($base_ptr) `,` type($indices)
        `->` type(results)""",
)
ACCESS_CHAIN.op_verifier(_verify_access_chain)

for name, promise in (("PtrAccessChain", ""), ("InBoundsPtrAccessChain", " within its bounds")):
    instruction(
        name,
        f"Step along an array{promise}, and point to a part of that element.",
        {"base_ptr": POINTER, "element": INTEGER, "indices": variadic(INTEGER)},
        POINTER,
        effects=PURE,
        format="""$base_ptr `[` $element ($indices^)? `]` attr-dict `:` type($base_ptr) `,`
            type($element) (`,` type($indices)^)? `->` type($result)""",
    ).op_verifier(_verify_access_chain)

ARRAY_LENGTH = instruction(
    "ArrayLength",
    "Count the elements of the runtime array that ends a buffer.",
    {"structure": POINTER, "array_member": kinds.I32},
    INT32,
    effects=PURE,
    format="$structure `[` $array_member `]` attr-dict `:` type($structure)",
)


@ARRAY_LENGTH.verifier
def verify_array_length(op: Signature) -> None:
    struct = op.type_of("structure").pointee
    last = struct.elements[op.get("array_member") :] if isinstance(struct, StructType) else []
    if op.get("array_member") < 0 or [type(each) for each in last] != [RuntimeArrayType]:
        raise Invalid("must name a struct's last member, which must be a runtime array")


# Loads and stores


def _access_fields(prefix: str = "") -> Fields:
    return {
        f"{prefix}memory_access": MEMORY_ACCESS.kind.optional(),
        f"{prefix}alignment": ALIGNMENT,
    }


# Under Vulkan's memory model, how far a store is made available or a load visible.
ACCESS_SCOPE: Fields = {"memory_scope": SCOPE.kind.optional()}
SCOPED_ACCESSES = frozenset({"MakePointerAvailable", "MakePointerVisible"})

LOAD = instruction(
    "Load",
    "Read memory.",
    {"ptr": POINTER, **_access_fields(), **ACCESS_SCOPE},
    {"value": ANY},
    reads("ptr"),
    rule="load",
)
STORE = instruction(
    "Store",
    "Write memory.",
    {"ptr": POINTER, "value": ANY, **_access_fields(), **ACCESS_SCOPE},
    None,
    writes("ptr"),
    rule="store",
)
COPY = instruction(
    "CopyMemory",
    "Copy what one pointer points to into what another does.",
    {"target": POINTER, "source": POINTER, **_access_fields(), **_access_fields("source_")},
    None,
    reads("source"),
    writes("target"),
    rule="copy",
)

Access = list[Any]  # the flags, and the alignment or None


def _set_access(reader: Reader, stated: Access | None, prefix: str = "") -> None:
    for name, value in zip(_access_fields(prefix), stated or ()):
        reader.draft.set(name, value)


def _access_text(p: Printer, op: Operation, prefix: str = "") -> str:
    flags, alignment = [op.get(name) for name in _access_fields(prefix)]
    if flags is None:
        return ""
    return f' ["{MEMORY_ACCESS.spell(p, flags)}"{"" if alignment is None else f", {alignment}"}]'


def _place_text(op: Operation, name: str) -> str:
    return f' "{op.type_of(name).storage_class}" {op.value(name).name}'


def _dictionary(p: Printer, op: Operation) -> str:
    return p.dictionary(op, op.definition.attributes.keys() - ACCESS_SCOPE.keys())


def _ending(p: Printer, op: Operation, type: Type) -> str:
    return f"{_dictionary(p, op)} : {p.text(type)}"


@GRAMMAR.action
def load(
    reader: Reader,
    space: str,
    pointer: Use,
    how: Access | None,
    entries: Entries | None,
    type: Type,
) -> None:
    reader.draft.bind("ptr", [pointer], [PointerType.of(type, space)])
    reader.draft.types["value"] = [type]
    _set_access(reader, how)
    reader.draft.update(entries)


@GRAMMAR.action
def store(
    reader: Reader,
    space: str,
    uses: list[Use],
    how: Access | None,
    entries: Entries | None,
    type: Type,
    late_entries: Entries | None = None,
) -> None:
    """Upstream reads the attributes before the type, but prints them after it."""
    if len(uses) != 2:
        raise Invalid("expected 2 operands")
    load(reader, space, uses[0], how, entries, type)
    reader.draft.bind("value", uses[1:])
    reader.draft.update(late_entries)


@GRAMMAR.printer("load")
def print_load(p: Printer, op: Operation) -> str:
    return _place_text(op, "ptr") + _access_text(p, op) + _ending(p, op, op.type_of("value"))


@GRAMMAR.printer("store")
def print_store(p: Printer, op: Operation) -> str:
    value = op.value("value")
    stored = f"{_place_text(op, 'ptr')}, {value.name}{_access_text(p, op)}"
    return f"{stored} : {p.text(value.type)}{_dictionary(p, op)}"


@GRAMMAR.action
def block_write(
    reader: Reader, space: str | None, uses: list[Use], entries: Entries | None, type: Type
) -> None:
    """Upstream prints no storage class here, though it needs one to read the op back."""
    store(reader, space or "StorageBuffer", uses, None, entries, type)
    reader.draft.types["ptr"] = [PointerType.of(lane_type(type), space or "StorageBuffer")]


@GRAMMAR.printer("block_write")
def print_block_write(p: Printer, op: Operation) -> str:
    space = op.type_of("ptr").storage_class
    stated = "" if space == "StorageBuffer" else f' "{space}"'
    return f"{stated} {p.values(op.operands)}{_ending(p, op, op.type_of('value'))}"


@GRAMMAR.action
def copy(reader: Reader, *children: Any) -> None:
    *places, target_access, source_access, entries, type, late_entries = children
    for name, (space, pointer) in zip(("target", "source"), places):
        reader.draft.bind(name, [pointer], [PointerType.of(type, space)])
    _set_access(reader, target_access)
    _set_access(reader, source_access, "source_")
    reader.draft.update(entries)
    reader.draft.update(late_entries)


@GRAMMAR.printer("copy")
def print_copy(p: Printer, op: Operation) -> str:
    places = f" {_place_text(op, 'target')}, {_place_text(op, 'source')}"
    target = _access_text(p, op)  # which holds for the source too, unless that has its own
    accesses = f"{target}, {_access_text(p, op, 'source_') or target}"
    return places + accesses + _ending(p, op, op.type_of("target").pointee)


def check_pointee(pointer: PointerType, value: Type, by_lane: bool = False) -> None:
    if pointer.pointee is not (lane_type(value) if by_lane else value):
        raise Invalid("mismatch in result type and pointer type")


def _check_alignment(op: Signature, prefix: str = "") -> None:
    flags, alignment = [op.get(name) for name in _access_fields(prefix)]
    if flags is not None and "Aligned" in flags:
        if alignment is None:
            raise Invalid("missing alignment value")
    elif alignment is not None:
        how = "without aligned" if flags is None else "with non-aligned"
        raise Invalid(f"invalid alignment specification {how} memory access specification")


def check_scope(op: Signature, flags: Collection[str] | None) -> None:
    if op.get("memory_scope") is not None and len(SCOPED_ACCESSES.intersection(flags or ())) != 1:
        raise Invalid("has a memory_scope, which needs MakePointerAvailable or MakePointerVisible")


@LOAD.verifier
@STORE.verifier
def verify_access(op: Signature) -> None:
    check_pointee(op.type_of("ptr"), op.type_of("value"))
    _check_alignment(op)
    check_scope(op, op.get("memory_access"))


@COPY.verifier
def verify_copy(op: Signature) -> None:
    if op.type_of("target").pointee is not op.type_of("source").pointee:
        raise Invalid("both operands must be pointers to the same type")
    _check_alignment(op)
    _check_alignment(op, "source_")


# Gathers and scatters

_NUMBERS = vectors(NUMBER, fixed=True)
_MASKED: Fields = {
    "ptr_vector": vectors(POINTER, fixed=True),
    "alignment": INT32,
    "mask": vectors(BOOL, fixed=True),
}


def _masked_traits(data: str, noun: str) -> Sequence[Trait]:
    return (
        Holds(
            f"pointee type of ptr_vector must match {noun} element type",
            lambda op: (
                op.type_of("ptr_vector").element.pointee is op.type_of(data).element
                and op.type_of("ptr_vector").shape == op.type_of(data).shape
            ),
        ),
        Holds(
            f"mask must be a vector of i1 matching {noun} shape",
            lambda op: op.type_of("mask") is shaped_like(op.type_of(data), I1),
        ),
    )


instruction(
    "INTEL.MaskedGather",
    "Load each enabled lane through its own pointer.",
    {**_MASKED, "fill_empty": _NUMBERS},
    _NUMBERS,
    SameType("fill_empty", "result"),
    *_masked_traits("result", "result"),
    reads("ptr_vector"),
    format="operands attr-dict `:` type(operands) `->` type($result)",
)

instruction(
    "INTEL.MaskedScatter",
    "Store each enabled lane through its own pointer.",
    {**_MASKED, "input_vector": _NUMBERS},
    None,
    *_masked_traits("input_vector", "input"),
    writes("ptr_vector"),
    format="operands attr-dict `:` type(operands)",
)
