"""Turns each nest of mapped scf.parallel loops into a gpu.launch.

scf.parallel (%i) = (%a) to (%b) step (%s) {      %n = affine.apply (%b - %a) ceildiv %s
  ...                                        =>   gpu.launch blocks(%x, ...) in (%n, ...) {
} {mapping = [<processor = block_x, ...>]}          %i = affine.apply %x * %s + %a

Every thread repeats an op that lies beside an inner loop, between barriers where order matters.
A nest whose meaning a launch would change stays as it is.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from barrierc.analysis.underlying_objects import Allocation, UnderlyingObjects
from barrierc.dialects.gpu.binary import LoopMapping
from barrierc.dialects.gpu.collectives import NUMBER
from barrierc.hints import NamedTuple
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.affine import AffineMap, affine_map
from barrierc.ir.builtin.affine_expressions import Constant, dim, symbol
from barrierc.ir.builtin.attributes import UNIT, ArrayAttr
from barrierc.ir.builtin.types import INDEX
from barrierc.ir.declaration import READS, WRITES
from barrierc.ir.effects import LASTING, own_effects
from barrierc.ir.interfaces import accesses_of
from barrierc.ir.queries import ops_named
from barrierc.ir.terms import Attribute
from barrierc.ir.traits import constant_integer, constant_of
from barrierc.ir.tree import Operation, Region, Value
from barrierc.passes.gpu.host.map_loops import LEVELS, MAPPING, PARALLEL, SEQUENTIAL
from barrierc.passes.gpu.outlining import captured_values, substitute
from barrierc.passes.options import Options
from barrierc.rewrite.canonical.arith.constant import constant

BLOCKS, THREADS = LEVELS
PROCESSORS = BLOCKS + THREADS  # in the order of a launch's operands and ids
INDEX_OF_ID = affine_map(1, 2, [dim(0) * symbol(0) + symbol(1)])
TRIP_COUNT = affine_map(1, 2, [(dim(0) - symbol(0)).ceildiv(symbol(1))])
MARK = "SCFToGPU_visited"  # which upstream leaves on each launch


class Axis(NamedTuple):
    mapping: LoopMapping
    variable: Value
    lower: Value
    upper: Value
    step: Value


def run(root: Operation, options: Options) -> None:
    objects = UnderlyingObjects()
    for loop in ops_named(root, PARALLEL):
        if loop.block is not None and loop.ancestor(PARALLEL, "gpu.launch") is None:
            nest = Nest(loop, objects)
            if nest.can_be_launched():
                nest.launch()


def _axes(loop: Operation) -> list[Axis]:
    """None at all unless the loop maps each of them."""
    mappings, variables = _mappings_in(loop.attribute(MAPPING)), loop.regions[0].entry.arguments
    if len(mappings) != len(variables):
        return []
    bounds = map(loop.group, ("lowerBound", "upperBound", "step"))
    return [Axis(*each) for each in zip(mappings, variables, *bounds, strict=True)]


@cache
def _mappings_in(stated: Attribute | None) -> list[LoopMapping]:
    """None at all unless each is unary."""
    listed = stated.elements if isinstance(stated, ArrayAttr) else ()
    mappings = [each for each in listed if isinstance(each, LoopMapping)]
    return mappings if all(map(_is_unary, mappings)) else []


def _is_unary(mapping: LoopMapping) -> bool:
    maps = mapping.map, mapping.bound
    return all((each.dim_count, each.symbol_count, len(each.results)) == (1, 0, 1) for each in maps)


def _static_bound(value: Value, depth: int = 8) -> int | None:
    """A number that the value does not exceed, as where a loop runs over the last tile."""
    op, number = value.op, constant_integer(value)
    if number is not None or op is None or not depth:
        return number
    if op.name == "affine.min":
        return next((it.value for it in op.get("map").results if isinstance(it, Constant)), None)
    if op.name not in ("arith.minsi", "arith.muli"):
        return None
    left, right = [_static_bound(each, depth - 1) for each in op.operands]
    if op.name == "arith.minsi":
        return right if left is None else left
    if left is None or right is None or min(left, right) < 0:
        return None
    return left * right if (left * right).bit_length() < 64 else None


class Nest:
    """`axes` are those that run on processors, and `homes` tells on which of them each op runs."""

    def __init__(self, loop: Operation, objects: UnderlyingObjects) -> None:
        self.loop = loop
        self.axes: list[Axis] = []
        self.homes: dict[Operation, frozenset[str]] = {}
        self.reducing: list[Operation] = []
        self.outside = set(captured_values(loop.regions[0], loop.walk()))
        self.is_mapped = self._survey(loop, frozenset())
        self.processors = frozenset(axis.mapping.processor for axis in self.axes)
        self.whole_block = self.processors.intersection(BLOCKS)
        replicates = any(home != self.processors for home in self.homes.values())
        self.needs_barriers = replicates and self._has_clash(objects)

    def _survey(self, loop: Operation, outer: frozenset[str]) -> bool:
        axes = _axes(loop)
        spread = [axis for axis in axes if axis.mapping.processor != SEQUENTIAL]
        self.axes += spread
        self.reducing += [loop] * bool(loop.results)
        home = outer | {axis.mapping.processor for axis in spread}
        for op in loop.regions[0].ops() if axes else ():
            if op.name != PARALLEL:
                self.homes[op] = home
            elif not self._survey(op, home):
                return False
        return bool(axes)

    def _is_invariant(self, value: Value) -> bool:
        return constant_integer(value) is not None or value in self.outside

    def can_be_launched(self) -> bool:
        return (
            self.is_mapped
            and len(self.processors) == len(self.axes)
            and all(map(self._has_launch_size, self.axes))
            and all(map(self._can_reduce, self.reducing))
            and all(self._can_replicate(*each) for each in self.homes.items())
        )

    def _has_launch_size(self, axis: Axis) -> bool:
        is_bounded = self._is_invariant(axis.upper) or _static_bound(axis.upper) is not None
        return is_bounded and self._is_invariant(axis.lower) and self._is_invariant(axis.step)

    def _can_reduce(self, loop: Operation) -> bool:
        """gpu.all_reduce combines one value from each thread of a block."""
        axes, combiner = _axes(loop), loop.regions[0].entry.terminator().regions[0]
        return (
            loop is not self.loop
            and len(loop.results) == 1
            and NUMBER.accepts(loop.result.type)
            and {axis.mapping.processor for axis in axes} == self.processors - self.whole_block
            and all(self._is_invariant(axis.upper) for axis in axes)
            and all(constant_of(each) for each in captured_values(combiner, combiner.walk()))
        )

    def _beyond(self, home: frozenset[str]) -> list[Axis]:
        """An op outside these loops is replicated: it runs once for each of their iterations."""
        return [axis for axis in self.axes if axis.mapping.processor not in home]

    def _can_replicate(self, op: Operation, home: frozenset[str]) -> bool:
        """Its copies must store the same, and so see memory alike."""
        beyond = self._beyond(home)
        modes = [mode for _, mode in _accesses_in(op)] if beyond else []
        if not modes:
            return True
        is_store = modes == [WRITES] and all(map(_surely_runs, beyond))
        can_be_ordered = not self.needs_barriers or home == self.whole_block
        return (is_store or set(modes) == {READS}) and can_be_ordered

    def _has_clash(self, objects: UnderlyingObjects) -> bool:
        """Whether a replicated access may share an object with another, and either writes it."""
        uses: dict[Allocation | None, _Uses] = defaultdict(_Uses)
        for op, home in self.homes.items():
            for address, mode in _accesses_in(op):
                uses[address and objects.of(address)] += _Uses(1, mode, bool(self._beyond(home)))
        unknown = uses.pop(None, _Uses())
        return any((each + unknown).clash() for each in [_Uses(), *uses.values()])

    def launch(self) -> None:
        b = Builder(self.loop.location)
        b.place_before(self.loop)
        one, body = constant(b, 1, INDEX), b.new_block([INDEX] * 12)
        launch = b.create("gpu.launch", None, *[one] * 6, results=[], regions=[Region([body])])
        launch.set_attribute(MARK, UNIT)
        b.place_at_end(body)
        b.place_before(b.create("gpu.terminator"))
        self._flatten(self.loop, launch, b)
        self.loop.erase()

    def _flatten(self, loop: Operation, launch: Operation, b: Builder) -> None:
        b.location = loop.location
        for name, attribute in loop.signature.discardable.items():
            if name != MAPPING:
                launch.set_attribute(name, attribute)
        with b.excursion():
            for axis in _axes(loop):
                axis.variable.replace_uses(self._enter(axis, launch, b))
            *ops, end = loop.regions[0].ops()
            is_ordered = self.needs_barriers and self.homes[end] == self.whole_block
            for op in ops:
                if op.name == PARALLEL:
                    self._flatten(op, launch, b)
                else:
                    op.detach()
                    b.insert(op)
                if is_ordered and (op.name == PARALLEL or any(_accesses_in(op))):
                    b.create("gpu.barrier")
            if loop.results:
                loop.replace_uses([_reduce(end, loop.value("initVals"), b)])

    def _enter(self, axis: Axis, launch: Operation, b: Builder) -> Value:
        """The axis's index. Afterwards `b` is inside any loop or guard that it needs."""
        if axis.mapping.processor == SEQUENTIAL:
            loop = b.create("scf.for", axis.lower, axis.upper, axis.step, results=[])
            return _enter_body(b, loop, 1)[0]

        position, host = PROCESSORS.index(axis.mapping.processor), Builder(b.location)
        id = launch.regions[0].entry.arguments[position]
        index = _apply(
            b,
            axis.mapping.map,
            INDEX_OF_ID,
            id,
            self._at_most(b, axis.step),
            self._at_most(b, axis.lower),
        )
        host.place_before(launch)
        bounds = [self._at_most(host, each) for each in (axis.upper, axis.lower, axis.step)]
        launch.set_operand(position, _apply(host, axis.mapping.bound, TRIP_COUNT, *bounds))
        if not self._is_invariant(axis.upper):
            inside = b.value("arith.cmpi", index, axis.upper, predicate="slt")
            _enter_body(b, b.create("scf.if", inside, results=[]), 0)
        return index

    def _at_most(self, b: Builder, bound: Value) -> Value:
        """One that the host has is taken as it is, and any other is spelled as a constant."""
        return bound if bound in self.outside else constant(b, _static_bound(bound) or 0, INDEX)


