"""Constants, and the specialization constants that the host may change before a module runs."""

from __future__ import annotations

from barrierc.dialects.common.functions import Entries
from barrierc.dialects.spirv import spirv
from barrierc.dialects.spirv.constraints import ANY, COMPOSITE
from barrierc.dialects.spirv.instructions import (
    IN_FUNCTION,
    IN_MODULE,
    IN_SPEC_CONSTANT,
    instruction,
)
from barrierc.dialects.spirv.memory import SPEC_CONSTANTS
from barrierc.dialects.spirv.structure import SYMBOLS
from barrierc.dialects.spirv.types import (
    ArrayType,
    CooperativeMatrixType,
    StructType,
    is_composite,
    is_scalar,
    part_count,
    part_type,
)
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import ArrayAttr, FloatAttr, IntegerAttr
from barrierc.ir.builtin.elements import DenseElements, SparseElements
from barrierc.ir.builtin.shaped import TensorType, VectorType
from barrierc.ir.builtin.spelling import number_text, quote, symbol_text
from barrierc.ir.builtin.types import I1, FloatType, IntegerType
from barrierc.ir.constraints import ANY_TYPE
from barrierc.ir.declaration import ONE_BLOCK, PURE, TERMINATOR
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature, signature
from barrierc.ir.symbols import SYMBOL, SymbolTables
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import CONSTANT, HasParent, SingleBlock
from barrierc.ir.tree import Operation, Region
from barrierc.syntax import kinds
from barrierc.syntax.lalr.driver import Notation
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.lexer import STRING_KEY
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader
from barrierc.syntax.scopes import parsed_block


class WrappedOp(Notation):
    """One op in the generic form, as the draft's region, which then yields its results."""

    def starts(self, reader: Reader) -> bool:
        return reader.key == STRING_KEY

    def read(self, reader: Reader) -> Any:
        if not self.starts(reader):
            raise reader.missing("expected operation name in quotes")
        block = parsed_block()
        reader.draft.regions.append(Region([block]))
        reader.read_statement(block)
        wrapped = block.terminator()
        types = wrapped.signature.result_types
        block.append(
            Operation(signature(YIELD, types, [], {}, {}), wrapped.results, wrapped.location)
        )
        return types


GRAMMAR = Grammar("spirv_constants", notations={"WRAPPED_OP": WrappedOp()})

CONSTANT_OP = spirv.op(
    "Constant",
    "Give a scalar or composite constant.",
    attributes={"value": kinds.ANY},
    results={"constant": ANY},
    traits=[CONSTANT],
    effects=PURE,
    rule="constant",
)

REPLICATE = instruction(
    "EXT.ConstantCompositeReplicate",
    "Give a composite whose parts are all one constant.",
    {"value": kinds.ANY},
    {"replicated_constant": COMPOSITE},
    effects=PURE,
    format="` ` `[` $value `]` `:` type($replicated_constant) attr-dict",
)

instruction("Undef", "Give any value.", {}, ANY, effects=PURE, format="attr-dict `:` type($result)")

NULL = instruction(
    "ConstantNull",
    "Give the zero of any type.",
    {},
    ANY,
    effects=PURE,
    format="attr-dict `:` type($result)",
)

SPEC_CONSTANT = instruction(
    "SpecConstant",
    "Name a scalar that the host may replace.",
    {"sym_name": kinds.STRING, "default_value": kinds.TYPED},
    None,
    IN_MODULE,
    SYMBOL,
    rule="spec_constant",
)

SPEC_COMPOSITE, SPEC_REPLICATE = [
    instruction(
        name,
        f"Name a composite of {noun}.",
        {"type": kinds.TYPE, "sym_name": kinds.STRING, field: kind},
        None,
        IN_MODULE,
        SYMBOL,
        rule="spec_composite",
    )
    for name, field, kind, noun in (
        ("SpecConstantComposite", "constituents", SYMBOLS, "specialization constants"),
        ("EXT.SpecConstantCompositeReplicate", "constituent", kinds.FLAT_SYMBOL_REF, "one of them"),
    )
]

