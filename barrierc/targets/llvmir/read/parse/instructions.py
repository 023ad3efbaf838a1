"""Parses instructions and constant expressions into the ops that they become."""

from __future__ import annotations

from barrierc.dialects.llvm.aggregates import element_at
from barrierc.dialects.llvm.attributes import FASTMATH_FLAGS, ORDERINGS
from barrierc.dialects.llvm.memory import ATOMIC_OPERATIONS, DYNAMIC_INDEX
from barrierc.dialects.llvm.types import (
    VOID,
    LLVMFunctionType,
    StructType,
    bools_like,
    pointer,
    scalar_of,
    struct,
)
from barrierc.hints import Any, Final
from barrierc.ir.builtin.elements import written_out
from barrierc.ir.builtin.shaped import VectorType, vector
from barrierc.ir.builtin.types import I1, I32
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.ir.terms import Type
from barrierc.targets.llvmir.read.parse.entities import (
    ADDRESS,
    AGGREGATE,
    CALL,
    EXPRESSION,
    NUMBER,
    PHI,
    POISON,
    SPLAT,
    UNDEF,
    ZERO,
    Argument,
    CallSite,
    Constant,
    InlineAssembly,
    Instruction,
    MetadataOperand,
    Operand,
    Property,
)
from barrierc.targets.llvmir.read.parse.grammar import GRAMMAR, terminal, words
from barrierc.targets.llvmir.read.parse.lexer import IRReader
from barrierc.targets.llvmir.read.parse.types import layout_space, without_ellipsis
from barrierc.targets.llvmir.read.parse.values import (
    COMPOUND_STARTS,
    Untyped,
    as_constant,
    constant,
    is_zero,
    mismatch,
    number,
    with_type,
    zero,
)

_BINARY: Final = "add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv frem"
_CASTS: Final = (
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr bitcast "
    "addrspacecast"
)
_PREDICATES: Final = (
    "eq ne slt sle sgt sge ult ule ugt uge false oeq ogt oge olt ole one ord ueq une uno true"
)
_LANE_OPERANDS: Final = {"extractelement": 2, "insertelement": 3, "shufflevector": 3}
_EXCEPTIONS: Final = "invoke landingpad resume catchswitch catchpad catchret cleanuppad cleanupret"
_FASTMATH: Final = [word for word in FASTMATH_FLAGS.cases if word != "none"]

# The attributes that may hold each flag. The first that an op declares is set.
_FLAG_FIELDS: Final = {
    **dict.fromkeys(_FASTMATH, "fastmathFlags"),
    "nuw": "overflowFlags noWrapFlags",
    "nsw": "overflowFlags",
    "nusw": "noWrapFlags",
    "inbounds": "noWrapFlags",
    "exact": "isExact",
    "disjoint": "isDisjoint",
    "nneg": "nonNeg",
    "volatile": "volatile_",
    "weak": "weak",
    "inalloca": "inalloca",
    "atomic": "ordering",
    "samesign": "predicate",
    "swifterror": "inalloca",
}
_WITHOUT_ATTRIBUTE: Final = ("atomic", "samesign", "swifterror")
_FLOAT_CASTS: Final = (
    "uitofp",
    "sitofp",
)  # trunk lets these have fast-math flags; their ops do not

Atomicity = tuple[str | None, list[str]]  # a scope, and orderings


def _refuse(reader: IRReader) -> None:
    help = "LLVM's exception ops are out of barrierc's scope; compile with -fno-exceptions"
    raise Invalid(f"unhandled instruction: {reader.key}", "" if reader.key == "callbr" else help)


