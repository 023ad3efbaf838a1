"""Finds how each kernel is launched, by running the host code that leads there where that works."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Final

from barrierc.analysis.kernels import FUNCTIONS, Extent, extent
from barrierc.analysis.underlying_objects import viewed
from barrierc.check.overlaps import Footprint, Overlaps, footprint_in
from barrierc.check.static_order import has_branching_order, launches_beside_accesses
from barrierc.dialects.gpu.launch import BLOCK, CLUSTER, GRID, captured_values, sizes_of
from barrierc.hardware.address_spaces import address_space_of
from barrierc.ir.cfg import blocks_in_loops
from barrierc.ir.symbols import symbol_name, symbol_references
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.budget import Budget, Progress
from barrierc.simulator.faults import Cause, Finding, Halt, Unsupported
from barrierc.simulator.launch import KernelStart
from barrierc.simulator.launching.arguments import Arguments, Slot, parameters_of, supplied
from barrierc.simulator.launching.buffers import GivenBuffers
from barrierc.simulator.launching.planning import Input
from barrierc.simulator.memory.address_space import AddressSpace
from barrierc.simulator.monitor import Monitor
from barrierc.simulator.names import result_name
from barrierc.simulator.runtime.execution import execute
from barrierc.simulator.runtime.machine import Machine
from barrierc.simulator.values.numbers import uniform, width_of
from barrierc.simulator.values.unknown import Datum, codes_of, sample_of

_REPEATS_CHECKED: Final = 2  # of one launch with the same values; the second sees the first's work
_MOST_WAYS: Final = 256  # in which one op launches
_SHARE_OF_HOST: Final = 16  # host code may take one part in so many of the budget
_REPEATED: Final = (
    "a launch that is repeated with the same arguments acts as it did the second time"
)

_UNFOLLOWED: Final = "this launch may run beside {}, in host code that could not be followed"

CheckLaunch = Callable[[KernelStart, AddressSpace], Machine | None]


class HostWalk:
    """Runs each of `roots`, the host functions that nothing calls and that lead to a launch.

    Their arguments are unknown unless the settings give them.
    """

    def __init__(
        self,
        input: Input,
        kernels: Sequence[Operation],
        check_launch: CheckLaunch,
        leave_gap: Callable[[Operation, Finding], None],
        progress: Progress | None,
    ) -> None:
        self.input = input
        self.kernels = kernels
        self.check_launch = check_launch
        self.leave_gap = leave_gap
        self.progress = progress
        is_described = bool(input.settings.positional or input.settings.bindings)
        self.launches = {
            op: kernel
            for kernel in kernels
            for op in input.kernels.launches_of(kernel)
            if op is kernel or not is_described
        }
        self.roots = _roots(input, list(self.launches))
        self._repeats: Counter[Hashable] = Counter()
        self._ways: Counter[Operation] = Counter()
        self._written: dict[Operation, set[int]] = {}  # the buffers that each op's kernel writes
        self._footprints: dict[Hashable, Footprint] = {}  # by the keys of `_repeats`

    def run(self) -> Iterator[KernelStart]:
        """Checks the launches that it reaches, and then gives those that it may have missed."""
        missed = set(self.launches)
        doubted: set[Operation] = set()
        for root, launches in self.roots.items():
            self._ways.clear()
            host = self._run_host(root)
            missed -= set(self._ways)
            if host.has_lost_threads or host.has_halted:
                unsure = [op for op in launches if not self._ways[op] or _may_repeat(op, root)]
                doubted.update(unsure)
                self._doubt_order(root, launches, unsure)
        for kernel in self.kernels:
            launches = [op for op in self.input.kernels.launches_of(kernel) if op in self.launches]
            if not launches:
                yield KernelStart(kernel, kernel, {})
            yield from (_stated_start(op, kernel) for op in launches if op in missed | doubted)

    def _doubt_order(
        self, root: Operation, launches: Sequence[Operation], unsure: Sequence[Operation]
    ) -> None:
        may_repeat = partial(_may_repeat, root=root)
        functions = _called_from(root, self.input)
        has_branches = has_branching_order(functions, may_repeat)
        rivals = dict.fromkeys(launches_beside_accesses(functions, has_branches), "a use of memory")
        if has_branches and (len(launches) > 1 or may_repeat(launches[0])):
            rivals |= dict.fromkeys(unsure, "another")
        for op in launches:
            if op in rivals:
                gap = Unsupported(_UNFOLLOWED.format(rivals[op]))
                self.leave_gap(self.launches[op], gap.as_finding(op))

    def _run_host(self, root: Operation) -> Machine:
        settings, names = self.input.settings, self.input.names(root)
        if not any(op.name == "gpu.launch" and op in self.launches for op in root.walk()):
            theirs = {name for each in self.kernels for name in self.input.names(each).values()}
            own = settings.arguments.keys() - theirs & set(names.values())
            settings = settings._replace(arguments={name: settings.arguments[name] for name in own})
        budget = Budget(settings.max_steps, self.progress)
        budget.max_steps = -(-settings.max_steps // _SHARE_OF_HOST)
        host = Machine(self.input.host_launch(root), AddressSpace(budget), Monitor())
        host.allows_unknown = True
        overlaps = Overlaps(host, self.leave_gap)
        host.start_kernel = lambda each: overlaps.add_launch(each, self._start_kernel(host, each))
        arguments = Arguments(host, GivenBuffers(host.addresses, settings))
        try:
            givens = supplied(settings, names, parameters_of(root))
            execute(host, {each: arguments.parameter(each, *givens[each]) for each in givens})
        except Unsupported:
            host.has_lost_threads = True
        return host

    def _start_kernel(self, host: Machine, start: KernelStart) -> Footprint:
        """The host goes on with the kernel's results, or with unknown data where they would be."""
        op, memory = start.op, host.addresses
        code = memory.causes.code(Cause("what an earlier kernel writes", op))
        reached = _reached(memory, start)
        if op not in self.launches:
            memory.blur(reached, code)
            return Footprint(reached, reached)
        sizes = start.block, start.grid, start.cluster, start.shared_bytes
        key = op, sizes, _digest(tuple(start.given.values()))
        self._repeats[key] += 1
        self._ways[op] += self._repeats[key] == 1 or not self._ways[op]
        if self._ways[op] > _MOST_WAYS:
            raise Halt
        machine = None
        if self._repeats[key] <= _REPEATS_CHECKED:
            notes = list(host.assumptions)
            if self._repeats[key] > 1:
                notes.append(_REPEATED)
            machine = self.check_launch(start._replace(assumptions=notes), memory)
        if machine is None:
            memory.blur(self._written.get(op, reached), code)
            return self._footprints.get(key, Footprint(reached, reached))
        memory.take_symbols(machine.addresses)
        if _has_results(machine, start):
            self._written[op] = memory.take_writes(machine.addresses)
        else:
            memory.blur(_reached(memory, start), code)
        self._footprints[key] = footprint_in(machine.addresses)
        return self._footprints[key]