SPEC_DERIVED = instruction(
    "SpecConstantOp",
    "Name the scalar that an op makes of specialization constants, for a type to refer to.",
    {
        "sym_name": kinds.SYMBOL_NAME,
        "operation": kinds.STRING,
        "constituents": SYMBOLS,
        "indices": kinds.I32_ARRAY.optional(),
        "default_value": kinds.TYPED,
    },
    None,
    IN_MODULE,
    SYMBOL,
    format="$sym_name $operation $constituents `=` $default_value attr-dict",
)

REFERENCE = spirv.op(
    "mlir.referenceof",
    "Give the value of a specialization constant.",
    attributes={"spec_const": kinds.FLAT_SYMBOL_REF},
    results={"reference": ANY},
    effects=PURE,
    format="$spec_const attr-dict `:` type($reference)",
)

YIELD = spirv.op(
    "mlir.yield",
    "Give the result of the wrapped op.",
    operands={"operand": ANY_TYPE},
    traits=[TERMINATOR, HasParent("spirv.SpecConstantOperation")],
    effects=PURE,
    format="attr-dict $operand `:` type($operand)",
)

SPEC_OPERATION = spirv.op(
    "SpecConstantOperation",
    "Compute with constants when the module is specialized.",
    results={"result": ANY_TYPE},
    regions={"body": ONE_BLOCK},
    traits=[IN_FUNCTION, SingleBlock(YIELD.name)],
    effects=PURE,
    rule="spec_operation",
)

_CONSTANT_SOURCES = (CONSTANT_OP, REFERENCE, SPEC_OPERATION)


# Constants


@GRAMMAR.action
def constant(
    reader: Reader, value: Attribute, stated: Type | None, entries: Entries | None
) -> None:
    type = stated or value.value_type()
    if type is None or (stated is None and isinstance(type, TensorType)):
        raise reader.missing("expected ':'")
    reader.draft.set("value", value)
    reader.draft.types["constant"] = [type]
    reader.draft.update(entries)


@GRAMMAR.printer("constant")
def print_constant(p: Printer, op: Operation) -> str:
    value, type = op.get("value"), op.result.type
    stated = "" if value.value_type() is type else f" : {p.text(type)}"
    return f" {p.text(value)}{stated}{p.dictionary(op, ['value'])}"


@CONSTANT_OP.result_namer
def name_constant(op: Signature) -> list[str]:
    value, type = op.get("value"), op.result_types[0]
    if type is I1:
        return ["true" if value.value else "false"]
    if isinstance(type, IntegerType):
        return [f"cst{number_text(value.value)}_{type}"]
    if isinstance(type, VectorType):
        return [f"cst_vec_{type.shape[0]}x{type.element}"]
    return [f"cst_{type}" if isinstance(type, FloatType) else "cst"]


def _check_elements(value: DenseElements | SparseElements, type: Type) -> None:
    if isinstance(type, CooperativeMatrixType) and not getattr(value, "is_splat", False):
        raise Invalid(
            f"expected a splat dense attribute for cooperative matrix constant, but found {value}"
        )
    if value.type is type:
        return
    if not isinstance(type, ArrayType):
        raise Invalid(
            f"result or element type ('{type}') does not match value type ('{value.type}'), must "
            "be the same or spirv.array"
        )
    count = 1
    while isinstance(type, ArrayType):
        count, type = count * type.length, type.element
    if not isinstance(type, (IntegerType, FloatType)):
        raise Invalid("only support nested array result type")
    if type is not value.type.element:
        raise Invalid(
            f"result element type ('{type}') does not match value element type "
            f"('{value.type.element}')"
        )
    if count != value.type.element_count():
        raise Invalid(
            f"result number of elements ({count}) does not match value number of elements "
            f"({value.type.element_count()})"
        )


def _check_parts(value: ArrayAttr, type: Type) -> None:
    if not isinstance(type, (ArrayType, StructType)):
        raise Invalid("must have spirv.array or spirv.struct result type for array value")
    if isinstance(type, StructType):
        if type.name:
            raise Invalid("cannot have an identified struct as a constant type")
        if len(value.elements) != len(type.members):
            raise Invalid(
                f"number of constituents ({len(value.elements)}) does not match number of struct "
                f"members ({len(type.members)})"
            )
    for index, part in enumerate(value.elements):
        check_constant(part, part_type(type, index))


