"""Barriers and atomics. No pass merges, moves or deletes one."""

from __future__ import annotations

from barrierc.dialects.spirv.constraints import (
    FLOAT,
    INT32,
    INTEGER,
    INTEGERS,
    NAMED_BARRIER,
    NUMBER,
    POINTER,
)
from barrierc.dialects.spirv.enums import MEMORY_SEMANTICS, SCOPE
from barrierc.dialects.spirv.instructions import Fields, NeedsByType, instruction
from barrierc.dialects.spirv.meanings import combines
from barrierc.ir.builtin.types import IntegerType
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import READS, WRITES, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import BARRIER_STATE, FENCES, INERT, Access, Barrier
from barrierc.ir.signature import Signature
from barrierc.ir.traits import Check, DerivedType

_ORDERINGS = frozenset({"Acquire", "Release", "AcquireRelease", "SequentiallyConsistent"})


def _one_ordering(name: str) -> Trait:
    def check(op: Signature) -> None:
        if len(op.get(name) & _ORDERINGS) > 1:
            raise Invalid(
                "expected at most one of these four memory constraints to be set: `Acquire`, "
                "`Release`,`AcquireRelease` or `SequentiallyConsistent`",
                "`AcquireRelease` both acquires and releases",
                bare=True,
            )

    return Check(check)


_FENCE: Fields = {"memory_scope": SCOPE.kind, "memory_semantics": MEMORY_SEMANTICS.kind}
_FENCE_FORMAT = "$memory_scope `,` $memory_semantics attr-dict"
_ONE_ORDERING = _one_ordering("memory_semantics")

instruction(
    "MemoryBarrier",
    "Order memory accesses.",
    _FENCE,
    None,
    _ONE_ORDERING,
    FENCES,
    format=_FENCE_FORMAT,
)

instruction(
    "ControlBarrier",
    "Wait for the other invocations of a scope, and order memory accesses.",
    {"execution_scope": SCOPE.kind, **_FENCE},
    None,
    _ONE_ORDERING,
    Barrier("execution_scope"),
    format=f"$execution_scope `,` {_FENCE_FORMAT}",
)

instruction(
    "NamedBarrierInitialize",
    "Make a barrier that waits for this many subgroups.",
    {"subgroup_count": INT32},
    NAMED_BARRIER,
    BARRIER_STATE,
    format="$subgroup_count attr-dict `:` type($subgroup_count) `->` type($result)",
)

instruction(
    "MemoryNamedBarrier",
    "Wait at a named barrier, and order memory accesses.",
    {"named_barrier": NAMED_BARRIER, **_FENCE},
    None,
    _ONE_ORDERING,
    Barrier("workgroup"),
    format=f"$named_barrier `,` {_FENCE_FORMAT} `:` type($named_barrier)",
)

for name, summary in (
    ("INTEL.ControlBarrierArrive", "Arrive at a split barrier, without waiting."),
    ("INTEL.ControlBarrierWait", "Wait until all have arrived at a split barrier."),
):
    instruction(
        name,
        summary,
        {"execution_scope": SCOPE.kind, **_FENCE},
        None,
        Barrier("execution_scope", name.endswith("Arrive"), name.endswith("Wait")),
        format="$execution_scope $memory_scope $memory_semantics attr-dict",
    )


instruction(
    "KHR.ReadClock",
    "Read the clock of a subgroup or of the device.",
    {"scope": SCOPE.kind},
    INTEGERS,
    INERT,
    format="$scope attr-dict `:` type($result)",
)


def _wide_atomics(op: Signature) -> str:
    pointee = op.type_of("pointer").pointee
    return "Int64Atomics" if isinstance(pointee, IntegerType) and pointee.width == 64 else ""


_MODES = {"AtomicLoad": READS, "AtomicStore": WRITES}
_NOT_COMBINING = (*_MODES, "AtomicCompareExchange", "AtomicCompareExchangeWeak")


def _atomic(
    name: str,
    summary: str,
    type: Constraint,
    typed: str,
    *traits: Trait,
    semantics: tuple[str, ...] = ("semantics",),
) -> None:
    """`typed` names the operands and the result that have the pointee's type."""
    names = typed.split()
    instruction(
        name,
        summary,
        {
            "pointer": POINTER,
            "memory_scope": SCOPE.kind,
            **dict.fromkeys(semantics, MEMORY_SEMANTICS.kind),
            **{each: type for each in names if each != "result"},
        },
        type if "result" in names else None,
        *[
            DerivedType(
                each,
                "pointer",
                lambda pointer: pointer.pointee,
                f"`{each}` type matches pointee type of `pointer`",
            )
            for each in names
        ],
        *traits,
        *([] if name in _NOT_COMBINING else [combines(name.partition("Atomic")[2])]),
        Access("pointer", _MODES.get(name, READS | WRITES), atomic=True),
        NeedsByType(_wide_atomics),
        format=f"$memory_scope ${' $'.join(semantics)} operands attr-dict `:` type($pointer)",
    )


_UPDATE = _one_ordering("semantics")

_atomic("AtomicLoad", "Load atomically.", NUMBER, "result")
_atomic("AtomicStore", "Store atomically.", NUMBER, "value")
_atomic("AtomicExchange", "Store atomically, and give the old value.", NUMBER, "value result")
_atomic("AtomicIIncrement", "Add one, and give the old value.", INTEGER, "result", _UPDATE)
_atomic("AtomicIDecrement", "Subtract one, and give the old value.", INTEGER, "result", _UPDATE)


def _float_capability(family: str) -> Trait:
    return NeedsByType(lambda op: f"AtomicFloat{op.type_of('result').width}{family}EXT")


for name, noun, family in (
    ("FAdd", "sum", "Add"),
    ("FMin", "minimum", "MinMax"),
    ("FMax", "maximum", "MinMax"),
):
    summary = f"Store the {noun} atomically, and give the old float."
    _atomic(f"EXT.Atomic{name}", summary, FLOAT, "result value", _UPDATE, _float_capability(family))

for name, noun in {
    "IAdd": "sum",
    "ISub": "difference",
    "SMin": "signed minimum",
    "SMax": "signed maximum",
    "UMin": "unsigned minimum",
    "UMax": "unsigned maximum",
    "And": "bitwise and",
    "Or": "bitwise or",
    "Xor": "bitwise xor",
}.items():
    summary = f"Store the {noun} atomically, and give the old value."
    _atomic(f"Atomic{name}", summary, INTEGER, "value result", _UPDATE)

for name in ("AtomicCompareExchange", "AtomicCompareExchangeWeak"):
    _atomic(
        name,
        "Store atomically if the old value equals the comparator, and give the old value.",
        INTEGER,
        "result value comparator",
        semantics=("equal_semantics", "unequal_semantics"),
    )
