"""What the entry block of a kernel is given besides its arguments: ids and buffers."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.gpu.functions import buffers_of
from barrierc.dialects.gpu.launch import LEVELS, launch_buffers
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.models.gpu.ids import by_axis
from barrierc.simulator.models.memref.access import declared_memref
from barrierc.simulator.names import argument_names
from barrierc.simulator.runtime.compiler import Compiler, Register

_LEVELS = {
    "threads": ("LocalInvocationId", "WorkgroupSize"),
    "blocks": ("WorkgroupId", "NumWorkgroups"),
    "clusters": ("cluster", "cluster size"),
}


def entry_arguments(kernel: Operation, c: Compiler) -> list[Register]:
    arguments = kernel.regions[0].entry.arguments
    finder = {"gpu.launch": launch_buffers, "gpu.func": buffers_of}.get(kernel.name)
    buffers = {} if finder is None else finder(kernel)
    names = argument_names(kernel, None)
    for memory, values in buffers.items():
        for value in values:
            assert isinstance(value.type, MemRefType)
            c.bind(value, declared_memref(c, value, f"%{names[value]}", value.type, memory))
    if kernel.name == "gpu.launch":
        _bind_indices(c, arguments[: len(arguments) - sum(map(len, buffers.values()))])
    return [c.register(each) for each in arguments]


def _bind_indices(c: Compiler, indices: Sequence[Value]) -> None:
    for level, (_, *starts) in LEVELS.items():
        for start, quantity in zip(starts, _LEVELS[level]):
            for axis, index in enumerate(indices[start : start + 3]):
                c.bind(index, by_axis(c, quantity, axis) if index.is_used() else c.index(0))
