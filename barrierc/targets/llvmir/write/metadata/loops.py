"""From `#llvm.loop_annotation` to `!llvm.loop`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from barrierc.targets.llvmir.write.metadata.accesses import access_group, once, self_named
from barrierc.targets.llvmir.write.module import Module, Node
from barrierc.targets.llvmir.write.values import boolean, integer

# Each transformation's hints, in upstream's order. `field:name` has another name in LLVM. Then
# `?` marks a hint that is present if true, `+` one that ends in .enable or .disable by its value,
# and `-` the same negated. Others carry their value, and a followup is a loop of its own.
_HINTS = {
    "": "disable_nonforced? must_progress:mustprogress? is_vectorized:isvectorized",
    "vectorize": "disable:- predicate_enable:.predicate+ scalable_enable:.scalable.enable width "
    "followup_vectorized followup_epilogue followup_all",
    "interleave": "count",
    "unroll": "disable:- count runtime_disable:.runtime.disable full? followup_unrolled "
    "followup_remainder followup_all",
    "unroll_and_jam": "disable:- count followup_outer followup_inner followup_remainder_outer "
    "followup_remainder_inner followup_all",
    "licm": "disable? versioning_disable:_versioning.disable?",
    "distribute": "disable:- followup_coincident followup_sequential followup_fallback "
    "followup_all",
    "pipeline": "disable initiationinterval",
    "peeled": "count",
    "unswitch": "partial_disable:.partial.disable?",
}
_RESPELLED = {"llvm.loop.licm.disable": "llvm.licm.disable"}


def _hints(module: Module, group: str, options: Any) -> Iterator[Node]:
    for hint in _HINTS[group].split():
        field, renamed, suffix = hint.rstrip("?+-").partition(":")
        stated = getattr(options, field)
        if stated is None:
            continue
        name = f"llvm.loop.{group}{suffix if renamed else '.' * bool(group) + field}"
        name = _RESPELLED.get(name, name)
        if field.startswith("followup"):
            yield module.node(name, loop_node(module, stated))
            continue
        value = getattr(stated, "value", stated)
        if hint[-1] in "+-":
            yield module.node(name + (".enable" if value == (hint[-1] == "+") else ".disable"))
        elif hint[-1] != "?":
            yield module.node(name, boolean(value) if "able" in field else integer(value))
        elif value:
            yield module.node(name)


@once
def loop_node(module: Module, loop: Any) -> Node:
    hints: list[Node] = []
    if module.debug is not None:
        ends = [module.debug.locate_loop(each) for each in (loop.start_loc, loop.end_loc)]
        hints += [each for each in ends if each is not None]
    for group in _HINTS:
        options = getattr(loop, group) if group else loop
        if options is not None:
            hints += _hints(module, group, options)
    if loop.parallel_accesses:
        groups = [access_group(module, each) for each in loop.parallel_accesses]
        hints.append(module.node("llvm.loop.parallel_accesses", *groups))
    return self_named(module, *hints)
