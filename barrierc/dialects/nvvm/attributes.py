"""The pointers, enums and kinds that several topics use."""

from collections.abc import Mapping, Sequence

from barrierc.dialects.llvm.types import PointerType, pointer_in
from barrierc.dialects.nvvm import nvvm
from barrierc.hints import Any
from barrierc.ir.builtin.types import I1
from barrierc.ir.constraints import Constraint, any_of, optional, vector_of
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type
from barrierc.syntax import kinds
from barrierc.syntax.enums import Enum
from barrierc.syntax.formats.terms import Stripped

Fields = Mapping[str, Type | Constraint]


def pointer(*spaces: int) -> Constraint:
    """Where only one space will do, a format spells the type as `<3>`."""
    if len(spaces) > 1:
        return any_of(*map(pointer_in, spaces))
    exact = pointer_in(spaces[0])
    return Constraint(exact.summary, exact.accepts, exact.only, notation=Stripped(PointerType))


def lanes(*elements: Type, lengths: Sequence[int], fixed: bool = False) -> Constraint:
    """A vector that fits registers. Upstream's words for it let any rank through."""
    plain = vector_of(*elements, lengths=lengths, ranks=[1], fixed=True)
    return plain.called(vector_of(*elements, lengths=lengths, fixed=fixed).summary)


def space_of(op: Signature, field: str) -> int:
    space: int = op.type_of(field).address_space
    return space


def enum(mnemonic: str, summary: str, cases: str | dict[str, int]) -> AttrConstraint[str]:
    """`#nvvm.mnemonic<case>`."""
    return Enum(summary, cases).attribute_kind(nvvm, mnemonic, "`<` $value `>`")


def keyword_enum(mnemonic: str, summary: str, cases: str) -> AttrConstraint[str]:
    """`#nvvm<mnemonic case>`, which a format spells as the bare case."""
    return Enum(summary, cases).attribute_kind(nvvm, mnemonic)


def among(kind: AttrConstraint[str], cases: str) -> AttrConstraint[str]:
    allowed = cases.split()
    return kind.where(allowed.__contains__, f"whose value is one of {{{', '.join(allowed)}}}")


def case_number(op: Signature, name: str) -> int:
    """The number of an enum attribute's case."""
    attribute: Any = op.properties[name]
    number: int = attribute.schema.parameters["value"].notation.number(attribute.value)
    return number


OFF_BY_DEFAULT = kinds.BOOL.default(False)

# An op that has a predicate becomes guarded inline PTX.
PREDICATE = optional(I1)
PREDICATE_FORMAT = "(`,` `predicate` `=` $predicate^)?"

SCOPE = enum("mem_scope", "NVVM Memory Scope kind", "cta cluster gpu sys")
CTA_GROUP = enum("cta_group", "NVVM CTA group kind", {"cta_1": 1, "cta_2": 2})
REDUCTION = keyword_enum(
    "reduction_kind", "NVVM Reduction Kind attribute", "add and max min or umax umin xor fmin fmax"
)
ROUNDING = enum("fp_rnd_mode", "NVVM FPRoundingMode kind", "none rn rm rp rz rna rs")
SATURATION = enum("sat_mode", "Describes the saturation mode", "none satfinite sat")
