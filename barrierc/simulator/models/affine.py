"""The affine dialect, as the loops, arithmetic and accesses that it is lowered to."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from barrierc.dialects.affine.loops import bounds_of, parallel_bounds
from barrierc.dialects.common.mixed import merge
from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.builtin.types import I64
from barrierc.ir.tree import Operation, Value
from barrierc.semantics.operations import combiner
from barrierc.simulator.models import model
from barrierc.simulator.models.core.control import choose_region, counted_loops
from barrierc.simulator.models.memref.access import element_pointer
from barrierc.simulator.models.memref.elements import load_element, store_element
from barrierc.simulator.models.memref.maps import apply_map
from barrierc.simulator.models.vector.memory import load_block, store_block
from barrierc.simulator.models.vector.reductions import neutral
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.values.arithmetic import arithmetic, comparison
from barrierc.simulator.values.constants import zero
from barrierc.simulator.values.numbers import shape_of, uniform
from barrierc.simulator.values.unknown import broadcast

_TIGHTEST = {"lower": "smax", "upper": "smin"}


def _extreme(c: Compiler, operation: str, map: AffineMap, operands: Sequence[Value]) -> Register:
    return reduce(lambda a, b: c.integer(operation, a, b), apply_map(c, map, operands))


@model("affine.apply affine.min affine.max")
def apply(op: Operation, c: Compiler) -> None:
    operation = "smax" if op.name == "affine.max" else "smin"
    c.define(_extreme(c, operation, op.get("map"), op.operands))


def _inner_basis(op: Operation, c: Compiler, digits: int) -> list[Register]:
    """The base of each digit but the first, in the shape of the op's results."""
    basis = merge(op.get("static_basis"), op.group("dynamic_basis"))
    shape = shape_of(op.results[0].type)
    inner = basis[len(basis) - digits + 1 :]
    return [c.pure(broadcast, c.index(each), shape) for each in inner]


@model("affine.delinearize_index")
def delinearize(op: Operation, c: Compiler) -> None:
    rest = c.register(op.value("linear_index"))
    for result, base in zip(op.results[::-1], _inner_basis(op, c, len(op.results))[::-1]):
        c.bind(result, c.integer("smod", rest, base))
        rest = c.integer("sfloordiv", rest, base)
    c.bind(op.results[0], rest)


@model("affine.linearize_index")
def linearize(op: Operation, c: Compiler) -> None:
    total, *digits = [c.register(each) for each in op.group("multi_index")] or [c.index(0)]
    for digit, base in zip(digits, _inner_basis(op, c, len(digits) + 1)):
        total = c.integer("add", c.integer("mul", total, base), digit)
    c.define(total)


def _subscripts(op: Operation, c: Compiler) -> tuple[Value, list[Register]]:
    return op.value("memref"), apply_map(c, op.get("map"), op.group("indices"))


@model("affine.load")
def load(op: Operation, c: Compiler) -> None:
    c.define(load_element(c, element_pointer(c, *_subscripts(op, c)), op.result.type))


@model("affine.store")
def store(op: Operation, c: Compiler) -> None:
    store_element(c, element_pointer(c, *_subscripts(op, c)), op.value("value"))


@model("affine.vector_load")
def vector_load(op: Operation, c: Compiler) -> None:
    c.define(load_block(c, *_subscripts(op, c), op.result.type))


@model("affine.vector_store")
def vector_store(op: Operation, c: Compiler) -> None:
    store_block(c, *_subscripts(op, c), op.value("value"))


@model("affine.if")
def if_(op: Operation, c: Compiler) -> None:
    points, holds = op.get("condition"), c.register(uniform(1, 1))
    for value, is_zero in zip(apply_map(c, points.constraints, op.operands), points.equalities):
        is_met = c.pure(comparison("eq" if is_zero else "sge", I64), value, c.index(0))
        holds = c.integer("and", holds, is_met, 1)
    choose_region(op, c, holds, op.regions[::-1])


@model("affine.for")
def for_(op: Operation, c: Compiler) -> None:
    def body(counters: list[Register], carried: list[Register]) -> list[Register]:
        return c.inline(op.regions[0], [*counters, *carried])

    ends = [_extreme(c, tightest, *bounds_of(op, side)) for side, tightest in _TIGHTEST.items()]
    results = counted_loops(c, [[*ends, c.index(op.get("step"))]], op.group("inits"), body)
    c.registers.update(zip(op.results, results))


@model("affine.parallel")
def parallel(op: Operation, c: Compiler) -> None:
    """Each thread runs all of its iterations."""
    reductions = [
        (combiner(kind, type), type)
        for kind, type in zip(op.get("reductions"), op.signature.result_types)
    ]

    def body(counters: list[Register], carried: list[Register]) -> list[Register]:
        parts = zip(reductions, carried, c.inline(op.regions[0], counters))
        return [c.pure(arithmetic(*reduction), *pair) for reduction, *pair in parts]

    lows, highs = [
        [_extreme(c, tightest, *bound) for bound in parallel_bounds(op, side)]
        for side, tightest in _TIGHTEST.items()
    ]
    bounds = list(zip(lows, highs, map(c.index, op.get("steps"))))
    initial = [zero(type) if name == "xchg" else neutral(name, type) for name, type in reductions]
    c.registers.update(zip(op.results, counted_loops(c, bounds, initial, body)))
