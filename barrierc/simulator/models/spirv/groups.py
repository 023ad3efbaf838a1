"""What the invocations of a subgroup or workgroup compute together. None of it orders memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

import numpy as np

from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.tree import Operation, Value
from barrierc.semantics.identities import identity
from barrierc.semantics.operations import Combines
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import Model, model
from barrierc.simulator.models.gpu.barriers import uniform_barrier
from barrierc.simulator.models.gpu.ids import scalar
from barrierc.simulator.models.gpu.lanes import lanes_model, permute
from barrierc.simulator.models.spirv.variables import BALLOT_BITS, ballot_words
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import RELAXED
from barrierc.simulator.sync.exchanges import (
    first_active,
    from_lane,
    lane_ids,
    order_warps,
    reduction,
    scan,
)
from barrierc.simulator.sync.rendezvous import gather_warps
from barrierc.simulator.values.arithmetic import arithmetic, comparison, on_integers
from barrierc.simulator.values.constants import constant
from barrierc.simulator.values.numbers import Array, width_of, wrapped
from barrierc.simulator.values.unknown import (
    Datum,
    code_array,
    elementwise,
    marked,
    mixing,
    rearranged,
    sample_of,
    tainted,
    where,
)

_SUBGROUP: Final = "spirv.GroupNonUniform"
_NUMERIC: Final = "IAdd FAdd SMin UMin FMin SMax UMax FMax".split()
_OTHERS: Final = "IMul FMul BitwiseAnd BitwiseOr BitwiseXor LogicalAnd LogicalOr LogicalXor".split()
_SHUFFLES: Final = {"ShuffleXor": "xor", "ShuffleUp": "sub", "ShuffleDown": "add"}
_QUAD_MASKS: Final = {"Horizontal": 1, "Vertical": 2, "Diagonal": 3}
_PLACES: Final = np.arange(BALLOT_BITS)


def _together(c: Compiler, compute: Callable[..., Datum], *operands: Operand) -> Register:
    """Under an unknown branch, it is not known which lanes take part: in the sample, no ghost."""

    def step(lanes: Lanes, *values: Datum) -> Datum:
        order_warps(lanes)
        speculation, mask = lanes.speculation, lanes.mask
        if speculation is None:
            return compute(lanes, *values)
        real = mask & ~speculation.is_ghost
        lanes.set_mask(real if real.any() else mask)
        result = compute(lanes, *values)
        lanes.set_mask(mask)
        return tainted(result, speculation.code)

    return c.run(step, *operands)


def _threads(c: Compiler) -> Array:
    return np.arange(c.launch.thread_count)


def _subgroups(c: Compiler) -> Array:
    return _threads(c) // c.chip.lanes


def _lane(c: Compiler) -> Register:
    return scalar(c, "SubgroupLocalInvocationId")


def _fixed(c: Compiler, value: Value) -> int:
    number = c.constant(value)
    if number is None:
        raise Unsupported("a cluster whose size is no constant is not modelled")
    return int(number[0])


def _before(lanes: Lanes, inclusive: Datum, first: Array, teams: Array) -> Datum:
    """Each active lane takes what the one before it in its team has, or else `first`."""
    threads, previous = lanes.threads, np.arange(len(teams))
    follows = teams[threads[1:]] == teams[threads[:-1]]
    previous[threads[1:][follows]] = threads[:-1][follows]
    shifted = rearranged(lambda array: array[previous % len(array)], inclusive)
    return where(previous != np.arange(len(teams)), shifted, first)


def _combine(op: Operation, c: Compiler, teams: Array) -> None:
    trait, type, kind = op.definition.find(Combines), op.result.type, op.get("group_operation")
    assert trait is not None
    operation = trait.operation_of(op.signature)
    combine = arithmetic(operation, type)
    if kind in ("Reduce", "ClusteredReduce"):
        c.define(_together(c, reduction, op.operands[0], combine, teams))
        return
    if kind not in ("InclusiveScan", "ExclusiveScan"):
        raise Unsupported(f"the group operation {kind} is not modelled")
    result = _together(c, scan, op.operands[0], combine, teams)
    if kind == "ExclusiveScan":
        result = _together(
            c, _before, result, constant(identity(operation, element_of(type)), type), teams
        )
    c.define(result)


@lanes_model(*[_SUBGROUP + name for name in _NUMERIC + _OTHERS])
def subgroup_arithmetic(op: Operation, c: Compiler) -> None:
    cluster = op.optional("cluster_size")
    size = c.chip.lanes if cluster is None else min(_fixed(c, cluster), c.chip.lanes)
    _combine(op, c, _threads(c) // size)


def _whole_group(op: Operation, c: Compiler) -> int:
    """Gathers all invocations of the op's scope, and gives their number."""
    if op.get("execution_scope") == "Subgroup":
        c.wait(gather_warps)
        return c.chip.lanes
    uniform_barrier(c, "workgroup", RELAXED)
    return c.launch.thread_count