COMPOUND_STARTS.update(
    words("BINARY", "instruction opcode", _BINARY.split()),
    words("CAST", "instruction opcode", _CASTS.split()),
    words("LANE_OPERATION", "instruction opcode", _LANE_OPERANDS),
    ["getelementptr"],
)
words("UNARY", "instruction opcode", ["fneg", "freeze"])
words("COMPARISON", "instruction opcode", ["icmp", "fcmp"])
words("PREDICATE", "comparison predicate (e.g. 'eq')", _PREDICATES.split())
words("FLAG", "a flag", _FLAG_FIELDS)
words("TAIL", "instruction opcode", ["tail", "musttail", "notail"])
words("ORDERING", "ordering on atomic instruction", list(ORDERINGS.cases)[1:])
words("UPDATE", "binary operation in atomicrmw", [w.lstrip("_") for w in ATOMIC_OPERATIONS.cases])
words("ASSEMBLY_FLAG", "string constant", ["sideeffect", "alignstack", "inteldialect", "unwind"])
terminal("REFUSED", "instruction opcode", {"callbr", *_EXCEPTIONS.split()}.__contains__, _refuse)


def _instruction(
    opcode: str, flags: list[str], operands: list[Operand], type: Type, **values: Any
) -> Instruction:
    name = "llvm." + opcode
    for flag in flags:
        declared = op_named(name).attributes
        fields = [field for field in _FLAG_FIELDS[flag].split() if field in declared]
        if not fields and not (opcode in _FLOAT_CASTS and flag in _FASTMATH):
            raise Invalid(f"'{opcode}' cannot be '{flag}'")
        if fields and flag not in _WITHOUT_ATTRIBUTE:
            is_set = fields[0].endswith("Flags")
            values[fields[0]] = [*values.get(fields[0], ()), flag] if is_set else True
    return Instruction(name, operands, type, values)


def _terminator(opcode: str, operands: list[Operand], targets: list[int]) -> Instruction:
    made = Instruction("llvm." + opcode, operands, VOID, {})
    made.is_terminator = True
    made.targets = targets
    return made


# Arithmetic


@GRAMMAR.action
def binary(
    reader: IRReader, opcode: str, flags: list[str], left: Operand, right: Untyped
) -> Instruction:
    return _instruction(opcode, flags, [left, with_type(reader, left.type, right)], left.type)


@GRAMMAR.action
def unary(reader: IRReader, opcode: str, flags: list[str], operand: Operand) -> Instruction:
    return _instruction(opcode, flags, [operand], operand.type)


@GRAMMAR.action
def cast(
    reader: IRReader, opcode: str, flags: list[str], operand: Operand, type: Type
) -> Instruction:
    return _instruction(opcode, flags, [operand], type)


@GRAMMAR.action
def comparison(
    reader: IRReader, opcode: str, flags: list[str], predicate: str, left: Operand, right: Untyped
) -> Instruction:
    operands = [left, with_type(reader, left.type, right)]
    case = "_" + predicate if predicate in ("true", "false") else predicate
    try:
        attribute = op_named("llvm." + opcode).attributes["predicate"].attribute(case)
    except ValueError:
        raise Invalid(f"'{predicate}' is not a predicate of {opcode}") from None
    return _instruction(opcode, flags, operands, bools_like(left.type), predicate=attribute)


@GRAMMAR.action
def select(reader: IRReader, flags: list[str], *operands: Operand) -> Instruction:
    return _instruction("select", flags, list(operands), operands[1].type)


# Vectors and aggregates


@GRAMMAR.action
def lane_operation(reader: IRReader, opcode: str, *listed: Operand) -> Instruction:
    operands, source = list(listed), listed[0].type
    if len(operands) != _LANE_OPERANDS[opcode] or not isinstance(source, VectorType):
        raise Invalid(f"invalid {opcode} operands")
    if opcode != "shufflevector":
        type = source if opcode == "insertelement" else source.element
        return _instruction(opcode, [], operands, type)
    mask = _shuffle_mask(operands.pop())
    result = vector(len(mask), source.element, source.scalable)
    return _instruction(opcode, [], operands, result, mask=mask)


