"""Stack slots, addresses, loads, stores and atomics."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from barrierc.dialects.common.functions import Entries
from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.arithmetic import check_dereferenceable
from barrierc.dialects.llvm.attributes import (
    ACCESS_ATTRIBUTES,
    DEREFERENCEABLE,
    ORDERING,
    flags_property,
)
from barrierc.dialects.llvm.types import (
    ANY_POINTER,
    ANY_STRUCT,
    INTEGERS,
    LLVM_FLOAT,
    LOADABLE,
    POINTERS,
    ArrayType,
    DoubleDoubleType,
    PointerType,
    StructType,
    TargetExtensionType,
    is_float,
    is_vector,
    scalar_of,
    struct,
)
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.builtin.types import I1, I64, FunctionType, IntegerType, bit_width
from barrierc.ir.constraints import SIGNLESS_INTEGER, Constraint, any_of, variadic
from barrierc.ir.declaration import ALLOCATES, PURE, READS, UNSPECULATABLE, WRITES
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import FENCES, reads, updates, writes
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.ir.traits import Check, DerivedType
from barrierc.ir.tree import Operation, Value
from barrierc.semantics.operations import Combines
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum, Flags
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader, Use

GRAMMAR = Grammar("llvm_memory")

DYNAMIC_INDEX = -(1 << 31)  # among `rawConstantIndices`, stands for the next dynamic index

ALLOCA = llvm.op(
    "alloca",
    "Allocate room on the stack.",
    operands={"arraySize": SIGNLESS_INTEGER},
    attributes={"alignment": kinds.I64.optional(), "elem_type": kinds.TYPE, "inalloca": kinds.UNIT},
    results={"res": ANY_POINTER},
    effects=ALLOCATES,
    rule="alloca",
)


@GRAMMAR.action
def alloca(
    reader: Reader, inalloca: object, size: Use, element: Type, entries: Entries | None, type: Type
) -> None:
    alignment = (entries or {}).get("alignment")
    if alignment is not None and not isinstance(alignment, IntegerAttr):
        raise Invalid("expected integer alignment")
    if not (isinstance(type, FunctionType) and len(type.inputs) == len(type.results) == 1):
        raise Invalid("expected trailing function type with one argument and one result")
    draft = reader.draft
    draft.update(entries)
    if alignment is not None and alignment.value == 0:
        del draft.attributes["alignment"]
    draft.set("inalloca", inalloca is not None)
    draft.set("elem_type", element)
    draft.bind("arraySize", [size], type.inputs)
    draft.types["res"] = list(type.results)


@GRAMMAR.printer("alloca")
def print_alloca(p: Printer, op: Operation) -> str:
    elided = ["elem_type", "inalloca"] + ([] if op.get("alignment") else ["alignment"])
    return (
        f"{' inalloca' * op.get('inalloca')} {op.operands[0].name} x {p.text(op.get('elem_type'))}"
        f"{p.dictionary(op, elided)} : "
        + p.function_type(op.signature.operand_types, op.signature.result_types)
    )


@ALLOCA.verifier
def verify_alloca(op: Signature) -> None:
    element = op.get("elem_type")
    if isinstance(element, TargetExtensionType) and not element.may_be_in_memory():
        raise Invalid("this target extension type cannot be used in alloca")


GEP_FLAGS = Flags(
    "::mlir::LLVM::GEPNoWrapFlags",
    {"none": 0, "inbounds_flag": 1, "nusw": 2, "nuw": 4, "inbounds": 3},
)
_NO_WRAP, _VALID_NO_WRAP = flags_property("noWrapFlags", GEP_FLAGS)

GEP = llvm.op(
    "getelementptr",
    "Compute the address of an element.",
    operands={"base": POINTERS, "dynamicIndices": variadic(INTEGERS)},
    attributes={
        "rawConstantIndices": kinds.DENSE_I32,
        "elem_type": kinds.TYPE,
        "noWrapFlags": _NO_WRAP,
    },
    results={"res": POINTERS},
    traits=[_VALID_NO_WRAP],
    effects=PURE,
    format="""($noWrapFlags^)? $base `[` custom<gep_indices>($dynamicIndices, $rawConstantIndices)
        `]` attr-dict `:` functional-type(operands, results) `,` $elem_type""",
)


def _merged(values: Sequence[Value], constants: Sequence[int]) -> list[Value | int]:
    remaining = iter(values)
    return [next(remaining) if each == DYNAMIC_INDEX else each for each in constants]


def gep_indices_of(op: Operation) -> list[Value | int]:
    return _merged(op.operands[1:], op.get("rawConstantIndices"))


@GRAMMAR.action
def gep_indices(reader: Reader, *indices: Use | int) -> tuple[list[Use], list[int]]:
    uses = [each for each in indices if isinstance(each, Use)]
    return uses, [DYNAMIC_INDEX if isinstance(each, Use) else each for each in indices]


@GRAMMAR.printer("gep_indices")
def print_gep_indices(
    p: Printer, op: Operation, values: list[Value], constants: Sequence[int]
) -> str:
    indices = _merged(values, constants)
    return ", ".join([each.name if isinstance(each, Value) else str(each) for each in indices])


@GEP.verifier
def verify_gep(op: Signature) -> None:
    indices, type = op.get("rawConstantIndices"), op.get("elem_type")
    if indices.count(DYNAMIC_INDEX) != op.count("dynamicIndices"):
        raise Invalid("expected as many dynamic indices as specified in 'rawConstantIndices'")
    if op.get("noWrapFlags") == {"inbounds_flag"}:
        raise Invalid("'inbounds_flag' cannot be used directly.")
    for position, index in enumerate(indices[1:], 1):
        if isinstance(type, VectorType | ArrayType):
            type = type.element
        elif not isinstance(type, StructType):
            raise Invalid(f"type '{type}' cannot be indexed (index #{position})")
        elif index == DYNAMIC_INDEX:
            raise Invalid(f"expected index {position} indexing a struct to be constant")
        elif not 0 <= index < len(type.elements):
            raise Invalid(f"index {position} indexing a struct is out of bounds")
        else:
            type = type.elements[index]


_SYNC_SCOPE = {"syncscope": kinds.STRING.optional()}
_ACCESS = {
    "alignment": kinds.I64.optional(),
    "volatile_": kinds.UNIT,
    **_SYNC_SCOPE,
    **ACCESS_ATTRIBUTES,
}
_PLAIN_ACCESS = {
    "nontemporal": kinds.UNIT,
    "invariantGroup": kinds.UNIT,
    "ordering": ORDERING.default("not_atomic"),
    **_ACCESS,
}
_VOLATILE = "(`volatile` $volatile_^)?"
_SCOPE = "(`syncscope` `(` $syncscope^ `)`)?"
_ATOMIC = f"(`atomic` {_SCOPE} $ordering^)?"
_GROUP = "(`invariant_group` $invariantGroup^)?"

LOAD = llvm.op(
    "load",
    "Read from memory.",
    operands={"addr": ANY_POINTER},
    attributes={**_PLAIN_ACCESS, "invariant": kinds.UNIT, "dereferenceable": DEREFERENCEABLE},
    results={"res": LOADABLE},
    traits=[Check(check_dereferenceable), reads("addr")],
    format=f"""{_VOLATILE} $addr {_ATOMIC} (`invariant` $invariant^)? {_GROUP}
        (`dereferenceable` `` $dereferenceable^)? attr-dict `:` type($addr) `->` type($res)""",
)

STORE = llvm.op(
    "store",
    "Write to memory.",
    operands={"value": LOADABLE, "addr": ANY_POINTER},
    attributes=_PLAIN_ACCESS,
    traits=[writes("addr")],
    format=f"""{_VOLATILE} $value `,` $addr {_ATOMIC} {_GROUP} attr-dict
        `:` type($value) `,` type($addr)""",
)


@cache
def _access_effects(op: Signature) -> int:
    """A volatile or ordered access must keep its place among all others."""
    is_plain = not op.get("volatile_") and op.get("ordering") in ("not_atomic", "unordered")
    return op.definition.effects if is_plain else UNSPECULATABLE | READS | WRITES


@LOAD.effects_finder
@STORE.effects_finder
def access_effects(op: Operation) -> int:
    return _access_effects(op.signature)


def _suits_atomics(type: Type) -> bool:
    if isinstance(type, PointerType | DoubleDoubleType):
        return True
    width = bit_width(type) if isinstance(type, IntegerType) or is_float(type) else 0
    return width >= 8 and width.bit_count() == 1


def _check_access(op: Signature, type: Type, unsupported: Sequence[str]) -> None:
    ordering = op.get("ordering")
    if ordering == "not_atomic":
        if op.get("syncscope") is not None:
            raise Invalid("expected syncscope to be null for non-atomic access")
    elif not _suits_atomics(type):
        raise Invalid(f"unsupported type '{type}' for atomic access")
    elif ordering in unsupported:
        raise Invalid(f"unsupported ordering '{ordering}'")
    elif op.get("alignment") is None:
        raise Invalid("expected alignment for atomic access")


LOAD.verifier(lambda op: _check_access(op, op.type_of("res"), ("release", "acq_rel")))
STORE.verifier(lambda op: _check_access(op, op.type_of("value"), ("acquire", "acq_rel")))

ATOMIC_OPERATIONS = Enum(
    "llvm.atomicrmw binary operations",
    "xchg add sub _and nand _or _xor max min umax umin fadd fsub fmax fmin uinc_wrap udec_wrap "
    "usub_cond usub_sat fmaximum fminimum fmaximumnum fminimumnum",
)
_FIXED_VECTOR = Constraint(
    "LLVM dialect-compatible fixed-length vector type",
    lambda type: isinstance(type, VectorType) and is_vector(type) and not type.is_scalable(),
)
_UPDATED = any_of(LLVM_FLOAT, ANY_POINTER, SIGNLESS_INTEGER, _FIXED_VECTOR)
_EXCHANGED = any_of(SIGNLESS_INTEGER, ANY_POINTER)
_UNORDERED = ("not_atomic", "unordered")

ATOMIC_UPDATE = llvm.op(
    "atomicrmw",
    "Update memory atomically, and give what it held.",
    operands={"ptr": ANY_POINTER, "val": _UPDATED},
    attributes={"bin_op": ATOMIC_OPERATIONS.integer_kind(I64), "ordering": ORDERING, **_ACCESS},
    results={"res": _UPDATED},
    traits=[
        DerivedType("res", "val", lambda type: type, "result #0 and operand #1 have the same type"),
        Combines("bin_op"),
        updates("ptr"),
    ],
    format=f"""{_VOLATILE} $bin_op $ptr `,` $val {_SCOPE} $ordering attr-dict
        `:` type($ptr) `,` type($val)""",
)

COMPARE_EXCHANGE = llvm.op(
    "cmpxchg",
    "Store atomically if memory holds an expected value.",
    operands={"ptr": ANY_POINTER, "cmp": _EXCHANGED, "val": _EXCHANGED},
    attributes={
        "success_ordering": ORDERING,
        "failure_ordering": ORDERING,
        "weak": kinds.UNIT,
        **_ACCESS,
    },
    results={"res": ANY_STRUCT},
    traits=[
        DerivedType(
            "cmp", "val", lambda type: type, "operand #1 and operand #2 have the same type"
        ),
        DerivedType(
            "res",
            "val",
            lambda type: struct([type, I1]),
            "result #0 has an LLVM struct type consisting of the type of operand #2 and a bool",
        ),
        updates("ptr"),
    ],
    format=f"""(`weak` $weak^)? {_VOLATILE} $ptr `,` $cmp `,` $val {_SCOPE} $success_ordering
        $failure_ordering attr-dict `:` type($ptr) `,` type($val)""",
)

FENCE = llvm.op(
    "fence",
    "Order the memory accesses on either side.",
    attributes={"ordering": ORDERING, **_SYNC_SCOPE},
    traits=[FENCES],
    format=f"{_SCOPE} $ordering attr-dict",
)


@ATOMIC_UPDATE.verifier
def verify_update(op: Signature) -> None:
    type, operation = op.type_of("val"), op.get("bin_op")
    if operation.startswith("f"):
        if not is_float(scalar_of(type)):
            where = " for vector element" if isinstance(type, VectorType) else ""
            raise Invalid(f"expected LLVM IR floating point type{where}")
    elif operation == "xchg":
        if not _suits_atomics(type):
            raise Invalid("unexpected LLVM IR type for 'xchg' bin_op")
    elif not isinstance(type, IntegerType) or type.width not in (8, 16, 32, 64):
        raise Invalid("expected LLVM IR integer type")
    if op.get("ordering") in _UNORDERED:
        raise Invalid("expected at least 'monotonic' ordering")


@COMPARE_EXCHANGE.verifier
def verify_exchange(op: Signature) -> None:
    if not _suits_atomics(op.type_of("val")):
        raise Invalid("unexpected LLVM IR type")
    if op.get("success_ordering") in _UNORDERED or op.get("failure_ordering") in _UNORDERED:
        raise Invalid("ordering must be at least 'monotonic'")
    if op.get("failure_ordering") in ("release", "acq_rel"):
        raise Invalid("failure ordering cannot be 'release' or 'acq_rel'")


@FENCE.verifier
def verify_fence(op: Signature) -> None:
    if op.get("ordering") in (*_UNORDERED, "monotonic"):
        raise Invalid("can be given only acquire, release, acq_rel, and seq_cst orderings")
