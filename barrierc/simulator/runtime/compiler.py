"""What a model uses to turn its op into steps and blocks."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Final

import numpy as np

from barrierc.ir.cfg import post_order
from barrierc.ir.interfaces import behaviours_of
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block as SourceBlock
from barrierc.ir.tree import Operation, Region, Value
from barrierc.simulator.faults import Cause, Unsupported
from barrierc.simulator.memory.address_space import pointer_to
from barrierc.simulator.memory.allocations import Buffer
from barrierc.simulator.runtime.blocks import Block, Edge, Registers, Routine, Step
from barrierc.simulator.runtime.flow import lay_out
from barrierc.simulator.runtime.lanes import Lanes
from barrierc.simulator.runtime.memo import frozen
from barrierc.simulator.values.arithmetic import on_integers, resizing
from barrierc.simulator.values.composites import inserted
from barrierc.simulator.values.numbers import POINTER, uniform, width_of
from barrierc.simulator.values.unknown import Datum

if TYPE_CHECKING:
    from barrierc.simulator.runtime.program import Program


class Register(int):
    """The number of a register."""


WORKGROUP: Final = Register(0)  # holds the `Workgroup`, for a pure step that depends on it
_MOST_REPLACED: Final = 512  # members of one tuple that are remembered

# A value, a register, a list of operands (which makes a tuple), or anything else as a constant.
Operand = Any


class Compiler:
    """Compiles one routine. `op` is the op whose model is running."""

    def __init__(self, program: Program, function: Operation, parameters: int = 0) -> None:
        self.program = program
        self.machine = program.machine
        self.launch = program.machine.launch
        self.chip = self.launch.chip
        self.layout = self.chip.layout
        self.op = function
        self.registers: dict[Value, Register] = {}
        self.blocks: dict[SourceBlock, Block] = {}
        self._members: dict[Register, Sequence[Register]] = {}  # of the tuples that are made here
        self._replaced: dict[Register, tuple[Register, dict[int, Register]]] = {}  # in which tuple
        self.origins: dict[int, Operation] = {}  # of the step that defines each register
        self.finishers: dict[Hashable, Callable[[], None]] = {}  # run once the blocks are in order
        self.block = self.new_block(parameters)
        type = getattr(function.attribute("function_type"), "value", None)
        self.routine = Routine(self.block, self.new_block(len(getattr(type, "results", ()))))

    # Registers

    def register(self, operand: Operand) -> Register:
        if isinstance(operand, Value):
            if operand not in self.registers:
                raise Unsupported("a value from outside the kernel is not known")
            return self.registers[operand]
        if isinstance(operand, Register):
            return operand
        if isinstance(operand, list):
            return self.gather(lambda *members: members, operand)
        return self.program.new_register(operand)

    def constant(self, operand: Operand) -> Any:
        """What the operand holds in every run of the code; None if that varies."""
        return self.program.constants[self.register(operand)]

    def bind(self, value: Value, operand: Operand) -> None:
        self.registers[value] = self.register(operand)

    def define(self, operand: Operand) -> None:
        """Give the op's result, or a tuple of its results."""
        results = self.op.results
        if len(results) == 1:
            self.bind(results[0], operand)
        else:
            whole = self.register(operand)
            for at, result in enumerate(results):
                self.bind(result, self.member(whole, at))

    def gather(
        self, make: Callable[..., tuple[Datum, ...]], members: Sequence[Operand]
    ) -> Register:
        """A tuple of operands, from which `member` takes them again at no cost."""
        registers = [self.register(each) for each in members]
        whole = self.pure(make, *registers)
        self._members[whole] = registers
        return whole

    def member(self, whole: Operand, index: int) -> Register:
        register = self.register(whole)
        register, replaced = self._replaced.get(register, (register, {}))
        if index in replaced:
            return replaced[index]
        members = self._members.get(register)
        return self.pure(itemgetter(index), register) if members is None else members[index]

    def with_member(self, whole: Operand, index: int, member: Operand) -> Register:
        """A tuple with one member replaced, which `member` too takes again at no cost."""
        register = self.register(whole)
        result = self.pure(partial(inserted, path=[index]), register, member)
        first, replaced = self._replaced.get(register, (register, {}))
        if len(replaced) < _MOST_REPLACED:
            self._replaced[result] = first, {**replaced, index: self.register(member)}
        return result

    def unknown(self, type: Type, source: str, advice: str = "") -> Datum:
        """A constant of which nothing is known."""
        return self.machine.addresses.unknown(type, Cause(source, self.op, advice))

    def pointer_to(self, buffer: Buffer) -> Register:
        """To the workgroup's own copy, if there are several."""
        pointer = pointer_to(buffer)
        if self.launch.cluster == (1, 1, 1):
            return self.register(pointer)
        return self.pure(lambda workgroup: pointer + workgroup.rank_bits(buffer), WORKGROUP)

    # Steps

    def pure(self, compute: Callable[..., Datum], *operands: Operand) -> Register:
        """`compute` gives each thread's row from that thread's rows, and is run for inactive ones.

        So it must not mind garbage. If all operands are constants, it is run here and now.
        """
        inputs = [self.register(each) for each in operands]
        constants = [self.program.constants[each] for each in inputs]
        if all([each is not None for each in constants]):
            result = compute(*constants)
            is_address = isinstance(result, np.ndarray) and result.dtype is POINTER
            return self.program.new_register(frozen(result.copy()) if is_address else result)
        return self._add_step(compute, inputs, None)

    def run(self, compute: Callable[..., Datum], *operands: Operand) -> Register:
        """`compute(lanes, *values)` acts for the active lanes, and may give a value for them.

        An operand that is None is passed as None.
        """
        return self._add_step(compute, [self.register(each) for each in operands], self.op)

    def wait(self, compute: Callable[..., Datum], *operands: Operand) -> Register:
        """The same, for a step that may call `lanes.wait`. Those lanes later run it again."""
        inputs = [self.register(each) for each in operands]
        if self.block.steps:
            following = self.new_block()
            self.jump(following)
            self.block = following
        return self._add_step(compute, inputs, self.op)

    def _add_step(
        self, compute: Callable[..., Datum], inputs: list[Register], op: Operation | None
    ) -> Register:
        target = self.program.new_register(None)
        self.routine.inputs[target], self.origins[target] = inputs, self.op
        fetch: Callable[[Registers], Sequence[Any]]
        if len(inputs) > 1:
            fetch = itemgetter(*map(int, inputs))
        else:
            fetch = itemgetter(slice(inputs[0], inputs[0] + 1) if inputs else slice(0))
        self.block.steps.append(Step(compute, fetch, int(target), op))
        return target

    def refuse(self, reason: Unsupported) -> None:
        """Lanes that get here stop. The op's results are never made."""

        def stop(lanes: Lanes) -> None:
            raise reason

        reason.op = reason.op or self.op
        never = self.run(stop)
        self.branch(WORKGROUP, [])
        for result in self.op.results:
            self.bind(result, never)

    # Arithmetic on 64-bit offsets and indices

    def index(self, operand: Value | int, is_signed: bool = True) -> Register:
        """An integer of any width, or a number, in 64 bits."""
        if not isinstance(operand, Value):
            return self.register(uniform(operand))
        width = width_of(operand.type)
        extend = resizing("sext" if is_signed else "zext", width, 64)
        return self.register(operand) if width == 64 else self.pure(extend, operand)

    def integer(self, operation: str, left: Operand, right: Operand, width: int = 64) -> Register:
        """An operation of `semantics.operations`. A plain int stands for that constant."""
        first, second = [
            self.register(uniform(each, width) if type(each) is int else each)
            for each in (left, right)
        ]
        identity = {"add": 0, "mul": 1}.get(operation)
        for kept, other in ((first, second), (second, first)):
            constant = self.program.constants[other]
            if isinstance(constant, np.ndarray) and constant.tolist() == [identity]:
                return kept
        return self.pure(on_integers(operation, width), first, second)

    # Control flow

    def new_block(self, parameters: int = 0) -> Block:
        return Block(self.op, [self.program.new_register(None) for _ in range(parameters)])

    def enter(self, block: Block) -> list[Register]:
        """Go on compiling in this block. Gives its parameters."""
        self.block = block
        return [Register(each) for each in block.parameters]

    def edge(self, target: Block, arguments: Sequence[Operand] = ()) -> Edge:
        return Edge(target, [self.register(each) for each in arguments])

    def jump(self, target: Block, arguments: Sequence[Operand] = ()) -> None:
        self.branch(WORKGROUP, [self.edge(target, arguments)])

    def branch(self, selector: Operand, edges: Sequence[Edge]) -> None:
        """End the block. `selector` holds an edge's index, so for a condition false comes first.

        With no edges, it is a dead end. What is compiled next, before `enter`, is never run.
        """
        block = self.block
        block.selector, block.edges, block.op = self.register(selector), edges, self.op
        self.block = self.new_block()

    def call(self, callee: Operation, arguments: Sequence[Operand], results: int) -> list[Register]:
        block, following = self.block, self.new_block(results)
        self.jump(following, arguments)
        block.callee = callee
        return self.enter(following)

    def only_if(self, condition: Operand, emit: Callable[[], object]) -> None:
        """What `emit` compiles runs where the condition holds; in all lanes if it is None."""
        if condition is None:
            emit()
            return
        body, join = self.new_block(), self.new_block()
        self.branch(condition, [self.edge(join), self.edge(body)])
        self.enter(body)
        emit()
        self.jump(join)
        self.enter(join)

    def inline(self, region: Region, arguments: Sequence[Operand] = ()) -> list[Register]:
        """Compile a region here. Gives the operands of the terminator with which it is left."""
        outer, sources = self.op, post_order(region)[::-1]
        for argument, given in zip(region.entry.arguments, arguments):
            self.bind(argument, given)
        for source in sources[1:]:
            block = self.blocks[source] = self.new_block(len(source.arguments))
            self.registers.update(zip(source.arguments, map(Register, block.parameters)))
        exits: list[tuple[Block, list[Register]]] = []
        for source in sources:
            self.block = self.block if source is region.entry else self.blocks[source]
            for op in source.ops():
                if op.next is None and _leaves_region(op):
                    exits.append((self.block, [self.register(each) for each in op.operands]))
                else:
                    self.op = op
                    self.program.compile_op(self)
        self.op = outer
        if len(exits) == 1:
            self.block, yielded = exits[0]
            return yielded
        join = self.new_block(len(exits[0][1] if exits else outer.results))
        for self.block, yielded in exits:
            self.jump(join, yielded)
        return self.enter(join)

    def finish(self, function: Operation, arguments: Sequence[Operand]) -> Routine:
        self.inline(function.regions[0], arguments)
        self.jump(self.routine.exit)  # for a `gpu.launch`; a function has returned by now
        lay_out(self.routine)
        for finisher in self.finishers.values():
            finisher()
        return self.routine


def _leaves_region(op: Operation) -> bool:
    """Whether it hands its operands to the op around it."""
    return op.definition.is_terminator and not op.successors and not behaviours_of(op.definition)