def _shuffle_mask(mask: Operand) -> list[int]:
    type = mask.type
    if isinstance(mask, Constant) and isinstance(type, VectorType) and type.element is I32:
        lanes = list(mask.elements) or [mask]
        if all(each.kind in (NUMBER, ZERO, UNDEF, POISON) for each in lanes):
            picks = [-1 if each.kind in (UNDEF, POISON) else each.value or 0 for each in lanes]
            return picks if mask.kind == AGGREGATE else picks * written_out(type.shape[0])
    raise Invalid("invalid shufflevector operands")


@GRAMMAR.action
def extract_value(reader: IRReader, container: Operand, *position: int) -> Instruction:
    type = element_at(container.type, position)
    return _instruction("extractvalue", [], [container], type, position=position)


@GRAMMAR.action
def insert_value(
    reader: IRReader, container: Operand, value: Operand, *position: int
) -> Instruction:
    return _instruction("insertvalue", [], [container, value], container.type, position=position)


# Memory


@GRAMMAR.action
def element_address(
    reader: IRReader, flags: list[str], element: Type, *operands: Operand
) -> Instruction:
    """Only an index into a struct becomes an attribute."""
    type, indices, picks = operands[0].type, [], [0]
    inner: Any = None  # what the next index selects from
    for position in range(1, len(operands)):
        index = operands[position]
        if isinstance(index.type, VectorType):
            type = index.type.with_element(scalar_of(type))
        if isinstance(inner, StructType):
            member = _member_index(index, inner)
            indices.append(member)
            inner = inner.elements[member]
        else:
            indices.append(DYNAMIC_INDEX)
            picks.append(position)
            inner = element if position == 1 else getattr(inner, "element", None)
    made = _instruction("getelementptr", flags, list(operands), type, elem_type=element)
    made.values["rawConstantIndices"] = tuple(indices)
    made.picks = picks if len(picks) < len(operands) else None
    return made


def _member_index(index: Operand, type: Any) -> int:
    if isinstance(index, Constant) and index.kind in (NUMBER, SPLAT, ZERO):
        member: int = (index.elements[0] if index.elements else index).value or 0
        if 0 <= member < len(type.elements):
            return member
    raise Invalid("invalid getelementptr indices")


def checked_alignment(stated: Property | None) -> int | None:
    if stated is None:
        return None
    alignment: int = stated.arguments[0]
    if alignment <= 0 or alignment & (alignment - 1):
        raise Invalid("alignment is not a power of two")
    if alignment > 1 << 32:
        raise Invalid("huge alignments are not supported yet")
    return alignment


@GRAMMAR.action
def alloca(reader: IRReader, flags: list[str], element: Type, *options: Any) -> Instruction:
    size: Operand = number(reader, I32, 1)
    alignment, space = None, 0
    for option in options:
        if isinstance(option, Operand):
            size = option
        elif isinstance(option, Property):
            alignment = checked_alignment(option)
        else:
            space = option
    type = pointer(space)
    return _instruction("alloca", flags, [size], type, elem_type=element, alignment=alignment)


@GRAMMAR.action
def atomicity(reader: IRReader, scope: str | None, *orderings: str) -> Atomicity:
    return scope or None, list(orderings)


def _ordered(made: Instruction, stated: Atomicity, fields: str) -> Instruction:
    """`fields` are the attributes for its orderings."""
    scope, orderings = stated
    names = fields.split()
    if len(orderings) != len(names):
        raise Invalid("expected ordering on atomic instruction" if names else "expected 'atomic'")
    made.values.update(zip(names, orderings))
    made.values["syncscope"] = scope
    return made


def _access(
    made: Instruction, stated: Atomicity, fields: str, alignment: Property | None
) -> Instruction:
    made.values["alignment"] = checked_alignment(alignment)
    return _ordered(made, stated, fields)


