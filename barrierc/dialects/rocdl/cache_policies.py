"""Cache policies: a raw number, or the bits of one family of chips, as in `gfx12<nt|scope_se>`."""

from barrierc.dialects.rocdl import rocdl
from barrierc.hints import Any
from barrierc.ir.builtin.attributes import IntegerAttr, integer_attr
from barrierc.ir.builtin.types import I32
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Operation
from barrierc.syntax import kinds
from barrierc.syntax.enums import Flags
from barrierc.syntax.formats.terms import Stripped
from barrierc.syntax.lalr.grammar import Grammar
from barrierc.syntax.printer import Printer
from barrierc.syntax.reader import Reader

_VOLATILE = 1 << 31
_SCOPES = {"scope_se": 8, "scope_dev": 16, "scope_sys": 24, "nv": 32}
_TEMPORAL_HINTS = {"nt": 1, "ht": 2, "lu": 3, "nt_rt": 4, "rt_nt": 5, "nt_ht": 6, "nt_wb": 7}
_BITS = {
    "pre_gfx12": (
        "pre-gfx12 buffer",
        {"glc": 1, "slc": 2, "dlc": 4, "swz": 8, "scc": 16, "all": 23},
    ),
    "gfx942": ("gfx942 buffer", {"sc0": 1, "nt": 2, "swz": 8, "sc1": 16}),
    "gfx12": ("gfx12", {**_TEMPORAL_HINTS, **_SCOPES, "swz": 64, "scal": 2048}),
    "gfx12_atomic": ("gfx12 atomic", {"return": 1, "nt": 2, "cascade": 4, **_SCOPES}),
}
FAMILIES = {
    family: Flags(
        f"{chips} cache policy bits", {"none": 0, **bits, "volatile": _VOLATILE}
    ).attribute_kind(rocdl, f"{family}_cache_policy")
    for family, (chips, bits) in _BITS.items()
}

GRAMMAR = Grammar(
    "rocdl",
    notations={
        f"{family.upper()}_BITS": Stripped(rocdl.attributes[f"{family}_cache_policy"])
        for family in FAMILIES
    },
    wrong={
        "cache_policy": "expected cache policy family 'pre_gfx12', 'gfx942', 'gfx12', "
        "'gfx12_atomic', or a 32-bit integer"
    },
)


@GRAMMAR.action
def raw_policy(reader: Reader, bits: int) -> Attribute:
    if not -(1 << 31) <= bits < 1 << 32:
        raise Invalid("integer value too large")
    return integer_attr(bits, I32)


@GRAMMAR.printer("cache_policy")
def print_cache_policy(p: Printer, op: Operation, policy: Attribute) -> str:
    if isinstance(policy, IntegerAttr):
        return str(policy.unsigned())
    family = next(family for family, kind in FAMILIES.items() if kind.accepts(policy))
    return f"{family}<{policy.spell_stripped(p)}>"


def is_volatile(policy: Attribute | None) -> bool:
    if isinstance(policy, IntegerAttr):
        return bool(policy.unsigned() & _VOLATILE)
    return any(
        policy and kind.accepts(policy) and "volatile" in kind.decode(policy)
        for kind in FAMILIES.values()
    )


def _policy(summary: str, families: str) -> AttrConstraint[Any]:
    options = [kinds.I32, *[FAMILIES[family] for family in families.split()]]
    return AttrConstraint(
        f"{summary} cache policy attribute",
        lambda attribute: any(option.accepts(attribute) for option in options),
        kinds.I32.encode,
    ).default(0)


OLD_POLICY = _policy("pre-gfx12 or gfx942 AMDGPU", "pre_gfx12 gfx942")
GFX12_POLICY = _policy("gfx12 non-atomic AMDGPU", "gfx12")
BUFFER_POLICY = _policy("non-atomic AMDGPU buffer", "pre_gfx12 gfx942 gfx12")
ATOMIC_POLICY = _policy("atomic AMDGPU buffer", "pre_gfx12 gfx942 gfx12_atomic")