def _has_results(machine: Machine, start: KernelStart) -> bool:
    """Whether the run has left in memory what the launch would."""
    is_as_asked = (machine.launch.block, machine.launch.grid) == (start.block, start.grid)
    is_in_doubt = machine.findings or machine.accepted or machine.gaps or machine.depends_on_order
    return is_as_asked and machine.has_run_all and not is_in_doubt


def _roots(input: Input, launches: Sequence[Operation]) -> dict[Operation, list[Operation]]:
    """Each with the launches to which it leads."""
    if not launches:
        return {}
    callers: dict[str | None, list[Operation]] = {}
    for function in input.host_functions():
        for name in _references(function):
            callers.setdefault(name, []).append(function)
    roots: dict[Operation, list[Operation]] = {}
    for launch in launches:
        reached = list(filter(None, [launch.ancestor(*FUNCTIONS)]))
        for function in reached:  # which grows
            above = callers.get(symbol_name(function), [])
            reached += [each for each in dict.fromkeys(above) if each not in reached]
            if not above:
                roots.setdefault(function, []).append(launch)
    return roots


def _called_from(root: Operation, input: Input) -> list[Operation]:
    """`root`, and the host functions to which it leads."""
    by_name = {symbol_name(function): function for function in input.host_functions()}
    reached = [root]
    for function in reached:  # which grows
        reached += [by_name.pop(name) for name in _references(function) if name in by_name]
    return list(dict.fromkeys(reached))


