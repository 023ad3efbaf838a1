"""Threads of one workgroup that are at the same place, and take their steps together."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from barrierc.ir.tree import Operation
from barrierc.simulator.faults import Label, Undecided
from barrierc.simulator.runtime.blocks import Block
from barrierc.simulator.runtime.polls import Poll, classify
from barrierc.simulator.values.numbers import POINTER, Array
from barrierc.simulator.values.unknown import (
    PERHAPS_GARBAGE,
    Datum,
    Unknown,
    code_array,
    map_parts,
    marked,
    rearranged,
    where,
    worst_code,
)

if TYPE_CHECKING:
    from barrierc.simulator.runtime.speculation import Speculation
    from barrierc.simulator.runtime.workgroup import Workgroup

Position = tuple[int, ...]  # the index of each calling block, and then that of the present one


class WaitCondition:
    """Whatever lanes can wait for. Once woken, they try their step again."""

    is_global = False  # a workgroup that has not started yet could end the wait

    def __init__(self) -> None:
        self.waiters: list[Lanes] = []

    def state(self) -> str:
        """Such as "@full is in phase 2, 3 of 4 arrivals"."""
        raise NotImplementedError

    def labels(self) -> list[Label]:
        """The ops that explain why it stays so."""
        return []

    def wake(self) -> None:
        waiters, self.waiters = self.waiters, []
        for lanes in waiters:
            lanes.workgroup.resume(lanes)


class Lanes:
    """`mask` has a flag for each thread of the workgroup, and `threads` lists those that are set.

    Both are replaced, never changed. `op` is the op whose step they are taking.
    """

    def __init__(
        self, workgroup: Workgroup, mask: Array, block: Block, callers: tuple[Block, ...] = ()
    ) -> None:
        self.workgroup = workgroup
        self.machine = workgroup.machine
        self.block = block
        self.callers = callers
        self.op: Operation = block.op
        self.speculation: Speculation | None = None
        self.has_given_up = False  # a poll of theirs has waited, and nothing else can run
        self.has_turn = False  # at an atomic, under a schedule
        self.set_mask(mask)

    def set_mask(self, mask: Array) -> None:
        self.mask = mask
        self.threads, self._rows = self.machine.memo.threads_of(mask)
        self.count = len(self.threads)
        self.is_everyone = self.count == len(mask)

    @property
    def position(self) -> Position:
        if not self.callers:
            return (self.block.index,)
        return (*[each.index for each in self.callers], self.block.index)

    def split_off(self, mask: Array) -> Lanes:
        """Those of `mask`, which has a flag for each thread, leave to form a group of their own."""
        part = Lanes(self.workgroup, self.mask & mask, self.block, self.callers)
        part.op, part.speculation = self.op, self.speculation
        self.set_mask(self.mask ^ part.mask)
        return part

    def flags(self, threads: Array) -> Array:
        """A mask with these threads set."""
        mask = np.zeros(len(self.mask), bool)
        mask[threads] = True
        return mask

    # Between values, which have a row for each thread, and rows for the active lanes

    def pick(self, value: Datum) -> Datum:
        """A row for each active lane."""
        if value.__class__ is np.ndarray:
            if value.dtype is POINTER and value.base is None and not value.flags.writeable:
                return self.machine.memo.rows(value, self.threads)
            return self._picked(value)
        if isinstance(value, tuple):
            return map_parts(self.pick, value)
        return rearranged(self._picked, value)

    def _picked(self, array: Array) -> Array:
        if len(array) == 1:
            return array if self.count == 1 else array.repeat(self.count, 0)
        return array if self.is_everyone else array.take(self.threads, 0)

    def spread(self, rows: Datum) -> Datum:
        """The inverse of `pick`."""
        if self.is_everyone:
            return rows
        if rows.__class__ is np.ndarray:
            return self._spread(rows)
        if isinstance(rows, tuple):
            return map_parts(self.spread, rows)
        return rearranged(self._spread, rows)

    def _spread(self, rows: Array) -> Array:
        whole = np.zeros((len(self.mask), *rows.shape[1:]), rows.dtype)
        whole[self._rows] = rows
        return whole

    def assign(self, register: int, value: Datum) -> None:
        registers = self.workgroup.registers
        if self.count == self.workgroup.live_count or registers[register] is None:
            registers[register] = value
        else:
            registers[register] = where(self.mask, value, registers[register])

    # What the kernel does with unknown values

    def used(self, rows: Datum, threads: Array) -> Datum:
        """Rows, one for each of `threads`, that steer the kernel or leave it. Reports garbage."""
        if rows.__class__ is not Unknown or worst_code(rows) < PERHAPS_GARBAGE:
            return rows
        codes = code_array(rows)
        self.machine.note_garbage(self, threads, codes.reshape(len(threads), -1).max(1))
        return marked(rows.sample, np.where(codes > PERHAPS_GARBAGE + 1, 0, codes), rows.bounds)

    def known(self, value: Datum, what: str) -> Array:
        """A row for each active lane. Raises `Undecided`, which names `what`, if any is unknown."""
        return self.certain(self.pick(value), self.threads, what)

    def certain(self, rows: Datum, threads: Array, what: str) -> Array:
        """The same, for rows of which each belongs to one of `threads`."""
        rows = self.used(rows, threads)
        if rows.__class__ is Unknown:
            raise Undecided(what, self.machine.addresses.causes[worst_code(rows)])
        known: Array = rows
        return known

    def distinct(self, what: str, *scalars: Datum) -> list[tuple[Array, list[int]]]:
        """The active threads, in groups that agree on some known integers, with those integers."""
        if all([each.__class__ is np.ndarray and len(each) == 1 for each in scalars]):
            return [(self.threads, [int(each[0]) for each in scalars])]
        columns = [self.known(each, what) for each in scalars]
        if self.count == 1 or all((column == column[0]).all() for column in columns):
            return [(self.threads, [int(column[0]) for column in columns])]
        groups: dict[tuple[int, ...], list[int]] = {}
        for thread, *key in zip(self.threads.tolist(), *[each.tolist() for each in columns]):
            groups.setdefault(tuple(key), []).append(thread)
        return [(np.array(threads), list(map(int, key))) for key, threads in groups.items()]

    def parts(self, what: str, *scalars: Datum) -> Iterator[tuple[Lanes, list[int]]]:
        """The same, each as a group of its own for the time being, which may wait."""
        groups = self.distinct(what, *scalars)
        for threads, numbers in groups:
            part = self if len(groups) == 1 else self.split_off(self.flags(threads))
            yield part, numbers
            if part is not self:
                self.set_mask(self.mask | part.mask)

    def require_certain(self) -> None:
        """For an op that synchronizes, which cannot be tried on both sides of a branch."""
        if self.speculation is not None:
            speculation = self.speculation
            raise Undecided(f"a branch around '{self.op.name}'", speculation.cause, speculation.op)

    # Waiting, which only the step of `Compiler.wait` may do

    def wait(self, threads: Array, condition: WaitCondition, is_poll: bool = False) -> None:
        """These threads leave the group, and try the step again when the condition wakes them.

        So do those in a poll when nothing else can run, and then with `has_given_up` set.
        """
        self.require_certain()
        self.workgroup.suspend(self.split_off(self.flags(threads)), condition, is_poll)

    def poll(self) -> Poll:
        """What the step that they are taking, if it reads a flag or a barrier, is for."""
        polls, key = self.machine.program.polls, (self.block, self.callers)
        if key not in polls:
            polls[key] = classify(*key)
        return polls[key]

    def note(self, threads: Array, kind: str, phase: Hashable, text: str = "") -> None:
        """Tell the monitor of a synchronization, and remember it as the threads' last."""
        if self.machine.monitor.is_active:
            self.workgroup.last_sync[threads] = self.op
            self.machine.monitor.event(self, threads, kind, phase, text or self.op.name)
