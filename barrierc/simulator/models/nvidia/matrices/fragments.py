"""Which lane of a warp holds which element of a matrix (PTX ISA, "Matrix Fragments")."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from math import prod
from typing import Final

import numpy as np

from barrierc.hardware.chip import WARP_SIZE
from barrierc.ir.terms import Type
from barrierc.simulator.models.nvidia.matrices.elements import reinterpreted
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.composites import members_of
from barrierc.simulator.values.numbers import Array, dtype_of, shape_of
from barrierc.simulator.values.products import Layout
from barrierc.simulator.values.unknown import Datum, Unknown, marked, rearranged

LANE: Final = np.arange(WARP_SIZE)[:, None]
QUAD: Final = LANE // 4  # PTX's groupID
IN_QUAD: Final = LANE % 4


@cache
def quad_layout(rows: int, columns: int, run: int, copies: int = 1) -> Layout:
    """Nearly all fragments are so: a quad has every eighth row, and its lanes take turns at it.

    A lane holds `run` neighbours, then those eight rows down, and so on; then further right.
    """
    turn, within = np.divmod(np.tile(np.arange(rows * columns // WARP_SIZE), copies), run)
    across, down = np.divmod(turn, rows // 8)
    return Layout(8 * down + QUAD, (4 * across + IN_QUAD) * run + within)


def accumulator_layout(rows: int, columns: int) -> Layout:
    return quad_layout(rows, columns, 2)


def fragments_in(lanes: Lanes, registers: Sequence[Datum]) -> Datum:
    """Registers of one type, end to end in a row for each active lane."""

    def join(*arrays: Array) -> Array:
        whole = np.empty((len(arrays), len(lanes.mask), *arrays[0].shape[1:]), arrays[0].dtype)
        for at, array in enumerate(arrays):
            whole[at] = array
        active = whole if lanes.is_everyone else whole[:, lanes.threads]
        return active.swapaxes(0, 1).reshape(lanes.count, -1)

    return rearranged(join, *registers)


class RegisterTypes:
    """A struct of registers of one type, or a single one."""

    def __init__(self, type: Type) -> None:
        members = members_of(type)
        self.is_struct = members is not None
        self.dtype = dtype_of((members or [type])[0])
        self.shape = shape_of((members or [type])[0])

    def holding(self, lanes: Lanes, fragments: Datum) -> Datum:
        """The inverse of `fragments_in`."""

        def cut(array: Array) -> Array:
            registers = array.reshape(len(array), array.shape[1] // prod(self.shape), *self.shape)
            return np.ascontiguousarray(registers.swapaxes(0, 1))

        whole = rearranged(cut, lanes.spread(reinterpreted(fragments, self.dtype)))
        if whole.__class__ is not Unknown:
            registers = tuple(whole)
        elif whole.codes.__class__ is int:
            registers = tuple([Unknown(sample, whole.codes) for sample in whole.sample])
        else:
            registers = tuple(map(marked, whole.sample, whole.codes))
        return registers if self.is_struct else registers[0]
