"""Further contents for the buffers that nobody described, where one sample cannot speak for all."""

from __future__ import annotations

from typing import Final

import numpy as np

from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import IntegerType
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation
from barrierc.semantics.operations import operation_of
from barrierc.simulator.memory.allocations import sample_contents
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.values.numbers import UNSIGNED, Array

_MOST_CONSTANTS: Final = 4
_SMALL: Final = 8


def further_samples(machine: Machine) -> list[Array]:
    """For the launch that `machine` has run. Those that are likeliest to differ come first."""
    samples = []
    if machine.relies_on_samples or machine.is_steered_by_data:
        samples += [sample_contents(1), _drawn(list(range(_SMALL)), 4), sample_contents(2)]
    if machine.is_steered_by_data:
        kernel = machine.launch.kernel
        constants = compared_constants(kernel)[:_MOST_CONSTANTS]
        choices = [([number], size) for number, size in constants]
        for size in {size for _, size in constants}:
            near = [n + step for n, each in constants if each == size for step in (-1, 0, 1)]
            choices.append((near, size))
        # A small negative integer is a NaN as a float, on which copies of a reduction disagree.
        if any(operation_of(op) == "fcmp" for op in kernel.walk()):
            choices = [([max(each, 0) for each in numbers], size) for numbers, size in choices]
        samples += [_drawn(numbers, size) for numbers, size in choices]
    return samples


def compared_constants(kernel: Operation) -> list[tuple[int, int]]:
    """The integers against which it tests what it has loaded, each with its size in bytes."""
    found: dict[tuple[int, int], None] = {}
    loaded: set[Operation | None] = set()  # ops whose results follow from a load
    for op in kernel.walk():
        if "load" in op.name.lower() or any(each.op in loaded for each in op.operands):
            loaded.add(op)
        if op in loaded and operation_of(op) == "icmp":
            for operand in op.operands:
                type, number = element_of(operand.type), constant_integer(operand)
                size = type.width // 8 if isinstance(type, IntegerType) else 8
                if number is not None and size in UNSIGNED:
                    found[number, size] = None
    return list(found)


def _drawn(numbers: list[int], size: int) -> Array:
    """As many bytes as any sample has, of integers that are picked from `numbers`."""
    choices = np.array([each % (1 << 8 * size) for each in numbers], UNSIGNED[size])
    picked: Array = np.random.default_rng(0).choice(choices, len(sample_contents(0)) // size)
    return picked.view(np.uint8)
