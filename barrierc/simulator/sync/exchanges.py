"""Values that pass between the lanes of a warp. Each function gives a row for every thread."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from barrierc.simulator.monitor import WAIT
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.sync.clocks import RELAXED, Order
from barrierc.simulator.values.numbers import Array
from barrierc.simulator.values.unknown import (
    Datum,
    Unknown,
    code_array,
    map_parts,
    rearranged,
    sample_of,
    tainted,
    where,
)


def lane_ids(lanes: Lanes) -> Array:
    return np.arange(len(lanes.mask)) % lanes.workgroup.wave_size


def order_warps(lanes: Lanes, order: Order = RELAXED) -> None:
    """The active lanes of each warp learn each other's past; by default of execution only."""
    workgroup, clocks = lanes.workgroup, lanes.workgroup.clocks
    if not clocks.is_active or lanes.machine.launch.lockstep or lanes.speculation is not None:
        return
    if order is RELAXED and not clocks.has_news[lanes.threads].any():
        return
    warps = workgroup.warp_of[lanes.threads]
    for threads in np.split(lanes.threads, np.flatnonzero(np.diff(warps)) + 1):
        clocks.exchange(threads, order)
        if len(threads) == workgroup.wave_size:
            clocks.has_news[threads] = False
    if order is not RELAXED:
        lanes.note(lanes.threads, WAIT, object())


def _with_warp_codes(lanes: Lanes, result: Datum, *operands: Datum) -> Datum:
    """Unknown in each warp where an active lane's operand is."""
    for operand in operands:
        if operand.__class__ is Unknown and operand.codes.__class__ is int:
            result = tainted(result, operand.codes)
        elif operand.__class__ is Unknown:
            codes = code_array(operand).reshape(len(operand.sample), -1).max(1) * lanes.mask
            result = tainted(result, _by_warp(lanes, np.maximum, codes))
    return result


def _by_warp(lanes: Lanes, combine: np.ufunc, rows: Array) -> Array:
    workgroup = lanes.workgroup
    starts = np.arange(0, workgroup.size, workgroup.wave_size)
    return np.asarray(combine.reduceat(rows, starts)[workgroup.warp_of])


def from_lane(lanes: Lanes, value: Datum, source: Datum) -> Datum:
    """Each thread gets the value of the lane of its own warp that `source` numbers.

    That is taken modulo the warp's size. An inactive lane gives whatever its register holds.
    """
    if isinstance(value, tuple):
        return map_parts(lambda part: from_lane(lanes, part, source), value)
    if len(sample_of(value)) == 1:
        return value
    workgroup = lanes.workgroup
    size = workgroup.wave_size
    threads = workgroup.warp_of * size + sample_of(source).astype(np.int64) % size
    result = rearranged(lambda array: array.take(threads, 0, mode="clip"), value)
    if source.__class__ is Unknown:
        return _with_warp_codes(lanes, tainted(result, source.codes), value)
    return result


def first_active(lanes: Lanes) -> Array:
    """The number of the lowest active lane of each thread's warp."""
    last = lanes.workgroup.wave_size - 1
    return _by_warp(lanes, np.minimum, np.where(lanes.mask, lane_ids(lanes), last))


def ballot(lanes: Lanes, predicate: Datum, first_lane: int = 0) -> Datum:
    """64 bits, one for each active lane from `first_lane` on where the predicate holds."""
    places = (lane_ids(lanes) - first_lane).astype(np.uint64)
    bits = (sample_of(predicate) & lanes.mask).astype(np.uint64) << places
    return _with_warp_codes(lanes, _by_warp(lanes, np.bitwise_or, bits), predicate)


def scan(lanes: Lanes, value: Datum, combine: Callable[..., Datum], teams: Array) -> Datum:
    """Each active lane's value, combined with those of the active lanes before it in its team."""
    order = teams[lanes.threads].argsort(kind="stable")
    members = teams[lanes.threads][order]
    ranks = np.arange(lanes.count) - members.searchsorted(members)
    rows, distance = _taken(lanes.pick(value), order), 1
    while distance <= ranks.max():
        before = _taken(rows, np.maximum(np.arange(lanes.count) - distance, 0))
        rows, distance = where(ranks >= distance, combine(before, rows), rows), 2 * distance
    return lanes.spread(_taken(rows, order.argsort()))


def reduction(lanes: Lanes, value: Datum, combine: Callable[..., Datum], teams: Array) -> Datum:
    """Of the active lanes of each team. `teams` has a number for each thread."""
    last = np.zeros(teams.max() + 1, np.int64)
    last[teams[lanes.threads]] = lanes.threads
    return _taken(scan(lanes, value, combine, teams), last[teams])


def _taken(rows: Datum, indices: Array) -> Datum:
    return rearranged(lambda array: array[indices], rows)