@GRAMMAR.action
def load(
    reader: IRReader,
    flags: list[str],
    type: Type,
    address: Operand,
    stated: Atomicity,
    alignment: Property | None,
) -> Instruction:
    made = _instruction("load", flags, [address], type)
    return _access(made, stated, "ordering" if "atomic" in flags else "", alignment)


@GRAMMAR.action
def store(
    reader: IRReader,
    flags: list[str],
    value: Operand,
    address: Operand,
    stated: Atomicity,
    alignment: Property | None,
) -> Instruction:
    made = _instruction("store", flags, [value, address], VOID)
    return _access(made, stated, "ordering" if "atomic" in flags else "", alignment)


@GRAMMAR.action
def atomic_update(
    reader: IRReader,
    flags: list[str],
    update: str,
    address: Operand,
    value: Operand,
    stated: Atomicity,
    alignment: Property | None,
) -> Instruction:
    case = update if update in ATOMIC_OPERATIONS.cases else "_" + update
    made = _instruction("atomicrmw", flags, [address, value], value.type, bin_op=case)
    return _access(made, stated, "ordering", alignment)


@GRAMMAR.action
def compare_exchange(
    reader: IRReader,
    flags: list[str],
    address: Operand,
    expected: Operand,
    value: Operand,
    stated: Atomicity,
    alignment: Property | None,
) -> Instruction:
    made = _instruction("cmpxchg", flags, [address, expected, value], struct([value.type, I1]))
    return _access(made, stated, "success_ordering failure_ordering", alignment)


@GRAMMAR.action
def fence(reader: IRReader, stated: Atomicity) -> Instruction:
    return _ordered(_instruction("fence", [], [], VOID), stated, "ordering")


@GRAMMAR.action
def variadic_argument(reader: IRReader, arguments: Operand, type: Type) -> Instruction:
    return _instruction("va_arg", [], [arguments], type)


# Calls


@GRAMMAR.action
def inline_assembly(reader: IRReader, *parts: str) -> InlineAssembly:
    return InlineAssembly(list(parts[:-2]), parts[-2], parts[-1])


@GRAMMAR.action
def argument(reader: IRReader, type: Type, attributes: list[Property], value: Untyped) -> Argument:
    return Argument(with_type(reader, type, value), attributes)


@GRAMMAR.action
def metadata_argument(reader: IRReader, metadata: Any) -> Argument:
    return Argument(MetadataOperand(metadata), [])


@GRAMMAR.action
def bundle(reader: IRReader, tag: str, *listed: Argument | None) -> tuple[str, list[Operand]]:
    return tag, [each.operand for each in listed if each is not None]


@GRAMMAR.action
def call(
    reader: IRReader,
    tail: str | None,
    flags: list[str],
    qualifiers: list[Property],
    result_attributes: list[Property],
    stated: Type,
    callee: Untyped | InlineAssembly,
    arguments: list[Any],
    attributes: list[Property],
    bundles: list[Any],
) -> Instruction:
    named = {each.name: each.arguments[0] for each in qualifiers if each.arguments}
    if isinstance(callee, InlineAssembly):
        target: Operand | InlineAssembly = callee
    else:
        space = named["addrspace"] if "addrspace" in named else layout_space(reader, "P")
        target = with_type(reader, pointer(space), callee)
    type = stated.result if isinstance(stated, LLVMFunctionType) else stated
    site = CallSite(target, stated, without_ellipsis(arguments)[0])
    site.tail = tail or "none"
    site.convention = named.get("cc", "ccc")
    site.fastmath = _instruction("call", flags, [], type).values.get("fastmathFlags", [])
    site.result_attributes = result_attributes
    site.attributes = attributes
    site.bundles = [each for each in bundles if each is not None]
    if callee_name(site).startswith("llvm.dbg."):
        return record(callee_name(site)[9:], [each.operand for each in site.arguments])
    made = Instruction(CALL, [], type, {})
    made.site = site
    return made