class _Uses:
    """Sums up the accesses to one object."""

    def __init__(self, count: int = 0, modes: int = 0, is_replicated: bool = False) -> None:
        self.count = count
        self.modes = modes
        self.is_replicated = is_replicated

    def __add__(self, other: _Uses) -> _Uses:
        is_replicated = self.is_replicated or other.is_replicated
        return _Uses(self.count + other.count, self.modes | other.modes, is_replicated)

    def clash(self) -> bool:
        return self.is_replicated and self.count > 1 and bool(self.modes & WRITES)


def _accesses_in(holder: Operation) -> Iterator[tuple[Value | None, int]]:
    """Each address, or None for any, with its mode."""
    for op in holder.walk():
        effects, accesses = own_effects(op), accesses_of(op.definition)
        for access in accesses:
            yield from ((address, access.mode) for address in op.group(access.address))
        if not accesses and effects & (READS | LASTING):
            yield None, READS | WRITES if effects & LASTING else READS


def _surely_runs(axis: Axis) -> bool:
    lower, upper = constant_integer(axis.lower), constant_integer(axis.upper)
    return lower is not None and upper is not None and lower < upper


def _apply(b: Builder, outer: AffineMap, inner: AffineMap, *operands: Value) -> Value:
    return b.value("affine.apply", operands, map=outer.compose(inner))


def _enter_body(b: Builder, op: Operation, arguments: int) -> list[Value]:
    body = op.regions[0].add(b.new_block([INDEX] * arguments))
    b.place_at_end(body)
    b.place_before(b.create("scf.yield"))
    return list(body.arguments)


def _reduce(reduction: Operation, initial: Value, b: Builder) -> Value:
    """The threads' values are combined first, and then the initial one with their result."""
    combiner = Region(reduction.regions[0].take_blocks())
    body, inner, inside = combiner.entry, Builder(reduction.location), combiner.walk()
    inner.place_at_start(body)
    constants: dict[Value, Value] = {}
    for value in captured_values(combiner, inside):
        assert value.op is not None
        inner.clone(value.op, constants)
    substitute(inside, constants)
    *ops, end = body.ops()
    total = b.create("gpu.all_reduce", reduction.operands[0], regions=[combiner]).result
    values: dict[Value, Value] = dict(zip(body.arguments, (initial, total), strict=True))
    for op in ops:
        b.clone(op, values)
    result = values[end.operands[0]]
    inner.place_at_end(body)
    inner.create("gpu.yield", end.operands)
    end.erase()
    return result
