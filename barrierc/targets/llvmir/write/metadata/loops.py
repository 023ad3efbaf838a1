"""From `#llvm.loop_annotation` to `!llvm.loop`."""

from __future__ import annotations

from collections.abc import Iterator

from barrierc.hints import Any
from barrierc.targets.llvmir.loop_hints import HINTS, PARALLEL_ACCESSES
from barrierc.targets.llvmir.write.metadata.accesses import access_group, once, self_named
from barrierc.targets.llvmir.write.module import Module, Node
from barrierc.targets.llvmir.write.values import boolean, integer


def _hints(module: Module, loop: Any) -> Iterator[Node]:
    for group, field, name, style in HINTS:
        stated = getattr(getattr(loop, group) if group else loop, field, None)
        if stated is None:
            continue
        if style == "followup":
            yield module.node(name, loop_node(module, stated))
        elif style in ("enables", "disables"):
            is_enabled = stated.value == (style == "enables")
            yield module.node(name + (".enable" if is_enabled else ".disable"))
        elif style != "mark":
            yield module.node(name, (boolean if style == "boolean" else integer)(stated.value))
        elif stated.value:
            yield module.node(name)


@once
def loop_node(module: Module, loop: Any) -> Node:
    hints: list[Node] = []
    if module.debug is not None:
        ends = [module.debug.locate_loop(each) for each in (loop.start_loc, loop.end_loc)]
        hints += [each for each in ends if each is not None]
    hints += _hints(module, loop)
    if loop.parallel_accesses:
        groups = [access_group(module, each) for each in loop.parallel_accesses]
        hints.append(module.node(PARALLEL_ACCESSES, *groups))
    return self_named(module, *hints)