def callee_name(site: CallSite) -> str:
    """Empty unless a symbol is called."""
    callee = site.callee
    return str(callee.value) if isinstance(callee, Constant) and callee.kind == ADDRESS else ""


def record(kind: str, operands: list[Operand]) -> Instruction:
    made = Instruction(kind, operands, VOID, {})
    made.is_record = True
    return made


# Control flow


@GRAMMAR.action
def phi(reader: IRReader, flags: list[str], type: Type, *incoming: Any) -> Instruction:
    pairs = [each for each in incoming if each is not None]
    made = Instruction(PHI, [with_type(reader, type, pair[0]) for pair in pairs], type, {})
    made.targets = [pair[1] for pair in pairs]
    return made


@GRAMMAR.action
def return_(reader: IRReader, *operands: Operand) -> Instruction:
    return _terminator("return", list(operands), [])


@GRAMMAR.action
def branch(reader: IRReader, target: int) -> Instruction:
    return _terminator("br", [], [target])


@GRAMMAR.action
def conditional_branch(reader: IRReader, condition: Operand, *targets: int) -> Instruction:
    return _terminator("cond_br", [condition], list(targets))


@GRAMMAR.action
def switch(reader: IRReader, value: Operand, default: int, *cases: Any) -> Instruction:
    labels: list[Operand] = list(cases[::2])
    for label in labels:
        if label.type is not value.type:
            raise mismatch("case value", label.type, value.type)
        if not isinstance(label, Constant) or label.kind != NUMBER:
            raise Invalid("case value is not a constant integer")
    if len(set(labels)) < len(labels):
        raise Invalid("duplicate case value in switch")
    made = _terminator("switch", [value], [default, *cases[1::2]])
    if labels:
        from barrierc.dialects.common.branches import case_attribute

        type: Any = value.type
        made.values["case_values"] = case_attribute([each.value for each in cases[::2]], type)
    return made


@GRAMMAR.action
def indirect_branch(reader: IRReader, address: Operand, *targets: int | None) -> Instruction:
    return _terminator("indirectbr", [address], [each for each in targets if each is not None])


@GRAMMAR.action
def unreachable(reader: IRReader) -> Instruction:
    return _terminator("unreachable", [], [])


# Constant expressions. Like LLVM's parser, these fold what does not depend on an address.


def _expression(reader: IRReader, made: Instruction) -> Constant:
    elements = tuple([as_constant(each) for each in made.operands])
    key = (made.name, made.type, elements, tuple([str(each) for each in made.values.items()]))
    found = reader.constants.get(key)
    if found is None:
        found = reader.constants[key] = Constant(made.type, EXPRESSION, made, elements)
    return found


@GRAMMAR.action
def cast_expression(
    reader: IRReader, opcode: str, flags: list[str], operand: Operand, type: Type
) -> Constant:
    value = as_constant(operand)
    if opcode == "bitcast" and value.type is type:
        return value
    if value.kind in (UNDEF, POISON):
        return constant(reader, type, value.kind)
    if is_zero(value) and opcode != "addrspacecast":
        return zero(reader, type)
    return _expression(reader, _instruction(opcode, flags, [value], type))


@GRAMMAR.action
def binary_expression(
    reader: IRReader, opcode: str, flags: list[str], left: Operand, right: Operand
) -> Constant:
    return _expression(reader, _instruction(opcode, flags, [left, right], left.type))


@GRAMMAR.action
def address_expression(
    reader: IRReader, flags: list[str], in_range: object, element: Type, *operands: Operand
) -> Constant:
    made = _expression(reader, element_address(reader, flags, element, *operands))
    base = made.elements[0]
    is_base = made.type is base.type and all(is_zero(each) for each in made.elements[1:])
    return base if is_base and in_range is None else made


@GRAMMAR.action
def lane_expression(reader: IRReader, opcode: str, *operands: Operand) -> Constant:
    return _expression(reader, lane_operation(reader, opcode, *operands))
