"""Declares an op that is one call of `llvm.amdgcn.*`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.rocdl import rocdl
from barrierc.dialects.rocdl.availability import Chips
from barrierc.hints import Any
from barrierc.ir.builtin.shaped import vector
from barrierc.ir.constraints import Constraint, exactly, vector_of
from barrierc.ir.declaration import AttrConstraint, OpDef, Trait
from barrierc.ir.terms import Type
from barrierc.syntax import kinds

Fields = Mapping[str, Type | Constraint | AttrConstraint[Any]]

OFF = kinds.I1.default(False)


class AMDIntrinsic(Intrinsic):
    """LLVM asks more of a call than upstream's verifier does, so translation checks the rest.

    `returns` is the one type that the intrinsic gives. Each entry of `same_types` names two fields
    that share a type. `constraints` narrows the types of fields. `marks` are kinds of metadata that
    the call carries. `widened` is an operand that LLVM takes as an i64, however narrow it is.
    `released` is the call as LLVM 22 declares it, where that has other arguments.
    """

    has_rule = True
    returns: Type | None = None
    same_types: Sequence[str] = ()
    constraints: Mapping[str, Constraint] = {}
    marks: Sequence[str] = ()
    widened = ""
    released: Intrinsic | None = None


def packed(count: int, element: Type) -> Constraint:
    """Exactly `vector<count x element>`, or for a count of 1 the element itself."""
    if count == 1:
        return exactly(element)
    summary = vector_of(element, lengths=[count], fixed=True).summary
    return exactly(vector(count, element), summary)


def listed(names: str) -> str:
    """The format that spells these fields between commas."""
    return " `,` ".join(f"${name}" for name in names.split())


def intrinsic(
    name: str,
    summary: str,
    chips: Chips,
    format: str,
    arguments: Fields | None = None,
    result: Type | Constraint | None = None,
    *,
    overloads: str = "",
    effects: int | None = None,
    traits: Sequence[Trait] = (),
    hints: Mapping[str, AttrConstraint[Any]] | None = None,
    passed_as: Mapping[str, str] | None = None,
    returns: Type | None = None,
    same_types: Sequence[str] = (),
    constraints: Mapping[str, Constraint] | None = None,
    marks: Sequence[str] = (),
    widened: str = "",
    released: str = "",
    callee: str = "",
) -> OpDef:
    """`arguments` holds the operands and immediates in LLVM's order; the result is `res`.

    `hints` are attributes that annotate the call. `passed_as` has "const" for an operand that must
    be constant, and the type of an enum that is no i32. The rest are as in `AMDIntrinsic`.
    """
    arguments, passed_as = arguments or {}, passed_as or {}
    immediates = {
        field: each for field, each in arguments.items() if isinstance(each, AttrConstraint)
    }
    passed = [f"{field}:{passed_as[field]}" if field in passed_as else field for field in arguments]
    callee = callee or f"llvm.amdgcn.{name.replace('_', '.')}"
    call = AMDIntrinsic(callee, overloads, " ".join(passed))
    call.returns, call.same_types, call.constraints, call.marks = (
        returns,
        same_types,
        constraints or {},
        marks,
    )
    call.widened = widened
    call.released = Intrinsic(callee, overloads, released) if released else None
    return rocdl.op(
        name,
        summary,
        operands={
            field: each for field, each in arguments.items() if not isinstance(each, AttrConstraint)
        },
        attributes={**immediates, **(hints or {})},
        results=None if result is None else {"res": result},
        traits=[*traits, call, chips],
        effects=effects,
        format=format,
    )