def _group_model(*names: str) -> Callable[[Model], Model]:
    counts = "every invocation of its execution scope"
    return model(*names, counts=counts, orders="execution only, no memory")


@_group_model(
    *[f"spirv.Group{name}" for name in _NUMERIC], "spirv.KHR.GroupIMul spirv.KHR.GroupFMul"
)
def group_arithmetic(op: Operation, c: Compiler) -> None:
    _combine(op, c, _threads(c) // _whole_group(op, c))


def _from_thread(lanes: Lanes, value: Datum, source: Datum) -> Datum:
    threads = lanes.spread(lanes.known(source, "the invocation to read from")).astype(np.int64)
    return rearranged(lambda array: array[threads % len(array)], value)


@_group_model("spirv.GroupBroadcast")
def group_broadcast(op: Operation, c: Compiler) -> None:
    size, (x, y, _) = _whole_group(op, c), c.launch.block
    starts, weights = _threads(c) // size * size, np.array([1, x, x * y])

    def linear(ids: Array) -> Array:
        rows = ids.reshape(len(ids), -1).astype(np.int64)
        return np.asarray(starts + rows @ weights[: rows.shape[1]])

    c.define(c.run(_from_thread, op.value("value"), c.pure(mixing(linear), op.value("localid"))))


# Votes


def _vote(c: Compiler, operation: str, predicate: Operand) -> Register:
    return _together(c, reduction, predicate, on_integers(operation, 1), _subgroups(c))


def _first(c: Compiler, value: Value) -> Register:
    return _together(c, lambda lanes, value: from_lane(lanes, value, first_active(lanes)), value)


@lanes_model(f"{_SUBGROUP}Elect")
def elect(op: Operation, c: Compiler) -> None:
    c.define(_together(c, lambda lanes: first_active(lanes) == lane_ids(lanes)))


@lanes_model(f"{_SUBGROUP}All spirv.KHR.SubgroupAll")
def vote_all(op: Operation, c: Compiler) -> None:
    c.define(_vote(c, "and", op.operands[0]))


@lanes_model(f"{_SUBGROUP}Any spirv.KHR.SubgroupAny")
def vote_any(op: Operation, c: Compiler) -> None:
    c.define(_vote(c, "or", op.operands[0]))


@lanes_model(f"{_SUBGROUP}AllEqual spirv.KHR.SubgroupAllEqual")
def vote_equal(op: Operation, c: Compiler) -> None:
    value = op.operands[0]
    predicate = "oeq" if isinstance(element_of(value.type), FloatType) else "eq"
    equal = c.pure(comparison(predicate, value.type), value, _first(c, value))
    c.define(_vote(c, "and", c.pure(mixing(lambda a: a.reshape(len(a), -1).all(1)), equal)))


@lanes_model(f"{_SUBGROUP}Ballot spirv.KHR.SubgroupBallot")
def ballot(op: Operation, c: Compiler) -> None:
    """A word past the subgroup's size is known to be zero."""
    own = ballot_words((_threads(c) % c.chip.lanes)[:, None] == _PLACES)

    def own_bit(predicate: Datum) -> Datum:
        flags = rearranged(lambda a: np.where(own != 0, a[:, None], a.dtype.type(0)), predicate)
        return marked(sample_of(flags) * own, code_array(flags) * (own != 0))

    bits = c.pure(own_bit, op.operands[0])
    c.define(_together(c, reduction, bits, elementwise(np.bitwise_or), _subgroups(c)))


def _flags(words: Array) -> Array:
    return np.unpackbits(
        np.ascontiguousarray(words, np.uint32).view(np.uint8), 1, bitorder="little"
    )


def _on_ballot(op: Operation, c: Compiler, compute: Callable[..., Array], *more: Operand) -> None:
    """`compute` takes a flag for each lane of the subgroup."""
    width, count = width_of(op.result.type), c.chip.lanes

    def apply(words: Array, *rest: Array) -> Array:
        return wrapped(compute(_flags(words)[:, :count], *rest), width)

    c.define(c.pure(mixing(apply), op.value("value"), *more))


@model(f"{_SUBGROUP}BallotBitCount")
def count_bits(op: Operation, c: Compiler) -> None:
    own, places = (_threads(c) % c.chip.lanes)[:, None], _PLACES[: c.chip.lanes]
    counted = {"InclusiveScan": places <= own, "ExclusiveScan": places < own}
    _on_ballot(op, c, lambda flags: (flags * counted.get(op.get("group_operation"), True)).sum(1))


@model(f"{_SUBGROUP}BallotFindLSB")
def lowest_bit(op: Operation, c: Compiler) -> None:
    _on_ballot(op, c, lambda flags: flags.argmax(1))


@model(f"{_SUBGROUP}BallotFindMSB")
def highest_bit(op: Operation, c: Compiler) -> None:
    _on_ballot(op, c, lambda flags: flags.shape[1] - 1 - flags[:, ::-1].argmax(1))


@model(f"{_SUBGROUP}BallotBitExtract {_SUBGROUP}InverseBallot")
def extract_bit(op: Operation, c: Compiler) -> None:
    def flag_at(flags: Array, index: Array) -> Array:
        return np.asarray((flags * (_PLACES[: flags.shape[1]] == index[:, None])).sum(1))

    _on_ballot(op, c, flag_at, op.operands[1] if len(op.operands) > 1 else _lane(c))


# Exchanges. What comes from an inactive lane is undefined, and here whatever its register holds.


def _take(op: Operation, c: Compiler, source: Operand) -> None:
    c.define(c.run(permute, op.value("value"), source))


def _index(op: Operation, c: Compiler) -> Register:
    return c.index(op.operands[1], is_signed=False)


@lanes_model(f"{_SUBGROUP}Shuffle {_SUBGROUP}Broadcast spirv.KHR.SubgroupReadInvocation")
def shuffle(op: Operation, c: Compiler) -> None:
    _take(op, c, _index(op, c))


@lanes_model(*[_SUBGROUP + name for name in _SHUFFLES])
def relative_shuffle(op: Operation, c: Compiler) -> None:
    _take(op, c, c.integer(_SHUFFLES[op.name.removeprefix(_SUBGROUP)], _lane(c), _index(op, c)))


@lanes_model(f"{_SUBGROUP}BroadcastFirst spirv.KHR.SubgroupFirstInvocation")
def broadcast_first(op: Operation, c: Compiler) -> None:
    c.define(_first(c, op.value("value")))


def _in_cluster(c: Compiler, size: int, place: Operand) -> Register:
    """The lane with this place, modulo the size, in each lane's own cluster."""
    return c.integer("or", c.integer("and", _lane(c), -size), c.integer("and", place, size - 1))


@lanes_model(f"{_SUBGROUP}QuadSwap")
def quad_swap(op: Operation, c: Compiler) -> None:
    _take(op, c, c.integer("xor", _lane(c), _QUAD_MASKS[op.get("direction")]))


@lanes_model(f"{_SUBGROUP}QuadBroadcast")
def quad_broadcast(op: Operation, c: Compiler) -> None:
    _take(op, c, _in_cluster(c, 4, _index(op, c)))


@lanes_model(f"{_SUBGROUP}RotateKHR")
def rotate(op: Operation, c: Compiler) -> None:
    if op.get("execution_scope") != "Subgroup":
        raise Unsupported("a rotation among a whole workgroup is not modelled")
    cluster = op.optional("cluster_size")
    size = c.chip.lanes if cluster is None else _fixed(c, cluster)
    _take(op, c, _in_cluster(c, size, c.integer("add", _lane(c), _index(op, c))))
