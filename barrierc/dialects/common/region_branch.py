"""How values flow into, between and out of the regions of a structured op."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.ir.constraints import ANY_TYPE, variadic
from barrierc.ir.declaration import PURE, TERMINATOR, OpDef, Trait, TreeTrait
from barrierc.ir.diagnostics import Invalid, note
from barrierc.ir.dialect import Dialect
from barrierc.ir.traits import HasParent
from barrierc.ir.tree import Block, Operation, Region, Value


class RegionEdge:
    """The operands of `source`, from `first` on, become the `inputs` of `target`.

    The source is the structured op or one of its terminators. The target is an entry block,
    whose first `skipped` arguments come from elsewhere, or the structured op for its results.
    """

    def __init__(
        self, source: Operation, first: int, target: Block | Operation, skipped: int = 0
    ) -> None:
        self.source = source
        self.first = first
        self.target = target
        self.passed = source.operands[first:]
        self.inputs: list[Value] = (
            [*target.arguments[skipped:]] if isinstance(target, Block) else target.results
        )


def exits(op: Operation) -> list[RegionEdge]:
    """The edges of an op whose regions each run at most once, and yield its results."""
    ends = [block.last for region in op.regions for block in region.blocks]
    return [
        RegionEdge(end, 0, op)
        for end in ends
        if end is not None and end.name.startswith(op.definition.dialect) and not end.successors
    ]


class RegionBranch(TreeTrait):
    """`edges(op)` lists the ways that control may take. Each must pass what its target takes."""

    def __init__(self, edges: Callable[[Operation], list[RegionEdge]]) -> None:
        self.edges = edges

    def verify_regions(self, op: Operation) -> None:
        verify_edges(op, self.edges(op))


def verify_edges(op: Operation, edges: list[RegionEdge]) -> None:
    for edge in edges:
        fault = _mismatch(edge)
        if fault:
            source = "parent" if edge.source is op else f"Operation {edge.source.name}"
            target = f"Operation {op.name}"
            if isinstance(edge.target, Block) and edge.target.region is not None:
                target = f"Region #{op.regions.index(edge.target.region)}"
            raise Invalid(
                f"along control flow edge from {source} to {target}: {fault}",
                notes=[note(edge.source.location, "region branch point")],
            )


def _mismatch(edge: RegionEdge) -> str:
    if len(edge.passed) != len(edge.inputs):
        return (
            f"region branch point has {len(edge.passed)} operands, "
            f"but region successor needs {len(edge.inputs)} inputs"
        )
    for at, (passed, taken) in enumerate(zip(edge.passed, edge.inputs, strict=True)):
        if passed.type is not taken.type:
            return (
                f"successor operand type #{at} '{passed.type}' should match "
                f"successor input type #{at} '{taken.type}'"
            )
    return ""


YIELDS_RESULTS = RegionBranch(exits)


def declare_yield(dialect: Dialect, name: str, *parents: str) -> OpDef:
    """A terminator that hands its operands to the op around it."""
    return dialect.op(
        name,
        "End the region, passing on these values.",
        operands={"results": variadic(ANY_TYPE)},
        traits=[TERMINATOR, HasParent(*parents)] if parents else [TERMINATOR],
        effects=PURE,
        format="attr-dict ($results^ `:` type($results))?",
    )


class Steering(Trait):
    """Which of its edges a structured op takes from `source`: itself, or one of its terminators.

    `targets(op, source, number)` gives the regions, and the op for its results, that may come next,
    or None for any. `number` is the selector's, where there is one and that is known.
    """

    def __init__(
        self,
        targets: Callable[[Operation, Operation, int | None], list[Region | Operation] | None],
        selector_name: str = "",
    ) -> None:
        self.targets = targets
        self.selector_name = selector_name

    def selector(self, source: Operation) -> Value | None:
        """The operand that decides, where the source has one of that name."""
        name = self.selector_name
        return source.value(name) if name in source.definition.operands else None
