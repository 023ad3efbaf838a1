"""The dominator tree agrees with the definition of dominance."""

from hypothesis import given, settings
from hypothesis import strategies as st

from barrierc.ir.builtin.locations import Source
from barrierc.ir.cfg import Dominance
from barrierc.syntax.parser import parse

graphs = st.integers(2, 9).flatmap(
    lambda size: st.lists(
        st.lists(st.integers(1, size - 1), max_size=3), min_size=size, max_size=size
    )
)


def region_of(graph):
    blocks = []
    for number, targets in enumerate(graph):
        successors = f"[{', '.join(f'^b{each}' for each in targets)}]" if targets else ""
        blocks.append(f'^b{number}: "t.end"(){successors} : () -> ()')
    text = '"t.graph"() ({' + "\n".join(blocks) + "}) : () -> ()"
    return parse(Source(text), allow_unregistered=True, implicit_module=False).regions[0]


def reached_without(graph, removed):
    seen, pending = set(), [0]
    while pending:
        node = pending.pop()
        if node not in seen and node != removed:
            seen.add(node)
            pending += graph[node]
    return seen


@settings(derandomize=True, max_examples=200, deadline=None)
@given(graphs)
def test_a_block_dominates_those_that_cannot_be_reached_without_it(graph):
    blocks, dominance = region_of(graph).blocks, Dominance()
    for upper, first in enumerate(blocks):
        reached = reached_without(graph, upper)
        for lower, second in enumerate(blocks):
            assert dominance.dominates(first, second) == (lower not in reached)
