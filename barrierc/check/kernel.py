"""Writes the Python of a whole kernel: its start, and each function that it calls."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.check.arguments import argument, new_memref
from barrierc.check.blocks import write_blocks
from barrierc.check.code import Code, Program
from barrierc.check.launch import Launch, parameters_of
from barrierc.check.layout import SHARED
from barrierc.check.models.access import private
from barrierc.check.threads import Steps, Thread
from barrierc.check.values import Unknown
from barrierc.dialects.gpu.launch import LEVELS
from barrierc.ir.builtin.shaped import DYNAMIC, MemRefType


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


def _bind_parameters(c: Code, launch: Launch) -> None:
    for at, parameter in enumerate(parameters_of(launch.kernel)):
        name = launch.names[parameter]
        given = launch.settings.arguments.get(name, launch.launched_with("kernelOperands", at))
        c.bind(parameter, argument(c.program, name, parameter.type, given))


def _bind_buffers(c: Code, launch: Launch) -> None:
    """The workgroup has one of each shared buffer, and every thread one of each private one."""
    for space, buffers in launch.buffers.items():
        for buffer in buffers:
            name, type = f"%{launch.names[buffer]}", buffer.type
            assert isinstance(type, MemRefType)
            unknown = Unknown(f"the size of {name}")
            sizes = tuple([unknown if size == DYNAMIC else size for size in type.shape])
            if space == SHARED:
                c.bind(buffer, new_memref(name, type, sizes, True))
                c.program.buffer(buffer, c.constants[buffer][0])
            else:
                made = c.call(new_memref, c.quoted(name), type, sizes, False)
                c.assign([buffer], [c.invoke(private, made)])


def write_kernel(program: Program) -> Callable[[Thread], Steps]:
    """Gives the function that runs one thread."""
    launch = program.launch
    c = Code(program, launch.kernel, is_called=False)
    with c.under("def kernel(t, path=())"):
        if launch.kernel.name == "gpu.launch":
            _bind_launch_indices(c, launch)
        _bind_parameters(c, launch)
        _bind_buffers(c, launch)
        _write_body(c)
    program.define(c)
    while program.unwritten:
        function = program.unwritten.pop()
        c = Code(program, function, is_called=True)
        parameters = [c.variable(each) for each in function.regions[0].entry.arguments]
        with c.under(f"def {program.functions[function]}({', '.join(['t', 'path', *parameters])})"):
            _write_body(c)
        program.define(c)
    program.addresses.lay_out(list(dict.fromkeys(program.buffers.values())))
    kernel: Callable[[Thread], Steps] = program.namespace["kernel"]
    return kernel


def _write_body(c: Code) -> None:
    c.line("guesses = len(t.guesses)")  # a return may not leave a later one open
    c.spend(0, c.op)
    results = write_blocks(c, c.op.regions[0])
    c.line(f"t.fuel -= {c.cost}")
    c.line(f"return {results}")
