"""The hints of `!llvm.loop` against the fields of `#llvm.loop_annotation`, for both directions."""

from __future__ import annotations

from barrierc.hints import Literal, NamedTuple

Style = Literal[
    "mark",  # is present if true
    "enables",  # ends in .enable or .disable, by its value
    "disables",  # the same, negated
    "boolean",  # has its value as an i1
    "numeric_boolean",  # as an i32
    "count",
    "followup",  # has a loop of its own
]


class Hint(NamedTuple):
    group: str  # the transformation; empty for the annotation's own fields
    field: str
    name: str
    style: Style


PARALLEL_ACCESSES = "llvm.loop.parallel_accesses"

# Each transformation's hints, in upstream's order. `field:name` has another name in LLVM.
_ROWS = {
    "": "disable_nonforced? must_progress:mustprogress? is_vectorized:isvectorized#",
    "vectorize": "disable:- predicate_enable:.predicate+ scalable_enable:.scalable.enable! width "
    "followup_vectorized followup_epilogue followup_all",
    "interleave": "count",
    "unroll": "disable:- count runtime_disable:.runtime.disable! full? followup_unrolled "
    "followup_remainder followup_all",
    "unroll_and_jam": "disable:- count followup_outer followup_inner followup_remainder_outer "
    "followup_remainder_inner followup_all",
    "licm": "disable? versioning_disable:_versioning.disable?",
    "distribute": "disable:- followup_coincident followup_sequential followup_fallback "
    "followup_all",
    "pipeline": "disable! initiationinterval",
    "peeled": "count",
    "unswitch": "partial_disable:.partial.disable?",
}
_STYLES: dict[str, Style] = {
    "?": "mark",
    "+": "enables",
    "-": "disables",
    "!": "boolean",
    "#": "numeric_boolean",
}
_RESPELLED = {"llvm.loop.licm.disable": "llvm.licm.disable"}


def _hint(group: str, stated: str) -> Hint:
    field, renamed, suffix = stated.rstrip("".join(_STYLES)).partition(":")
    name = f"llvm.loop.{group}{suffix if renamed else '.' * bool(group) + field}"
    style = _STYLES.get(stated[-1], "followup" if field.startswith("followup") else "count")
    return Hint(group, field, _RESPELLED.get(name, name), style)


HINTS = [_hint(group, each) for group, row in _ROWS.items() for each in row.split()]
