"""The ranges of a thread's ids and of its launch's sizes."""

from __future__ import annotations

from barrierc.analysis.call_graph import is_function
from barrierc.analysis.dataflow.solver import Ask
from barrierc.dialects.gpu.attributes import AXES
from barrierc.dialects.gpu.device import IDS, SIZES
from barrierc.dialects.gpu.launch import LAUNCH, LEVELS, index_count
from barrierc.ir.builtin.attributes import DenseArrayAttr
from barrierc.ir.builtin.types import INDEX_WIDTH
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation
from barrierc.semantics.ranges import Range, between

# No GPU's sizes are greater.
LARGEST_SIZE = (1 << 32) - 1
LARGEST_CLUSTER = 16
LARGEST_SUBGROUP = 128
LIMITS = {
    **dict.fromkeys(("gpu.cluster_block_id", "gpu.cluster_dim_blocks"), LARGEST_CLUSTER),
    **dict.fromkeys(("gpu.lane_id", "gpu.subgroup_size"), LARGEST_SUBGROUP),
}


def _span(low: int, high: int) -> Range:
    return between(low, max(low, high), INDEX_WIDTH, signed=False)


def _known_size(op: Operation, level: str) -> int:
    """By the launch or function around an op that asks about an axis; 0 if they do not say."""
    axis, scope = AXES.number(op.get("dimension")), op.parent()
    while scope is not None and not is_function(scope):
        if scope.definition is LAUNCH:
            sizes = scope.group(f"{level}Size{'XYZ'[axis]}")
            return max(constant_integer(sizes[0]) or 0, 0) if sizes else 0
        scope = scope.parent()
    for name in (f"known_{level}_size", f"gpu.known_{level}_size"):
        stated = None if scope is None else scope.attribute(name)
        if isinstance(stated, DenseArrayAttr):
            return max(stated.values[axis], 0)
    return 0


def id_range(op: Operation) -> Range:
    """For any op that may state an `upper_bound`."""
    bound = max(op.get("upper_bound") or 0, 0)
    if op.name == "gpu.global_id":
        block, grid = (_known_size(op, level) or LARGEST_SIZE for level in ("block", "grid"))
        return _span(0, (bound or block * grid) - 1)
    level = IDS.get(op.name) or SIZES.get(op.name)
    known, limit = _known_size(op, level) if level else 0, LIMITS.get(op.name, LARGEST_SIZE)
    if op.name.endswith("_id"):
        return _span(0, (bound or known or limit) - 1)
    return _span(known, known) if known else _span(1, bound or limit)


def launch_argument_range(launch: Operation, position: int, ask: Ask, other: Range) -> Range | None:
    """`other` is that of an argument which is neither an id nor a size."""
    for names, ids, sizes in LEVELS.values() if position < index_count(launch) else ():
        for first in (ids, sizes):
            if 0 <= position - first < len(names):
                given: Range | None = ask(launch.value(names[position - first]))
                if given is None:
                    return None
                size = _span(1, LARGEST_SIZE).intersection(given)
                return size if first == sizes else _span(0, size.unsigned[1] - 1)
    return other