def _references(function: Operation) -> dict[str, None]:
    signatures = dict.fromkeys(op.signature for op in function.walk()[1:])
    found = [name for each in signatures for name in symbol_references(each.properties)]
    return dict.fromkeys(each.name for each in found)


def _may_repeat(op: Operation, root: Operation) -> bool:
    return op.parent() is not root or op.block in blocks_in_loops(root.regions[0])


def _digest(datum: Datum) -> Hashable:
    if isinstance(datum, tuple):
        return tuple(map(_digest, datum))
    return str(sample_of(datum).tolist()), str(codes_of(datum))


def _reached(memory: AddressSpace, start: KernelStart) -> set[int]:
    """The buffers that a kernel may write: those that it is given, and the module's globals."""
    return memory.numbers_in(tuple(start.given.values())) | {
        each.number for each in memory.symbols.values()
    }


def _stated_start(op: Operation, kernel: Operation) -> KernelStart:
    def sizes(level: tuple[str, ...]) -> Extent | None:
        numbers = [constant_integer(each) for each in sizes_of(op, level)]
        known = [each for each in numbers if each is not None]
        return extent(known) if len(known) == len(level) else None

    shared = next(map(constant_integer, op.group("dynamicSharedMemorySize")), None)
    return KernelStart(op, kernel, {}, sizes(BLOCK), sizes(GRID), sizes(CLUSTER), shared)


def described_values(input: Input, start: KernelStart, machine: Machine) -> dict[Value, Datum]:
    """What the settings say comes first, then what host code gave, then what the launch shows."""
    settings, kernel, names = input.settings, start.kernel, input.names(start.kernel)
    buffers = GivenBuffers(machine.addresses, settings)
    machine.bindings = buffers.bindings(settings)
    machine.push_constants = buffers.push_constants(settings)
    arguments, values = Arguments(machine, buffers), dict(start.given)
    for assumption in start.assumptions:
        machine.assume(assumption)
    if kernel.name != "gpu.launch":
        givens = supplied(settings, names, parameters_of(kernel))
        operands = [] if start.op is kernel else start.op.group("kernelOperands")
        is_lowered = len(operands) != len(givens)  # so that a memref is several parameters
        sources = dict(zip(givens, givens if is_lowered else operands))
    elif not values:
        host = kernel.ancestor(*FUNCTIONS)
        givens = supplied(settings, names, parameters_of(host) if host else [])
        sources = {each: each for each in captured_values(kernel)}
    else:
        return values
    made: dict[Value, Datum] = {}  # by the host's value
    for value, source in sources.items():
        name = names.get(value) or result_name(value.op or kernel, "value").removeprefix("%")
        slot, given = givens.get(value, (Slot(name, "", "", is_host=True), None))
        if given is not None:
            values[value] = arguments.parameter(value, slot, given)
        elif value not in values:
            if source not in made:
                number = constant_integer(source)
                made[source] = (
                    arguments.parameter(value, slot, None)
                    if number is None
                    else uniform(number, width_of(value.type))
                )
            values[value] = made[source]
    _doubt_views(machine, start.op, list(made))
    return values


def _doubt_views(machine: Machine, op: Operation, values: Sequence[Value]) -> None:
    """Buffers were made for each of `values`, although the host may derive one from another."""
    bases = [_base(each) for each in values if address_space_of(each.type) is not None]
    if any(first is second for first, second in combinations(bases, 2)):
        message = "this is given views of one buffer, by host code that could not be followed"
        machine.leave_gap(Unsupported(message, "describe the arguments in a launch file", op))


def _base(address: Value) -> Value:
    seen = {address}
    while (source := viewed(address)) is not None and source not in seen:
        seen.add(address := source)
    return address