def check_constant(value: Attribute, type: Type) -> None:
    if isinstance(value, (IntegerAttr, FloatAttr)):
        if value.type is not type:
            raise Invalid(f"result type ('{type}') does not match value type ('{value.type}')")
    elif isinstance(value, (DenseElements, SparseElements)):
        _check_elements(value, type)
    elif isinstance(value, ArrayAttr):
        _check_parts(value, type)
    else:
        raise Invalid(f"cannot have attribute: {value}")


@CONSTANT_OP.verifier
def verify_constant(op: Signature) -> None:
    check_constant(op.get("value"), op.result_types[0])


def fits(value: Attribute, type: Type) -> bool:
    """Whether a replicated value is one of this type, as opposed to one of its parts."""
    if isinstance(value, ArrayAttr):
        return (
            isinstance(type, ArrayType)
            and len(value.elements) == type.length
            and all(fits(part, type.element) for part in value.elements)
        )
    return value.value_type() is type


@REPLICATE.verifier
def verify_replicate(op: Signature) -> None:
    value, type = op.get("value"), op.result_types[0]
    candidates: list[Type] = []
    while is_composite(type) and part_count(type) != 0 and type not in candidates[:-1]:
        type = part_type(type)
        candidates.append(type)
    if not any(fits(value, each) for each in candidates):
        expected = " or ".join([f"'{each}'" for each in candidates])
        raise Invalid(
            f"expected value attribute type {expected}, but got: '{value.value_type() or value}'",
            bare=True,
        )


# Specialization constants


@GRAMMAR.action
def spec_constant(
    reader: Reader, name: str, number: Attribute | None, value: Attribute, entries: Entries | None
) -> None:
    reader.draft.set("sym_name", name)
    reader.draft.set("default_value", value)
    reader.draft.update(None if number is None else {"spec_id": number})
    reader.draft.update(entries)


@GRAMMAR.printer("spec_constant")
def print_spec_constant(p: Printer, op: Operation) -> str:
    number = op.attribute("spec_id")
    stated = f" spec_id({number.value})" if isinstance(number, IntegerAttr) else ""
    spelled = [*SPEC_CONSTANT.attributes, "spec_id" if stated else ""]
    value = p.text(op.get("default_value"))
    return f" {symbol_text(op.get('sym_name'))}{stated} = {value}{p.dictionary(op, spelled)}"


@SPEC_CONSTANT.verifier
def verify_spec_constant(op: Signature) -> None:
    number, value = op.attribute("spec_id"), op.get("default_value")
    if isinstance(number, IntegerAttr) and number.value < 0:
        raise Invalid("SpecId cannot be negative")
    if isinstance(number, IntegerAttr) and number.value >> 32:
        raise Invalid("SpecId must fit 32 bits")
    if not isinstance(value, (IntegerAttr, FloatAttr)):
        raise Invalid("default value can only be a bool, integer, or float scalar")
    if not is_scalar(value.type):
        raise Invalid("default value bitwidth disallowed")


def constituents_of(op: Operation) -> tuple[str, ...]:
    return (op.get("constituent"),) if op.definition is SPEC_REPLICATE else op.get("constituents")


@GRAMMAR.action
def spec_composite(
    reader: Reader, name: str, parts: list[str], entries: Entries | None, type: Type
) -> None:
    draft = reader.draft
    if draft.definition is SPEC_COMPOSITE:
        draft.set("constituents", parts)
    elif len(parts) == 1:
        draft.set("constituent", parts[0])
    else:
        raise Invalid("expected ')'", "a replicated composite has one constituent", bare=True)
    draft.set("sym_name", name)
    draft.set("type", type)
    draft.update(entries)


@GRAMMAR.printer("spec_composite")
def print_spec_composite(p: Printer, op: Operation) -> str:
    parts = ", ".join(map(symbol_text, constituents_of(op)))
    attributes = p.dictionary(op, op.definition.attributes)
    return f" {symbol_text(op.get('sym_name'))} ({parts}){attributes} : {p.text(op.get('type'))}"


def is_scalar_constant(op: Operation) -> bool:
    """Whether it is a specialization constant with a `default_value`."""
    return op.definition in (SPEC_CONSTANT, SPEC_DERIVED)


