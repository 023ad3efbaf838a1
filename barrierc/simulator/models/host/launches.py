"""What host code does with the device. Each op is over when the next starts, `async` or not."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.analysis.kernels import FUNCTIONS, Extent, extent
from barrierc.dialects.gpu.launch import BLOCK, CLUSTER, GRID, captured_values, sizes_of
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.launch import KernelStart
from barrierc.simulator.memory.typed import Codec
from barrierc.simulator.models import model
from barrierc.simulator.models.host.streams import await_dependencies, give_token, job, transfer
from barrierc.simulator.models.memref import access
from barrierc.simulator.models.memref.allocation import allocated, free
from barrierc.simulator.models.memref.copies import copy, fill_elements, strided_element_size
from barrierc.simulator.runtime.compiler import Compiler, Operand
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.values.arithmetic import resizing
from barrierc.simulator.values.memrefs import BASE
from barrierc.simulator.values.numbers import width_of
from barrierc.simulator.values.unknown import Datum, worst_code


@model("gpu.host_register gpu.host_unregister gpu.set_default_device")
def nothing(op: Operation, c: Compiler) -> None:
    """The host and the device share one memory."""


@model("gpu.alloc")
def alloc(op: Operation, c: Compiler) -> None:
    memref = op.results[0]
    c.bind(memref, allocated(c, access.memref_type(memref), op.group("dynamicSizes")))
    await_dependencies(op, c)


@model("gpu.dealloc")
def dealloc(op: Operation, c: Compiler) -> None:
    with transfer(op, c):
        c.run(free, c.member(op.value("memref"), BASE))


@model("gpu.memcpy")
def memcpy(op: Operation, c: Compiler) -> None:
    with transfer(op, c):
        copy(c, op.value("src"), op.value("dst"))


def fill(c: Compiler, memref: Value, value: Value) -> None:
    data = c.pure(Codec(c.layout, value.type).pack, value)
    c.run(fill_elements, strided_element_size(c, memref), memref, data)


@model("gpu.memset")
def memset(op: Operation, c: Compiler) -> None:
    with transfer(op, c):
        fill(c, op.value("dst"), op.value("value"))


def _numbers(values: Sequence[Datum]) -> list[int] | None:
    return None if worst_code(tuple(values)) else [int(each[0]) for each in values]


def _extent(values: Sequence[Datum]) -> Extent | None:
    numbers = _numbers(values)
    return extent(numbers) if numbers else None


def _start(op: Operation, c: Compiler, kernel: Operation, given: Mapping[Value, Operand]) -> None:
    def start(lanes: Lanes, values: Datum, shared: Datum, *levels: Datum) -> None:
        lanes.require_certain()
        block, grid, cluster = map(_extent, levels)
        size = _numbers(shared) if shared else [0]
        arguments = dict(zip(given, values))
        asked = KernelStart(op, kernel, arguments, block, grid, cluster, size[0] if size else None)
        lanes.machine.start_kernel(asked)

    levels = [sizes_of(op, names) for names in (BLOCK, GRID, CLUSTER)]
    stream, shared = list(op.group("asyncObject")), list(op.group("dynamicSharedMemorySize"))
    with job(c, [*give_token(op, c), *stream], [*op.group("asyncDependencies"), *stream]):
        c.run(start, list(given.values()), shared, *levels)


@model("gpu.launch")
def launch(op: Operation, c: Compiler) -> None:
    """The body also gets what the host's casts were made from, since it may undo them."""
    taken = captured_values(op)
    for value in taken:  # which grows
        if cast := value.defined_by("builtin.unrealized_conversion_cast"):
            taken += [each for each in cast.operands if each not in taken]
    _start(op, c, op, {each: each for each in taken if each in c.registers})


def _lowered(c: Compiler, operand: Value, is_bare: bool) -> list[Operand]:
    """As a kernel takes it that is already in the llvm dialect."""
    if not isinstance(operand.type, MemRefType):
        return [operand]
    base = c.member(operand, BASE)
    if is_bare:
        return [base]
    strides, offset = access.strides_and_offset(c, operand)
    return [base, base, offset, *access.sizes_of(c, operand), *strides]


@model("gpu.launch_func")
def launch_function(op: Operation, c: Compiler) -> None:
    kernel = c.program.symbols.lookup(op, op.get("kernel"))
    if kernel is None or kernel.name not in FUNCTIONS or not kernel.regions[0].blocks:
        raise Unsupported(f"the kernel {op.get('kernel')} has no body here")
    parameters = kernel.regions[0].entry.arguments[: len(kernel.get("function_type").inputs)]
    operands: list[Operand] = list(op.group("kernelOperands"))
    if not any(isinstance(each.type, MemRefType) for each in parameters):
        is_bare = len(operands) == len(parameters)
        operands = [part for each in operands for part in _lowered(c, each, is_bare)]
    if len(operands) != len(parameters):
        raise Unsupported("the operands of this launch do not fit its kernel's parameters")
    given: dict[Value, Operand] = {
        parameter: _narrowed(c, operand, parameter)
        for parameter, operand in zip(parameters, operands)
    }
    _start(op, c, kernel, given)


def _narrowed(c: Compiler, operand: Operand, parameter: Value) -> Operand:
    """The device's indices may have fewer bits than the host's."""
    is_index = not isinstance(operand, Value) or operand.type is INDEX
    width = width_of(parameter.type)
    return c.pure(resizing("trunc", 64, width), operand) if is_index and width < 64 else operand
