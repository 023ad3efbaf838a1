"""Finds the webs of matrices that can change their form.

A web is all the matrices that ops and loops connect. Other ops cannot use the new form, so a web
changes as a whole or not at all. How a matrix is spread depends on its role in `C += A * B`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from barrierc.dialects.gpu.mma import ROLES
from barrierc.dialects.vector.access import has_plain_rows
from barrierc.hints import NamedTuple
from barrierc.ir.builtin.shaped import VectorType
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Operation, Value
from barrierc.passes.vector.transfers import WRITE, Transfer, transfer_of
from barrierc.rewrite.canonical.vector.building import is_masked, vector_type

A, B, C = ROLES
M, N, K = range(3)  # the loops of a product
CONTRACT = "vector.contract"

# Takes a builder and the twins of the op's matrices. Gives the result's twin, or None for a write.
Emitter = Callable[..., Value | None]
# Takes an op and the role of its result, or of what it writes. Gives None if it cannot convert it.
Planner = Callable[[Operation, str], Emitter | None]


class Target(NamedTuple):
    """`rhs` has the loops along which B runs. A web is converted if it has one of the `seeds`."""

    planners: Mapping[str, Planner]
    rhs: list[int]
    seeds: frozenset[str]


def product_layout(op: Operation) -> list[list[int | None]] | None:
    """The loops along which each operand runs, if the contraction is a plain matrix product."""
    return None if is_masked(op) else _layout(op.signature)


@cache
def _layout(op: Signature) -> list[list[int | None]] | None:
    layout = [map.positions() for map in op.get("indexing_maps")]
    is_product = list(op.get("iterator_types")) == ["parallel", "parallel", "reduction"]
    if not is_product or op.get("kind") != "add":
        return None
    return layout if [set(each) for each in layout] == [{M, K}, {N, K}, {M, N}] else None


def whole_tile(op: Operation) -> Transfer | None:
    """The transfer, if it moves every lane, and the memref's rows are contiguous."""
    transfer = transfer_of(op)
    is_whole = transfer.mask is None and not is_masked(op) and all(transfer.in_bounds)
    is_plain = transfer.moves_scalars() and has_plain_rows(transfer.base.type)
    return transfer if is_whole and is_plain else None


class _Partition:
    """Disjoint sets of values, each named by one of them."""

    def __init__(self) -> None:
        self.parents: dict[Value, Value] = {}

    def find(self, value: Value) -> Value:
        while (parent := self.parents.get(value, value)) is not value:
            self.parents[value] = self.parents.get(parent, parent)
            value = self.parents[value]
        return value

    def join(self, values: Sequence[Value]) -> None:
        for value in values[1:]:
            self.parents[self.find(value)] = self.find(values[0])


def _is_matrix(value: Value) -> bool:
    type = value.type
    return isinstance(type, VectorType) and type.rank == 2


def _loop_of(op: Operation) -> Operation | None:
    """The scf.for that the op is, or whose body it ends."""
    loop = op.parent() if op.name == "scf.yield" else op
    return loop if loop is not None and loop.name == "scf.for" else None


def _ties(op: Operation) -> list[list[Value]]:
    """The groups of matrices that the op connects, for a loop one for each carried value."""
    if op.name == "scf.for":
        groups = zip(op.results, op.operands[3:], op.regions[0].entry.arguments[1:], strict=True)
        return [list(group) for group in groups if _is_matrix(group[0])]
    if loop := _loop_of(op):
        pairs = zip(loop.results, op.operands, strict=True)
        return [list(pair) for pair in pairs if _is_matrix(pair[0])]
    matrices = [each for each in (*op.results, *op.operands) if _is_matrix(each)]
    return [matrices] if matrices else []


def _demands(op: Operation) -> list[tuple[Value, str]]:
    if op.name == CONTRACT and product_layout(op):
        return [*zip(op.operands, ROLES, strict=True), (op.result, C)]
    return [(op.operands[0], C)] if op.name == WRITE else []


def convertible_ops(root: Operation, target: Target) -> dict[Operation, Emitter | None]:
    """In the order in which to convert them. A loop and its yield have no emitter."""
    ties = {op: groups for op in root.walk() if (groups := _ties(op))}
    webs, same_role = _Partition(), _Partition()
    for op, groups in ties.items():
        for group in groups:
            webs.join(group)
            if op.name != CONTRACT:
                same_role.join(group)

    roles: dict[Value, str] = {}
    refused: set[Value] = set()
    for op in ties:
        for value, role in _demands(op):
            if roles.setdefault(same_role.find(value), role) != role:
                refused.add(webs.find(value))

    emitters: dict[Operation, Emitter | None] = {}
    defined: set[Value] = set()
    for op, groups in ties.items():
        # A function's argument is never defined, nor is a value from a block that is listed later.
        refused.update(webs.find(each) for each in set(op.operands) - defined if _is_matrix(each))
        defined.update(op.results)
        if _loop_of(op):
            defined.update(op.regions[0].entry.arguments if op.regions else ())
            emitters[op] = None
            continue
        planner, first = target.planners.get(op.name), groups[0][0]
        if planner is None or any(vector_type(each).is_scalable() for each in groups[0]):
            refused.add(webs.find(first))
            continue
        emitters[op] = planner(op, roles.get(same_role.find(first), C))
        if emitters[op] is None:
            refused.add(webs.find(first))

    chosen = {webs.find(ties[op][0][0]) for op in ties if op.name in target.seeds} - refused
    return {
        op: emit
        for op, emit in emitters.items()
        if any(webs.find(group[0]) in chosen for group in ties[op])
    }
