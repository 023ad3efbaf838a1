"""Checks an `llvm.call_intrinsic`, and completes its name with the types it is overloaded on.

LLVM's own table is not at hand. The ops that carry an `Intrinsic` trait tell about most intrinsics
and `SIGNATURES` about some more. Any other name is written as given, and LLVM completes it on
reading.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from barrierc.dialects.common.intrinsics import Intrinsic, ops_by_intrinsic
from barrierc.dialects.llvm.types import VOID
from barrierc.ir.builtin.attributes import float_from_bits, integer_attr
from barrierc.ir.builtin.spelling import DIGITS, quote
from barrierc.ir.builtin.types import F32, I32, I64, FloatType
from barrierc.ir.constraints import ONE
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import op_named
from barrierc.ir.invariants import check_constraints, check_counts
from barrierc.ir.signature import signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import SAME_OPERANDS_AND_RESULT_TYPE
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.signatures import (
    RELEASE_SIGNATURES,
    SIGNATURES,
    WITHOUT_IMMEDIATES,
    Row,
)
from barrierc.targets.llvmir.spelling import is_portable, type_text
from barrierc.targets.llvmir.write.builder import Builder, Call
from barrierc.targets.llvmir.write.intrinsics.calls import (
    annotate,
    describe_call,
    immediate_operand,
)
from barrierc.targets.llvmir.write.intrinsics.intrinsic_verifier import alloca_of, check_intrinsic
from barrierc.targets.llvmir.write.values import Number, Operand, boolean, member_count, member_type

_DIALECTS = {"nvvm": "nvvm", "amdgcn": "rocdl"}  # by the word after `llvm.`; otherwise llvm
# What may follow `llvm.`, besides the first words of the intrinsics that are known.
_FAMILIES = """
aarch64 arm bpf dx hexagon loongarch mips ppc r600 riscv s390 spv ve wasm xcore
adjust alloc allow asan call callbr clear_cache codeview cond convert coro dbg eh flt frame gcread
gcroot gcwrite hwasan icall init instrprof load localaddress localrecover loop looptrap objc
pcmarker pdep pext preserve protected pseudoprobe ptrauth public reloc returnaddress seh
stackguard stackprotector start structured swift test type vp write_volatile_register xray
"""


def call_by_name(op: Operation, b: Builder) -> Operand:
    name, arguments, result = op.get("intrin"), b.group("args"), b.result_type
    family = name.split(".")[1]
    dialect = _DIALECTS.get(family, "llvm")
    if family not in _DIALECTS and family not in _families():
        raise Invalid(f"could not find LLVM intrinsic: {quote(name)}", bare=True)
    name, parts = _without_types(dialect, name), Call()
    described = _described(dialect, name)
    if name in SIGNATURES:
        overloads = _match_row(b, name, Row(SIGNATURES[name]), parts)
    elif described and name in RELEASE_SIGNATURES and len(arguments) != len(described.fields):
        overloads = _match_row(b, name, Row(RELEASE_SIGNATURES[name]), parts)
    elif described:
        overloads = _match_op(b, name, described)
    else:
        overloads = []
    if name == "llvm.localescape":
        _check_escapes(op, b)
    type = _function_type(b) if not (overloads or parts.variadic_type) else ""
    if type and b.module.translated.setdefault(("intrinsic", name), type) != type:
        # It must be overloaded. Any distinct suffix will do, as LLVM corrects it.
        overloads = [result, *[each.type for each in arguments]]
    places = {at: at for at in range(len(arguments))}
    if dialect == "rocdl" and described and len(arguments) == len(described.fields):
        arguments, places = _as_released(b, described, arguments)
    describe_call(b, parts, places)
    call = b.intrinsic(name, arguments, result, overloads, parts)
    annotate(b)
    return call


def _as_released(
    b: Builder, described: Described, arguments: Sequence[Operand]
) -> tuple[list[Operand], dict[int, int]]:
    """The arguments that the op would pass, and where the attributes of each go; -1 is nowhere."""
    from barrierc.dialects.rocdl.intrinsics import AMDIntrinsic  # other vendors' files do without

    call = described.definition.find(AMDIntrinsic)
    assert call is not None
    given, fields = dict(zip(described.fields, arguments)), described.fields
    if call.released and is_portable():
        fields = [each.partition(":")[0] for each in call.released.fields(described.definition)]
    places = {at: fields.index(name) if name in fields else -1 for at, name in enumerate(given)}
    if call.widened and given[call.widened].type is not I64:
        given[call.widened] = b.cast("zext", given[call.widened], I64)
        places[described.fields.index(call.widened)] = -1
    return [given.get(name) or boolean(False) for name in fields], places


@cache
def _families() -> set[str]:
    known = {name.split(".")[1] for name in (*ops_by_intrinsic("llvm"), *SIGNATURES)}
    return known | set(_FAMILIES.split())


def _is_overloaded(dialect: str, name: str) -> bool:
    if name in SIGNATURES and Row(SIGNATURES[name]).is_overloaded:
        return True
    described = _described(dialect, name)
    return described is not None and bool(described.places)


def _is_type_name(word: str) -> bool:
    """Such as `i32`, `p3` and `nxv4bf16`."""
    if word.startswith(("v", "nxv")):
        lanes = word.partition("v")[2]
        word = lanes.lstrip(DIGITS) if lanes[:1].isdigit() else ""
    return word[-1:].isdigit() and word.rstrip(DIGITS) in ("i", "f", "p", "bf")


def _without_types(dialect: str, name: str) -> str:
    """Types that the input appends to a known name may be wrong, so they are derived anew."""
    stem = name
    while not _is_overloaded(dialect, stem):
        stem, _, word = stem.rpartition(".")
        if not _is_type_name(word):
            return name
    return stem


def _function_type(b: Builder) -> str:
    inputs = ", ".join([type_text(each.type) for each in b.group("args")])
    return f"{type_text(b.result_type)} ({inputs})"


def _mismatch(call: str, name: str, intrinsic: str) -> Invalid:
    return Invalid(f"intrinsic call {call} but {quote(name)} {intrinsic}", bare=True)


def _no_overload(b: Builder, name: str, help: str, detail: str = "") -> Invalid:
    message = (
        f"call intrinsic signature {_function_type(b)} to overloaded intrinsic {quote(name)} does "
        f"not match any of the overloads{detail}"
    )
    return Invalid(message, help, bare=True)


def _check_escapes(op: Operation, b: Builder) -> None:
    b.uncached()
    function = op.ancestor("llvm.func")
    entry = function and function.regions[0].entry
    is_only = b.module.translated.setdefault(("escapes", function), op) is op
    slots = [alloca_of(each) for each in op.group("args")]
    are_static = all(
        slot is not None
        and slot.block is entry
        and slot.operands[0].defined_by("llvm.mlir.constant")
        for slot in slots
    )
    if not (is_only and are_static and op.block is entry):
        raise Invalid(
            "must be the one 'llvm.localescape' of its function, in the entry block",
            "its operands must be 'llvm.alloca's of that block, each of a constant size",
        )


# Intrinsics that have a row in `SIGNATURES`


def _match_row(b: Builder, name: str, row: Row, parts: Call) -> list[Type]:
    """Check the call, and give the types for its name."""
    arguments = b.group("args")
    overloads: list[Type] | None = []
    if row.is_overloaded:
        overloads = row.overloads(b.result_type, [each.type for each in arguments])
    else:
        _check_fixed(b, name, row)
    if overloads is None:
        raise _no_overload(b, name, f"it takes {len(row.parameters)} operand(s)")
    for at in row.immediates:
        immediate_operand(b, arguments[at], f"operand #{at}")
    if row.variadic:
        parts.variadic_type = f"{row.result} ({', '.join([*row.parameters, '...'])})"
    return overloads


def _check_fixed(b: Builder, name: str, row: Row) -> None:
    result, inputs = type_text(b.result_type), [type_text(each.type) for each in b.group("args")]
    count = len(row.parameters)
    if result != row.result:
        raise _mismatch(f"returns {result}", name, f"actually returns {row.result}")
    if len(inputs) < count and row.variadic:
        message = f"intrinsic call has {len(inputs)} operands but variadic {quote(name)} expects"
        raise Invalid(f"{message} at least {count}", bare=True)
    if len(inputs) != count and not row.variadic:
        raise _mismatch(f"has {len(inputs)} operands", name, f"expects {count}")
    for at, (given, wanted) in enumerate(zip(inputs, row.parameters, strict=False)):
        if given != wanted:
            raise _mismatch(f"operand #{at} has type {given}", name, f"expects {wanted}")


# Intrinsics that an op stands for


class Described:
    """The op `definition` passes its `fields` to the intrinsic, in order.

    `places` are the overloads: `r` is the result, `r.0` a member of it, and a number an argument.
    """

    def __init__(self, definition: OpDef, fields: list[str], places: list[str]) -> None:
        self.definition = definition
        self.fields = fields
        self.places = places


@cache
def _described(dialect: str, name: str) -> Described | None:
    if name not in ops_by_intrinsic(dialect):
        return None
    definition = op_named(ops_by_intrinsic(dialect)[name])
    intrinsic = definition.find(Intrinsic)
    assert intrinsic is not None
    return _describe(definition, intrinsic)


def _describe(definition: OpDef, intrinsic: Intrinsic) -> Described | None:
    """None where the op's operands are not simply the intrinsic's arguments."""
    fields = intrinsic.fields(definition)
    names = [field.partition(":")[0] for field in fields]
    if any(definition.operands[name].arity != ONE for name in names if name in definition.operands):
        return None
    places = []
    for overload in intrinsic.overloads.split():
        name, dot, member = overload.partition(":")[0].partition(".")
        if name not in definition.results and name not in names:
            return None
        places.append(f"{'r' if name in definition.results else names.index(name)}{dot}{member}")
    return Described(definition, names, places)


def _match_op(b: Builder, name: str, described: Described) -> list[Type]:
    """Check the call, and give the types for its name."""
    definition, result = described.definition, b.result_type
    inputs, count = [each.type for each in b.group("args")], len(described.fields)
    if len(inputs) != count and not described.places:
        raise _mismatch(f"has {len(inputs)} operands", name, f"expects {count}")
    try:
        if len(inputs) != count:
            raise Invalid(f"takes {count} operand(s)")
        _check_like_op(b, name, described)
        return [_type_at(place, result, inputs) for place in described.places]
    except Invalid as fault:
        help = f"like '{definition.name}': {fault.message}"
        raise _no_overload(b, name, help, _result_fault(definition, result)) from None


def _check_like_op(b: Builder, name: str, described: Described) -> None:
    definition, result = described.definition, b.result_type
    passed = dict(zip(described.fields, b.group("args"), strict=True))
    immediates = {
        field: _attribute(immediate_operand(b, value, field))
        for field, value in passed.items()
        if field in definition.attributes and name not in WITHOUT_IMMEDIATES
    }
    types = {field: passed[field].type for field in definition.operands if field in passed}
    if definition.dialect != "llvm":  # its ops may state more, or other types, than they pass on
        for field, type in types.items():
            # An overloaded intrinsic takes more types than its op does.
            if not described.places and not definition.operands[field].accepts(type):
                raise Invalid(f"'{field}' must be {definition.operands[field].summary}")
        return
    op = signature(definition, list(types.values()), b.op.signature.result_types, immediates, {})
    check_counts(op)
    check_constraints(op)
    for trait in definition.traits:
        trait.verify(op)
    check_intrinsic(op, b)
    wanted, b.result_type = b.result_type, result
    if wanted is not result:
        raise Invalid(f"gives '{wanted}'")


def _attribute(number: Operand) -> Attribute:
    assert isinstance(number, Number)
    if isinstance(number.type, FloatType):
        return float_from_bits(number.bits, number.type)
    return integer_attr(number.bits, number.type)


def _type_at(place: str, result: Type, inputs: Sequence[Type]) -> Type:
    which, _, member = place.partition(".")
    type = result if which == "r" else inputs[int(which)]
    if type is VOID or (member and int(member) >= member_count(type)):
        raise Invalid("has another kind of result")
    return member_type(type, int(member)) if member else type


def _result_fault(definition: OpDef, result: Type) -> str:
    """LLVM's words for a result of the wrong kind, where it has the type of the operands."""
    if not definition.has(SAME_OPERANDS_AND_RESULT_TYPE):
        return ""
    operand = next(iter(definition.operands.values()))
    kinds = [kind for kind, sample in (("fp", F32), ("integer", I32)) if operand.accepts(sample)]
    if len(kinds) != 1 or operand.accepts(result):
        return ""
    return (
        f": intrinsic return type (overload type 0) expected any {kinds[0]} or {kinds[0]} "
        f"vector, but got {type_text(result)}"
    )
