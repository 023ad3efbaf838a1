"""Hints for LLVM's loop transformations."""

from barrierc.dialects.llvm.attributes import NUMBER, LazyNotation
from barrierc.dialects.llvm.records import FieldKinds, record
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.locations import Location
from barrierc.ir.builtin.types import I1
from barrierc.syntax.kinds import OfClass, Untyped
from barrierc.syntax.notations import ListOf

_FLAG = (Untyped(IntegerAttr, I1), None)
_KINDS: FieldKinds = {
    "flag": _FLAG,
    "disable": _FLAG,
    "count": (NUMBER, None),
    "location": (OfClass(Location), None),
    "groups": (ListOf(LazyNotation("access_group")), ()),
}

# Each transformation's own options, and the loops that it leaves behind.
_TRANSFORMATIONS = {
    "vectorize": (
        "disable predicate_enable:flag scalable_enable:flag width:count",
        "vectorized epilogue all",
    ),
    "interleave": ("count!", ""),
    "unroll": ("disable count runtime_disable:flag full:flag", "unrolled remainder all"),
    "unroll_and_jam": ("disable count", "outer inner remainder_outer remainder_inner all"),
    "licm": ("disable versioning_disable:flag", ""),
    "distribute": ("disable", "coincident sequential fallback all"),
    "pipeline": ("disable initiationinterval:count", ""),
    "peeled": ("count", ""),
    "unswitch": ("partial_disable:flag", ""),
}

for _name, (_options, _loops) in _TRANSFORMATIONS.items():
    _followups = [f"followup_{loop}:loop_annotation" for loop in _loops.split()]
    record(f"loop_{_name}", " ".join([_options, *_followups]), _KINDS)

record(
    "loop_annotation",
    f"disable_nonforced:flag {' '.join(f'{name}:loop_{name}' for name in _TRANSFORMATIONS)} "
    "must_progress:flag is_vectorized:flag start_loc:location end_loc:location "
    "parallel_accesses:groups",
    _KINDS,
)
