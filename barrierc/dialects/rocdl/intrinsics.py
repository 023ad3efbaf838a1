"""Declares an op that is one call of `llvm.amdgcn.*`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.dialects.common.intrinsics import Intrinsic
from barrierc.dialects.rocdl import rocdl
from barrierc.dialects.rocdl.chips import Chips
from barrierc.ir.constraints import Constraint, exactly, vector_of
from barrierc.ir.declaration import ANY_EFFECT, Kind, OpDef, Trait
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.shaped import vector
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.syntax import kinds

Fields = Mapping[str, Type | Constraint | Kind]

OFF = kinds.I1.default(False)


class AMDIntrinsic(Intrinsic):
    """LLVM asks more of a call than upstream's verifier does, so translation checks the rest.

    `returns` is the one type that the intrinsic gives. Each entry of `alike` names two fields
    that share a type.
    """

    returns: Type | None = None
    alike: Sequence[str] = ()

    def check(self, op: Signature) -> None:
        if self.returns is not None and op.result_types[0] is not self.returns:
            raise Invalid(f"must return '{self.returns}', but returns '{op.result_types[0]}'")
        for names in self.alike:
            first, second = names.split()
            if op.type_of(first) is not op.type_of(second):
                raise Invalid(
                    f"needs one type for '{first}' and '{second}', but got "
                    f"'{op.type_of(first)}' and '{op.type_of(second)}'"
                )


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
    effects: int = ANY_EFFECT,
    traits: Sequence[Trait] = (),
    hints: Mapping[str, Kind] | None = None,
    passed_as: Mapping[str, str] | None = None,
    returns: Type | None = None,
    alike: Sequence[str] = (),
    marks: tuple[str, ...] = (),
) -> OpDef:
    """`arguments` holds the operands and immediates in LLVM's order; the result is `res`.

    `hints` are attributes that annotate the call. `passed_as` has "const" for an operand that must
    be constant, and the type of an enum that is no i32. The rest are as in `AMDIntrinsic`.
    """
    arguments, passed_as = arguments or {}, passed_as or {}
    immediates = {field: each for field, each in arguments.items() if isinstance(each, Kind)}
    passed = [f"{field}:{passed_as[field]}" if field in passed_as else field for field in arguments]
    call = AMDIntrinsic(f"llvm.amdgcn.{name.replace('_', '.')}", overloads, " ".join(passed))
    call.returns, call.alike, call.marks = returns, alike, marks
    return rocdl.op(
        name,
        summary,
        operands={field: each for field, each in arguments.items() if not isinstance(each, Kind)},
        attributes={**immediates, **(hints or {})},
        results=None if result is None else {"res": result},
        traits=[*traits, call, chips],
        effects=effects,
        format=format,
    )
