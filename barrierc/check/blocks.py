"""Regions of several blocks, and branches on unknown values.

A thread takes every side of such a branch in turn, up to where the sides join. A loop that an
unknown value ends cannot be run that way; it is skipped if nothing in it matters to the check.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from barrierc.check import models
from barrierc.check.code import Code, give_up
from barrierc.check.launch import Launch
from barrierc.check.layout import space_of, width_of
from barrierc.check.memory import UNCHECKED, forget_values
from barrierc.check.threads import Thread
from barrierc.check.values import Datum, Stuck, Undecided, Unknown, either
from barrierc.dialects.common.branches import case_values
from barrierc.ir.declaration import WRITES
from barrierc.ir.tree import Block, Operation, Region

EXIT: Final = -1
_DEEPEST_GUESSES: Final = 32

Jump = tuple[int, Datum]  # a block's number, and its arguments


def skip_loop(t: Thread, op: Operation, ops: Iterable[Operation], cause: Unknown) -> None:
    """Pass over a loop of unknown length, or else give up."""
    machine = t.machine
    if ("skippable", op) not in machine.objects:
        inner = _with_callees(machine.launch, ops)
        for each in inner:
            is_poll = models.is_atomic(each) and each.is_used()
            is_hidden = models.is_opaque(each) or models.is_foreign(machine.launch, each)
            if is_poll or is_hidden or models.is_synchronizing(each):
                raise Undecided(op, f"a loop around '{each.name}'", cause)
            if each.definition.effects and machine.launch.may_touch_shared(each):
                raise Undecided(op, "a loop around an access to shared memory", cause)
        machine.objects["skippable", op] = {
            space_of(type)
            for each in inner
            for type in each.signature.operand_types
            if each.definition.effects & WRITES
        }
        if any(space_of(type) for each in inner for type in each.signature.operand_types):
            machine.report.assume(UNCHECKED)
    forget_values(t, machine.objects["skippable", op])


def _with_callees(launch: Launch, ops: Iterable[Operation]) -> list[Operation]:
    found = [inner for op in ops for inner in op.walk()]
    seen: set[Operation] = set()
    for op in found:  # which grows
        callee = models.callee_of(launch, op)
        if callee is not None and callee not in seen:
            seen.add(callee)
            found += [inner for inner in callee.walk() if inner is not callee]
    return found


class Graph:
    """The reachable blocks, numbered so that only a loop's edges go backwards."""

    def __init__(self, region: Region) -> None:
        self.blocks = _reverse_postorder(region.entry)
        self.numbers = {block: at for at, block in enumerate(self.blocks)}
        self.successors = [
            [self.numbers[each] for each in block.successors()]
            or ([] if block.terminator().name in models.DEAD_ENDS else [EXIT])
            for block in self.blocks
        ]
        self.loops = self._find_loops()
        self._joins: dict[int, tuple[int, set[int]]] = {}

    def _find_loops(self) -> dict[int, set[int]]:
        """The blocks of each loop, by its header, outermost first."""
        predecessors: dict[int, list[int]] = {}
        for source, targets in enumerate(self.successors):
            for target in targets:
                predecessors.setdefault(target, []).append(source)
        loops = {}
        for header in range(len(self.blocks)):
            waiting = [each for each in predecessors.get(header, ()) if each >= header]
            if waiting:
                body = loops[header] = {header}
                while waiting:
                    block = waiting.pop()
                    if block not in body and block > header:
                        body.add(block)
                        waiting += predecessors[block]
        return loops

    def reachable(self, start: Sequence[int], avoiding: int | None = None) -> dict[int, int]:
        """Each block with the one it was first reached from, nearest first."""
        found = {block: block for block in start if block != avoiding}
        waiting = list(found)
        for block in waiting:
            for target in self.successors[block] if block != EXIT else ():
                if target not in found and target != avoiding:
                    found[target] = block
                    waiting.append(target)
        return found

    def join_after(self, block: int) -> tuple[int, set[int]]:
        """The first block that every way out passes, and the blocks before it."""
        if block not in self._joins:
            start, way = self.successors[block], [EXIT]
            sources = self.reachable(start)
            while sources.get(way[-1], way[-1]) != way[-1]:
                way.append(sources[way[-1]])
            join = next(each for each in reversed(way) if EXIT not in self.reachable(start, each))
            self._joins[block] = join, set(self.reachable(start, join))
        return self._joins[block]