@SPEC_DERIVED.symbol_verifier
def verify_derived(op: Operation, symbols: SymbolTables) -> None:
    wrapped = spirv.load_all().ops.get(op.get("operation"))
    if wrapped is None or not wrapped.has(IN_SPEC_CONSTANT):
        raise Invalid(f"cannot compute {quote(op.get('operation'))} on specialization constants")
    if not isinstance(op.get("default_value"), IntegerAttr):
        raise Invalid("default value can only be a bool or an integer")
    for name in op.get("constituents"):
        part = symbols.lookup(op, name)
        if part is None or spec_constant_type(part) is None:
            raise Invalid(f"names {quote(name)}, which is no specialization constant")


def spec_constant_type(op: Operation) -> Type | None:
    """None for an op that is no specialization constant."""
    if op.name not in SPEC_CONSTANTS:
        return None
    type: Type = op.get("default_value").type if is_scalar_constant(op) else op.get("type")
    return type


@SPEC_COMPOSITE.verifier
@SPEC_REPLICATE.verifier
def verify_composite_type(op: Signature) -> None:
    type = op.get("type")
    if not is_composite(type):
        raise Invalid(f"result type must be a composite type, but provided '{type}'", bare=True)
    if part_count(type) in (0, None) and not (
        op.definition is SPEC_REPLICATE and isinstance(type, CooperativeMatrixType)
    ):
        raise Invalid(f"unsupported composite type  '{type}'", bare=True)


@SPEC_COMPOSITE.symbol_verifier
def verify_constituents(op: Operation, symbols: SymbolTables) -> None:
    type, names = op.get("type"), op.get("constituents")
    if len(names) != part_count(type):
        raise Invalid(
            f"has incorrect number of operands: expected {part_count(type)}, but provided "
            f"{len(names)}",
            bare=True,
        )
    for index, name in enumerate(names):
        part = symbols.lookup(op, name)
        if part is None:
            raise Invalid(f"unknown constituent symbol {quote(name)}", bare=True)
        found = spec_constant_type(part)
        if found is None:
            raise Invalid(
                f"unsupported constituent {quote(name)}: must reference a spirv.SpecConstant or "
                "spirv.SpecConstantComposite",
                bare=True,
            )
        if found is not part_type(type, index):
            raise Invalid(
                f"has incorrect types of operands: expected '{part_type(type, index)}', but "
                f"provided '{found}'",
                bare=True,
            )


@SPEC_REPLICATE.symbol_verifier
def verify_constituent(op: Operation, symbols: SymbolTables) -> None:
    part, wanted = symbols.lookup(op, op.get("constituent")), part_type(op.get("type"))
    if part is None:
        raise Invalid("splat spec constant reference defining constituent not found", bare=True)
    found = spec_constant_type(part)
    if found is None:
        raise Invalid("constituent is not a spec constant", bare=True)
    if found is not wanted:
        raise Invalid(
            f"constituent has incorrect type: expected '{wanted}', but provided '{found}'",
            bare=True,
        )


@REFERENCE.symbol_verifier
def verify_reference(op: Operation, symbols: SymbolTables) -> None:
    named = symbols.lookup(op, op.get("spec_const"))
    type = None if named is None else spec_constant_type(named)
    if type is None:
        raise Invalid("expected spirv.SpecConstant or spirv.SpecConstantComposite symbol")
    if type is not op.result.type:
        raise Invalid("result type mismatch with the referenced specialization constant's type")


@GRAMMAR.action
def spec_operation(reader: Reader, types: list[Type], entries: Entries | None) -> None:
    reader.draft.types["result"] = types
    reader.draft.update(entries)


@GRAMMAR.printer("spec_operation")
def print_spec_operation(p: Printer, op: Operation) -> str:
    return f" wraps {p.generic_text(op.regions[0].ops()[0])}{p.dictionary(op)}"


@SPEC_OPERATION.region_verifier
def verify_spec_operation(op: Operation) -> None:
    wrapped, *rest = op.regions[0].ops()
    if len(rest) != 1:
        raise Invalid("expected exactly 2 nested ops")
    if not wrapped.definition.has(IN_SPEC_CONSTANT):
        raise Invalid("invalid enclosed op")
    for operand in wrapped.operands:
        if operand.op is None or operand.op.definition not in _CONSTANT_SOURCES:
            raise Invalid("invalid operand, must be defined by a constant operation")
    if rest[0].operands != wrapped.results or wrapped.result.type is not op.result.type:
        raise Invalid("must yield the result of the enclosed op")
