"""What a kernel starts with: its arguments and its buffers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import prod

from barrierc.check.allocations import Allocation
from barrierc.check.code import Code, Program
from barrierc.check.launch import BadSettings, Launch, parameters_of
from barrierc.check.layout import SHARED, is_pointer, size_of, space_of
from barrierc.check.threads import Steps, Thread
from barrierc.check.values import Datum, Unknown
from barrierc.dialects.gpu.launch import LEVELS
from barrierc.ir.shaped import DYNAMIC, MemRefType
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Value
from barrierc.ir.types import FloatType, bit_width

_DISTINCT = "distinct buffer arguments do not overlap"


def dense_strides(sizes: Sequence[Datum], element_size: int) -> tuple[Datum, ...]:
    return tuple([element_size * prod(sizes[at + 1 :]) for at in range(len(sizes))])


def new_memref(name: str, type: MemRefType, sizes: Sequence[Datum], shared: bool) -> Datum:
    """A memref on an allocation of its own."""
    element = size_of(type.element)
    strides, offset = dense_strides(sizes, element), 0
    is_dense = type.layout is None or type.layout.is_identity()
    if not is_dense:
        unknown = Unknown(f"the layout of {name}")
        steps, first = type.strides_and_offset() or ((DYNAMIC,) * type.rank, 0)
        strides = tuple([unknown if step == DYNAMIC else step * element for step in steps])
        offset = 0 if first == DYNAMIC else first * element
    end = offset + element + sum([(size - 1) * stride for size, stride in zip(sizes, strides)])
    is_sized = isinstance(end, int)
    shape = sizes if is_dense and is_sized else ()
    allocation = Allocation(
        name, max(end, 0) if is_sized else None, shared, shape, element if shape or not sizes else 0
    )
    return allocation, offset, tuple(sizes), strides, 0


def _numbers(name: str, given: int | str, count: int) -> list[int]:
    words = {"true": "1", "false": "0"}.get(str(given).lower(), str(given))
    try:
        numbers = [int(word, 0) for word in (words.split("x") if count > 1 else [words])]
    except ValueError:
        numbers = []
    if len(numbers) != count:
        wanted = "an integer" if count == 1 else f"{count} sizes joined by 'x'"
        raise BadSettings(f"argument '{name}' takes {wanted}, not '{given}'")
    return numbers


def _argument(program: Program, name: str, type: Type, given: int | str | None) -> Datum:
    if given is not None:
        program.assumptions.append(f"%{name} is {given}")
    if isinstance(type, MemRefType) and type.ranked:
        shape = "x".join(["N"] * type.rank)
        unknown = Unknown(f"the size of %{name}", advice=f"pass --arg {name}={shape}")
        sizes: list[Datum] = [unknown if size == DYNAMIC else size for size in type.shape]
        if given is not None:
            sizes = _numbers(name, given, type.rank)
            if any(new < 0 or old not in (new, DYNAMIC) for old, new in zip(type.shape, sizes)):
                raise BadSettings(f"argument '{name}' has type {type}, and cannot be {given}")
        datum = new_memref(f"%{name}", type, sizes, space_of(type) == SHARED)
    elif is_pointer(type):
        size = None if given is None else _numbers(name, given, 1)[0]
        datum = Allocation(f"%{name}", size, space_of(type) == SHARED), 0
    elif given is None or isinstance(type, FloatType):
        return Unknown(f"the argument %{name}", advice=f"pass --arg {name}=VALUE")
    else:
        (number,), width = _numbers(name, given, 1), bit_width(type)
        if not width or not -(1 << width >> 1) <= number < 1 << width:
            raise BadSettings(f"argument '{name}' has type {type}, and cannot be {given}")
        return number % (1 << width)
    program.assumptions.append(_DISTINCT)
    program.buffer(datum[0], datum[0])
    return datum


def captured(c: Code, value: Value) -> Datum:
    """A value that a gpu.launch takes from the host code around it."""
    number = constant_integer(value)
    if number is not None:
        return number % (1 << bit_width(value.type))
    name = c.launch.names.get(value, "host")
    datum = _argument(c.program, name, value.type, c.launch.settings.arguments.get(name))
    if isinstance(datum, Unknown) and value not in c.launch.names:
        return Unknown("a value that the host computes", value.op)
    return datum


def _bind_launch_indices(c: Code, launch: Launch) -> None:
    arguments = launch.kernel.regions[0].entry.arguments
    launch.reads_workgroup = any(id.is_used() for id in arguments[:3])
    indices = len(arguments) - sum(map(len, launch.buffers.values()))
    for level, (_, first_id, first_size) in LEVELS.items():
        for axis in range(3 if first_id < indices else 0):
            id, size = arguments[first_id + axis], arguments[first_size + axis]
            if level == "threads":
                c.assign([id], [c.call(launch.thread_id, "t.number", axis)])
                c.bind(size, launch.block[axis])
            else:
                c.bind(id, launch.workgroup[axis] if level == "blocks" else 0)
                c.bind(size, (launch.grid if level == "blocks" else launch.cluster)[axis])


def write_kernel(program: Program) -> Callable[[Thread], Steps]:
    launch = program.launch
    c = Code(program, launch.kernel, is_called=False)
    with c.under("def kernel(t, path=())"):
        if launch.kernel.name == "gpu.launch":
            _bind_launch_indices(c, launch)
        for at, argument in enumerate(parameters_of(launch.kernel)):
            name = launch.names[argument]
            given = launch.settings.arguments.get(name, launch.launched_with("kernelOperands", at))
            c.bind(argument, _argument(program, name, argument.type, given))
        for space, buffers in launch.buffers.items():
            for buffer in buffers:
                assert isinstance(buffer.type, MemRefType)
                name, type = f"%{launch.names[buffer]}", buffer.type
                if space == SHARED:
                    c.bind(buffer, new_memref(name, type, type.shape, True))
                    program.buffer(buffer, c.constants[buffer][0])
                else:
                    c.assign(
                        [buffer], [c.call(new_memref, c.quoted(name), type, type.shape, False)]
                    )
        _write_body(c)
    program.define(c)
    while program.unwritten:
        function = program.unwritten.pop()
        c = Code(program, function, is_called=True)
        parameters = [c.variable(argument) for argument in function.regions[0].entry.arguments]
        with c.under(f"def {program.functions[function]}({', '.join(['t', 'path', *parameters])})"):
            _write_body(c)
        program.define(c)
    program.addresses.lay_out(list(dict.fromkeys(program.buffers.values())))
    kernel: Callable[[Thread], Steps] = program.namespace["kernel"]
    return kernel


def _write_body(c: Code) -> None:
    from barrierc.check.blocks import write_blocks

    c.line("guesses = len(t.guesses)")
    c.spend(len(c.op.regions[0].entry.ops()), c.op)
    c.line(f"return {write_blocks(c, c.op.regions[0])}")