def _reverse_postorder(entry: Block) -> list[Block]:
    """Of two sides of a branch, the first comes first."""
    order, seen, stack = [], {entry}, [(entry, list(entry.successors()))]
    while stack:
        successors = stack[-1][1]
        if not successors:
            order.append(stack.pop()[0])
        elif (successor := successors.pop()) not in seen:
            seen.add(successor)
            stack.append((successor, list(successor.successors())))
    return order[::-1]


class Fork:
    """A branch on an unknown value, whose sides a thread has not all taken yet."""

    def __init__(self, join: int, cause: Unknown, sides: list[Jump], skipped: set[int]) -> None:
        self.join = join
        self.cause = cause
        self.sides = sides  # yet to be taken
        self.skipped = skipped
        self.arguments: Datum = None  # what the sides so far bring to the join


def _fork(
    t: Thread, forks: list[Fork], graph: Graph, block: int, cause: Unknown, sides: Sequence[Jump]
) -> Jump:
    op = graph.blocks[block].terminator()
    join, between = graph.join_after(block)
    if len(t.guesses) > _DEEPEST_GUESSES:
        raise Undecided(op, "a deep nest of branches", cause)
    t.guess(op, cause)
    if block in between:
        skip_loop(t, op, (each for at in sorted(between) for each in graph.blocks[at].ops()), cause)
        forks.append(Fork(join, cause, [], between))
        count = len(graph.blocks[join].arguments) if join != EXIT else 0
        return join, (cause,) * count or cause
    forks.append(Fork(join, cause, list(sides[:0:-1]), set()))
    return sides[0]


def _rejoin(
    t: Thread, forks: list[Fork], block: int, arguments: Datum
) -> tuple[int, Datum, dict[int, Unknown]]:
    """Also gives the blocks that were skipped, whose values are now unknown."""
    skipped: dict[int, Unknown] = {}
    while forks and block in (forks[-1].join, None):
        fork = forks[-1]
        if block is not None:
            earlier = arguments if fork.arguments is None else fork.arguments
            fork.arguments = either(earlier, arguments, fork.cause)
        if fork.sides:
            t.guess_again()
            block, arguments = fork.sides.pop()
        else:
            t.settle()
            skipped.update(dict.fromkeys(forks.pop().skipped, fork.cause))
            if fork.arguments is not None:
                block, arguments = fork.join, fork.arguments
    return block, arguments, skipped


def write_blocks(c: Code, region: Region) -> str:
    """Gives the expression for the tuple of values with which the region is left."""
    if len(region.blocks) > 1:
        return _Writer(c, Graph(region)).write()
    *ops, last = region.entry.ops()
    for op in ops + [last] * (last.name not in models.RETURNS | models.REGION_EXITS):
        c.write(op)
    return c.text(list(last.operands))


