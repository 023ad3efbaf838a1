"""Moves each LDS DMA op up its block, so that its copy overlaps more of the work.

%d = arith.mulf %a, %b : f32                 amdgpu.gather_to_lds async ...
rocdl.sched.barrier ldsdma            =>     %d = arith.mulf %a, %b : f32
amdgpu.gather_to_lds async ...               rocdl.sched.barrier ldsdma

One sweep down a block notes the last place of everything that could hold a copy back, so a copy
finds its own place without passing the ops in between.
"""

from __future__ import annotations

from collections.abc import Iterator

from barrierc.analysis.instruction_classes import (
    BARRIER_MASKS,
    GROUP_BARRIER,
    LDS_DMA,
    SCALAR_LOAD,
    accessed_spaces,
    copy_of,
    lets_cross,
    may_take,
    space_of,
)
from barrierc.analysis.underlying_objects import Allocation, UnderlyingObjects
from barrierc.hardware.address_spaces import FLAT, GLOBAL, LDS, PRIVATE
from barrierc.hints import NamedTuple
from barrierc.ir.declaration import FREES, READS, RECURSIVE, WRITES
from barrierc.ir.effects import effects_of
from barrierc.ir.interfaces import (
    COMPUTATION,
    CROSS_LANE,
    DEBUG_INFO,
    MATRIX_PRODUCT,
    TENSORCNT,
    VMCNT,
    AsyncCopy,
    behaviours_of,
)
from barrierc.ir.tree import Block, Operation, Value
from barrierc.passes.options import Options

_COPY = frozenset([LDS_DMA])
_CROSSED = {COMPUTATION, DEBUG_INFO, CROSS_LANE, MATRIX_PRODUCT}
_TOP = -1  # the place before a block's first op


class Access(NamedTuple):
    space: int
    allocation: Allocation | None  # None may be any
    writes: bool


def run(op: Operation, options: Options) -> bool:
    objects = UnderlyingObjects()
    copies = [each for each in op.walk() if copy_of(each.definition) is not None]
    blocks = dict.fromkeys(each.block for each in copies if each.block is not None)
    moved = [_hoist(block, objects) for block in blocks]
    return any(moved)


def _hoist(block: Block, objects: UnderlyingObjects) -> bool:
    """A place is the number of an op that stays. A copy goes after it, and after earlier copies."""
    dependences = Dependences(objects)
    staying: list[Operation] = []
    places: dict[Operation | None, int] = {}
    moved = False
    for op in block.ops():
        copy = copy_of(op.definition)
        if copy is None:
            place = places[op] = len(staying)
            staying.append(op)
        else:
            operands = [places.get(operand.op, _TOP) for operand in op.operands]
            place = max(dependences.last_against(op, copy), *operands)
            if place + 1 < len(staying):
                op.move_before(staying[place + 1])
                moved = True
        dependences.add(op, place)
    return moved


class Dependences:
    """The last place, so far, of each thing that a copy may have to stay behind."""

    def __init__(self, objects: UnderlyingObjects) -> None:
        self.objects = objects
        self.wall = _TOP  # what no copy crosses
        self.counters: dict[str, int] = {}
        self.accesses: dict[Access, int] = {}
        self.spaces: dict[tuple[int, bool], int] = {}  # likewise, whatever the allocation

    def last_against(self, op: Operation, copy: AsyncCopy) -> int:
        places = [self.wall, self.counters.get(copy.queue, _TOP)]
        for space, allocation, writes in self._copied(op, copy):
            for other_writes in (True, False) if writes else (True,):
                if allocation is None:
                    places.append(self.spaces.get((space, other_writes), _TOP))
                else:
                    rivals = [Access(space, each, other_writes) for each in (allocation, None)]
                    places += [self.accesses.get(rival, _TOP) for rival in rivals]
        return max(places)

    def add(self, op: Operation, place: int) -> None:
        definition = op.definition
        if (copy := copy_of(definition)) is not None:
            self.counters[copy.queue] = place
            self._add_accesses(self._copied(op, copy), place)
        elif _is_wall(op):
            self.wall = place
        elif op.name != SCALAR_LOAD and (accesses := accessed_spaces(op.signature)):
            for access, space in accesses:
                address = op.value(access.address)
                known = None if space_of(address.type) is None else address
                self._add_accesses(self._through(known, space, access.mode == WRITES), place)
                if space != LDS:
                    self.counters[VMCNT] = place
        else:
            for region in op.regions:
                for inner in region.ops():
                    self.add(inner, place)

    def _add_accesses(self, accesses: Iterator[Access], place: int) -> None:
        for access in accesses:
            whole = access.space, access.writes
            self.accesses[access] = max(place, self.accesses.get(access, _TOP))
            self.spaces[whole] = max(place, self.spaces.get(whole, _TOP))

    def _through(self, address: Value | None, space: int, writes: bool) -> Iterator[Access]:
        allocation = None if address is None else self.objects.of(address)
        for each in (GLOBAL, LDS, PRIVATE) if space == FLAT else (space,):
            yield Access(each, allocation, writes)

    def _copied(self, op: Operation, copy: AsyncCopy) -> Iterator[Access]:
        ends = _ends_of(op, copy)
        for space in (GLOBAL, LDS):
            # An arrival tells other waves that this one got so far: it may free any buffer.
            writes = ends is None or space == (GLOBAL if copy.outward else LDS)
            yield from self._through(None if ends is None else ends.get(space), space, writes)


def _ends_of(op: Operation, copy: AsyncCopy) -> dict[int, Value] | None:
    """The copy's address in each space, where known. None if it may arrive at a barrier."""
    if copy.queue != TENSORCNT:
        source, target = op.value(copy.source.address), op.value(copy.destination.address)
        return {LDS: source, GLOBAL: target} if copy.outward else {GLOBAL: source, LDS: target}
    descriptor = op.operands[0].op
    if descriptor is None or "atomic_barrier_address" not in descriptor.definition.operands:
        return None
    if descriptor.group("atomic_barrier_address"):
        return None
    base = descriptor.value("base").op
    if base is None or "lds" not in base.definition.operands:
        return {}
    return {GLOBAL: base.value("global"), LDS: base.value("lds")}


def _is_wall(op: Operation) -> bool:
    """Barriers, fences, waits and marks may have any effect; atomics both read and write."""
    if op.name in BARRIER_MASKS:
        return not lets_cross(op.get(BARRIER_MASKS[op.name]), _COPY)
    if op.name == GROUP_BARRIER:  # a group chooses among the ops above it
        return may_take(op.get("mask"), _COPY)
    does = behaviours_of(op.definition)
    if (does and _CROSSED.issuperset(does)) or op.definition.effects & RECURSIVE:
        return False
    effects = effects_of(op) & (READS | WRITES | FREES)
    return effects not in (0, READS, WRITES) or (effects != 0 and not accessed_spaces(op.signature))
