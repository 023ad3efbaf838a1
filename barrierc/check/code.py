"""Turns a kernel into Python: a generator per function, which yields where its thread waits.

Each op's model writes the op's lines, once, so nothing is dispatched while threads run. No text
of the input ever enters the source; whatever is not a plain number is passed as a named constant.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from inspect import isgeneratorfunction
from types import CodeType
from typing import Any, NoReturn

from barrierc.check import machine, models
from barrierc.check.allocations import AddressSpace, Allocation
from barrierc.check.attendance import sign_in
from barrierc.check.launch import Launch
from barrierc.check.layout import (
    MOST_SCALARS,
    PRIVATE,
    SHARED,
    is_float,
    scalar_count,
    space_of,
    why_unfollowed,
)
from barrierc.check.threads import CALLED, Thread
from barrierc.check.values import FLOAT, Datum, Stuck, Undecided, Unknown
from barrierc.hardware.vendors import AMD
from barrierc.ir.builtin.spelling import number_text
from barrierc.ir.declaration import READS, WRITES
from barrierc.ir.tree import Block, Operation, Region, Value

_WIDEST_VECTOR_ACCESS = 16
_SCALARS_PER_STEP = 4


class Program:
    """The functions of one run, and the constants and buffers that they refer to."""

    def __init__(self, launch: Launch, lockstep: bool) -> None:
        self.launch = launch
        self.lockstep = lockstep
        self.addresses = AddressSpace()
        self.namespace: dict[str, Any] = {"Unknown": Unknown}
        self.assumptions: list[str] = []
        self.buffers: dict[Hashable, Allocation] = {}
        self.functions: dict[Operation, str] = {}
        self.unwritten: list[Operation] = []
        self._names: dict[int, str] = {}
        self._count = 0

    def number(self) -> int:
        self._count += 1
        return self._count

    def constant(self, datum: object) -> str:
        if datum is None or isinstance(datum, bool):
            return str(datum)
        if isinstance(datum, int):
            return f"({number_text(datum)})" if datum < 0 else number_text(datum)
        if id(datum) not in self._names:
            name = self._names[id(datum)] = f"k{self.number()}"
            self.namespace[name] = datum
        return self._names[id(datum)]

    def buffer(self, key: Hashable, allocation: Allocation) -> Allocation:
        """The one allocation for this key."""
        return self.buffers.setdefault(key, allocation)

    def dynamic_shared(self) -> Allocation:
        size = self.launch.launched_with("dynamicSharedMemorySize")
        if size is None:
            self.assumptions.append("dynamic shared memory is large enough")
        return self.buffer("dynamic", Allocation("dynamic shared memory", size, shared=True))

    def function(self, op: Operation) -> str:
        if op not in self.functions:
            self.functions[op] = f"f{self.number()}"
            self.unwritten.append(op)
        return self.functions[op]

    def define(self, code: Code) -> None:
        exec(_compiled(code.op, "\n".join(code.lines), "exec"), self.namespace)


def _compiled(op: Operation, source: str, mode: str) -> CodeType:
    """Python has limits of its own on nesting."""
    try:
        code: CodeType = compile(source, "<kernel>", mode)
    except (SyntaxError, RecursionError, MemoryError) as error:
        if isinstance(error, SyntaxError) and "too many" not in error.msg:
            raise
        message = "its loops, branches or affine expressions are nested too deeply"
        raise Stuck(op, message, "lower them with --lower-affine --convert-scf-to-cf") from None
    return code


class Code:
    """One function being written. `op` is the op at hand, and `t` names the thread in the text.

    Arguments that are strings are expressions; any others are constants.
    """

    def __init__(self, program: Program, op: Operation, is_called: bool) -> None:
        self.program = program
        self.launch = program.launch
        self.op = op
        self.lines: list[str] = []
        self.names: dict[Value, str] = {}
        self.constants: dict[Value, Datum] = {}
        self.path = ["*path"] if is_called else []  # the start of the thread's position
        self.nesting = 0  # of regions
        self.cost = 0  # steps written since the innermost loop began
        self._indent = ""
        self._loaded_in: Block | None = None  # where the last access was, if it was a load

    def line(self, text: str) -> None:
        self.lines.append(self._indent + text)

    @contextmanager
    def under(self, head: str) -> Iterator[None]:
        self.line(head + ":")
        self._indent += " "
        length = len(self.lines)
        yield
        if len(self.lines) == length:
            self.line("pass")
        self._indent = self._indent[1:]

    def temporary(self, expression: str = "") -> str:
        name = f"v{self.program.number()}"
        if expression:
            self.line(f"{name} = {expression}")
        return name

    def text(self, argument: object) -> str:
        if isinstance(argument, Value):
            return self.of(argument)
        if isinstance(argument, list):
            return f"({''.join(self.text(each) + ', ' for each in argument)})"
        return argument if isinstance(argument, str) else self.program.constant(argument)

    def quoted(self, words: str) -> str:
        return self.program.constant(words)

    def call(self, function: object, *arguments: object) -> str:
        return f"{self.text(function)}({', '.join(map(self.text, arguments))})"

    def of(self, value: Value) -> str:
        if is_float(value.type):
            return self.text(FLOAT)
        if value not in self.names:  # it is defined on the host, around a gpu.launch
            self._capture(value)
        return self.names[value]

    def _capture(self, value: Value) -> None:
        from barrierc.check.arguments import captured

        self.bind(value, captured(self, value))

    def __getitem__(self, operand: str) -> str:
        return self.of(self.op.value(operand))

    def optional(self, operand: str, default: object = None) -> str:
        """Also for an operand that only some of a model's ops have."""
        given = self.op.group(operand) if operand in self.op.definition.operands else []
        return self.text(given[0] if given else default)

    def bind(self, value: Value, datum: Datum) -> None:
        self.constants[value] = datum
        self.names[value] = self.text(datum)

    def variable(self, value: Value) -> str:
        if value not in self.names:
            self.names[value] = self.temporary()
        return self.names[value]

    def assign(self, values: Sequence[Value], expressions: Iterable[object]) -> None:
        pairs = [(v, each) for v, each in zip(values, expressions) if not is_float(v.type)]
        if pairs:
            texts = ", ".join(self.text(each) for _, each in pairs)
            self.line(f"{', '.join(self.variable(value) for value, _ in pairs)} = {texts}")

    def let(self, expression: object, value: Value | None = None) -> None:
        """Define a result that depends on the operands alone; now, if those are constant."""
        value = value or self.op.result
        if all(each in self.constants or is_float(each.type) for each in self.op.operands):
            code = _compiled(self.op, self.text(expression), "eval")
            self.bind(value, eval(code, self.program.namespace))
        else:
            self.assign([value], [expression])

    def alias(self, value: Value, result: Value | None = None) -> None:
        self.let(self.of(value), result)

    def unknown(self, source: str = "") -> Unknown:
        return Unknown(source or f"the result of '{self.op.name}'", self.op)

    def give_unknown(self, source: str = "") -> None:
        for result in self.op.results:
            self.bind(result, self.unknown(source))

    def position(self, *more: object) -> str:
        """The expression for a `threads.Position` that no other op has."""
        return self.text([*self.path, self.program.number(), *more])

    def callee_path(self) -> str:
        return self.position(CALLED)

    def keep_step(self) -> None:
        """In lockstep the lanes meet before each access, except between one load and the next."""
        if not self.program.lockstep:
            return
        op = self.op
        is_load = not op.definition.effects & WRITES and bool(op.definition.effects & READS)
        is_load &= not models.is_atomic(op)
        if not (is_load and self._loaded_in is op.block):
            self.line(f"yield from {self.call(machine.keep_step, 't', op, self.position())}")
        if self.launch.may_touch_shared(op) and not models.is_synchronizing(op):
            self.line("t.lds_steps.append(t.stamp())")
        self._loaded_in = op.block if is_load else None

    def invoke(self, function: Callable[..., Any], *arguments: object) -> str:
        """The expression that calls `function(thread, op, *arguments)`, and waits if that does."""
        call = self.call(function, "t", self.op, *arguments)
        if not isgeneratorfunction(function):
            return call
        self.line(f"t.position = {self.position()}")
        return f"yield from {call}"

    def run(self, function: Callable[..., Any], *arguments: object, only_if: str = "True") -> None:
        """Call it; what it gives is the op's result, or a tuple of them."""
        self.keep_step()
        results = self.op.results
        if only_if != "True":
            self.assign(results, [self.unknown()] * len(results))
            with self.under(f"if {self.call(_predicate, self.op, only_if)}"):
                self._run(function, arguments)
        else:
            self._run(function, arguments)

    def _run(self, function: Callable[..., Any], arguments: Sequence[object]) -> None:
        call = self.invoke(function, *arguments)
        names = ", ".join(self.variable(result) for result in self.op.results)
        self.line(f"{names} = {call}" if names else call)

    def count_access(self, pointer: Value, size: int) -> None:
        """Before gfx12, each access to global memory takes a place in the counter of LDS DMA."""
        is_old_amd = self.launch.vendor == AMD and self.launch.generation < 12
        if is_old_amd and space_of(pointer.type) not in (SHARED, PRIVATE):
            self.line(f"t.vector_accesses += {-(-size // _WIDEST_VECTOR_ACCESS)}")

    def give_up(self, message: str, help: str = "") -> None:
        """A thread that gets here cannot be followed."""
        self.line(self.call(give_up, Stuck(self.op, message, help)))
        self.give_unknown()

    def spend(self, cost: int, op: Operation) -> None:
        """Count steps, and let the other threads have a turn if this one's is over."""
        self.line(f"t.fuel -= {cost + 1}")
        self.line(f"if t.fuel < 0: yield from {self.call(machine.pause, 't', op)}")

    def require_whole_warp(self) -> None:
        self.line(self.invoke(sign_in, self.position()))

    def forbid_guesses(self) -> None:
        self.line(f"if t.guesses: {self.invoke(refuse_guess)}")

    def write(self, op: Operation) -> None:
        outer, self.op = self.op, op
        types = op.signature.operand_types + op.signature.result_types
        followed = [scalar_count(type) for type in types if not is_float(type)]
        self.cost += 1 + min(max(followed, default=0), MOST_SCALARS) // _SCALARS_PER_STEP
        if models.is_synchronizing(op):
            self.forbid_guesses()
        if reason := next(filter(None, map(why_unfollowed, types)), ""):
            self.give_up(reason)
        else:
            models.model_of(op)(self)
        if op.regions or op.name in models.CALLS:
            self._loaded_in = None
        self.op = outer

    def region(self, region: Region, results: Sequence[Value] = ()) -> None:
        """Write a region whose terminators pass their operands on to `results`."""
        from barrierc.check.blocks import write_blocks

        if len(region.blocks) > 1:
            self.assign(results, _parts(write_blocks(self, region), len(results)))
        elif region.blocks:
            self.assign(results, self.body(region))

    def body(self, region: Region) -> list[str]:
        """Write a region of one block, and give the operands of its terminator."""
        *ops, last = region.entry.ops()
        self.nesting += 1
        for op in ops:
            self.write(op)
        if last.name not in models.REGION_EXITS:
            self.write(last)
        self.nesting -= 1
        return [self.of(value) for value in last.operands]


def _parts(whole: str, count: int) -> list[str]:
    return [f"{whole}[{at}]" for at in range(count)]


def _predicate(op: Operation, condition: Datum) -> bool:
    if isinstance(condition, Unknown):
        raise Undecided(op, f"whether '{op.name}' runs", condition)
    return bool(condition)


def give_up(stuck: Stuck) -> NoReturn:
    raise stuck.with_traceback(None)


def refuse_guess(t: Thread, op: Operation) -> NoReturn:
    guess = t.guesses[-1]
    raise Undecided(guess.op, f"a branch around '{op.name}'", guess.cause)