class _Writer:
    """A loop that picks the next block by a binary search. A dead end sets that to None."""

    def __init__(self, c: Code, graph: Graph) -> None:
        self.c = c
        self.graph = graph
        self.block = c.temporary("0")
        self.arguments = c.temporary("()")
        self.forks = c.temporary("[]")
        self.counters = {header: c.temporary("0") for header in graph.loops}
        self.starts: dict[int, int] = {}  # the number that each loop has in a position
        self.around: dict[int, list[int]] = {}  # the headers of the loops that hold each block
        for header, body in graph.loops.items():
            for block in body:
                self.around.setdefault(block, []).append(header)
        self.is_body = (
            graph.blocks[0].parent() is c.op
            and not c.nesting
            and c.op.name.endswith(("func", "launch"))
        )

    def write(self) -> str:
        c = self.c
        c.nesting += 1
        with c.under(f"while {self.block} != {EXIT}"):
            self._choose(0, len(self.graph.blocks))
            with c.under(f"if {self.forks}"):
                call = c.call(_rejoin, "t", self.forks, self.block, self.arguments)
                c.line(f"{self.block}, {self.arguments}, skipped = {call}")
                self._forget_skipped()
            c.line(f"if {self.block} is None: {c.call(models.halt, 't', c.op)}")
        c.nesting -= 1
        return self.arguments

    def _forget_skipped(self) -> None:
        c = self.c
        for number in self.around:
            block = self.graph.blocks[number]
            values = [*block.arguments, *[result for op in block.ops() for result in op.results]]
            names = [
                c.names[each] for each in values if each in c.names and each not in c.constants
            ]
            if names:
                c.line(f"if {number} in skipped: {' = '.join(names)} = skipped[{number}]")

    def _choose(self, low: int, high: int) -> None:
        if high - low == 1:
            self._write_block(low)
            return
        middle = (low + high) // 2
        with self.c.under(f"if {self.block} < {middle}"):
            self._choose(low, middle)
        with self.c.under("else"):
            self._choose(middle, high)

    def _write_block(self, number: int) -> None:
        c, block = self.c, self.graph.blocks[number]
        outer = c.path
        *ops, last = block.ops()
        if number in self.counters:
            self.starts[number] = c.program.number()
            c.line(f"{self.counters[number]} += 1")
            c.spend(0, last)
        for header in self.around.get(number, ()):
            c.path = [*c.path, str(self.starts[header]), self.counters[header]]
        if number:
            c.assign(
                block.arguments, [f"{self.arguments}[{at}]" for at in range(len(block.arguments))]
            )
        cost = c.cost
        for op in ops:
            c.write(op)
        if number in self.around:
            c.line(f"t.fuel -= {c.cost - cost + 1}")
            c.cost = cost
        for target in self.graph.successors[number]:
            if target in self.counters and number not in self.graph.loops[target]:
                c.line(f"{self.counters[target]} = 0")
        self._leave(number, last)
        c.path = outer

    def _leave(self, number: int, op: Operation) -> None:
        c, jump = self.c, f"{self.block}, {self.arguments} ="
        sides: list[object] = [
            c.text([self.graph.numbers[target], list(op.successor_operands(at))])
            for at, target in enumerate(op.successors)
        ]
        if op.name in models.DEAD_ENDS:
            c.line(f"{self.block} = None")
        elif op.name in (models.RETURNS if self.is_body else set()) | models.REGION_EXITS:
            c.line(f"{jump} {EXIT}, {c.text(list(op.operands))}")
        elif op.name in models.RETURNS:
            c.write(op)
        elif op.name not in models.BRANCHES:
            c.line(c.call(give_up, Stuck(op, f"'{op.name}' is not modelled")))
        elif not models.BRANCHES[op.name]:
            c.line(f"{jump} {sides[0]}")
        else:
            selector = c.of(op.operands[0])
            fork = c.call(_fork, "t", self.forks, self.graph, number, selector, sides)
            c.line(f"if type({selector}) is Unknown: {jump} {fork}")
            if models.BRANCHES[op.name] == "condition":
                c.line(f"else: {jump} {sides[0]} if {selector} else {sides[1]}")
            else:
                cases = c.text({case: at + 1 for at, case in enumerate(_cases(op))})
                c.line(f"else: {jump} {c.text(sides)}[{cases}.get({selector}, 0)]")


def _cases(op: Operation) -> list[int]:
    literals = op.get("literals") if "literals" in op.definition.attributes else None
    values = case_values(op) if "case_values" in op.definition.attributes else ()
    return [
        each % (1 << width_of(op.operands[0].type))
        for each in (literals.expanded() if literals else values)
    ]
