"""`vector.mask`. The op inside it asks for the mask, and applies it."""

from __future__ import annotations

from barrierc.ir.tree import Operation, Value
from barrierc.simulator.models import model
from barrierc.simulator.models.vector.lanes import reshaped, transposed
from barrierc.simulator.runtime.compiler import Compiler, Operand, Register
from barrierc.simulator.values.numbers import shape_of
from barrierc.simulator.values.unknown import broadcast, select


def outer_mask(op: Operation) -> Value | None:
    parent = op.parent()
    return parent.value("mask") if parent is not None and parent.name == "vector.mask" else None


def both(c: Compiler, first: Operand | None, second: Operand | None) -> Operand | None:
    """None stands for a mask that is set everywhere."""
    if first is None or second is None:
        return second if first is None else first
    return c.integer("and", first, second, 1)


def in_vector_order(c: Compiler, block: Operand, transfer: Operation) -> Register:
    """From what a transfer reads, which has the memref's order of dimensions and no repeats."""
    axes, shape = transfer.get("permutation_map").positions(), shape_of(transfer.result.type)
    read = [axis for axis in axes if axis is not None]
    order = [*map(sorted(read).index, read), *range(len(read), len(read) + len(shape) - len(axes))]
    block = transposed(c, block, order)
    if len(read) == len(axes):
        return c.register(block)
    narrow = [1 if axis is None else size for axis, size in zip(axes, shape)]
    return c.pure(broadcast, reshaped(c, block, [*narrow, *shape[len(axes) :]]), shape)


@model("vector.mask")
def mask_region(op: Operation, c: Compiler) -> None:
    results, passthru = c.inline(op.regions[0]), op.optional("passthru")
    if passthru is not None:
        inner, mask = op.regions[0].ops()[0], c.register(op.value("mask"))
        if inner.name == "vector.transfer_read":
            mask = in_vector_order(c, mask, inner)
        results = [c.pure(select, mask, results[0], passthru)]
    c.registers.update(zip(op.results, results))
