"""Removes each gpu.barrier that separates no two accesses which conflict.

memref.store %v, %m[%i]           memref.store %v, %m[%i]
gpu.barrier                       gpu.barrier
%a = memref.load %m[%j]     =>    %a = memref.load %m[%j]
gpu.barrier                       %b = memref.load %m[%k]
%b = memref.load %m[%k]

A set of accesses is a row of bits, one for each address space, mode and object. A barrier clears
those of the spaces that it fences. Barriers are tried from last to first, each against those left.
"""

from __future__ import annotations

from functools import cache

from barrierc.analysis.underlying_objects import Allocation, UnderlyingObjects
from barrierc.dialects.gpu.launch import launch_buffers
from barrierc.hardware.address_spaces import BUFFER_SPACES, GLOBAL, GPU_SPACES, space_number
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.shaped import MemRefType
from barrierc.ir.declaration import ANY_EFFECT, FREES, READS, RECURSIVE, WRITES
from barrierc.ir.effects import own_effects
from barrierc.ir.interfaces import CROSS_LANE, MATRIX_PRODUCT, Barrier, accesses_of, behaviours_of
from barrierc.ir.signature import Signature
from barrierc.ir.tree import Block, Operation, Value
from barrierc.passes.options import Options
from barrierc.rewrite.greedy import rewrite_greedily
from barrierc.rewrite.patterns import Patterns

BARRIER = "gpu.barrier"
TEST_BOUNDARY = "__parallel_region_boundary_for_test"  # makes any op count as a kernel
LOOP = "scf.for"
RUN_ONCE = ("scf.if", "memref.alloca_scope")

# Objects beyond this many share bits, which can only keep a barrier. The lower half is for what the
# function allocates, and the upper for what its arguments may point to.
OBJECTS = 256
HALF = OBJECTS // 2
ANY_OBJECT = (1 << OBJECTS) - 1
OUTSIDE = ANY_OBJECT >> HALF << HALF
SHIFTS = {space: 2 * OBJECTS * at for at, space in enumerate(GPU_SPACES.values())}
ONE_SPACE = (1 << 2 * OBJECTS) - 1  # its reads, and then its writes
IN_EVERY_SPACE = sum(1 << shift for shift in SHIFTS.values())
EVERYTHING = ONE_SPACE * IN_EVERY_SPACE


def run(function: Operation, options: Options) -> None:
    rewrite_greedily(function, Patterns())
    ops = function.walk(post_order=True)
    kinds = {op.signature for op in ops}
    if any(map(_fenced_by, kinds)) and not any(map(_only_arrives, kinds)):
        sweep = _Sweep(function, ops)
        sweep.visit(function, EVERYTHING, EVERYTHING)
        if sweep.has_removed:
            rewrite_greedily(function, Patterns())


def _only_arrives(op: Signature) -> bool:
    """Other threads may wait for such an op at any gpu.barrier."""
    barrier = op.definition.find(Barrier)
    return barrier is not None and not barrier.waits and not accesses_of(op.definition)


@cache
def _fenced_by(op: Signature) -> int:
    """The accesses that it orders among all of a workgroup, if it is a gpu.barrier."""
    if op.name != BARRIER or op.operand_types or op.get("scope") != "workgroup":
        return 0
    spaces = op.get("address_spaces")
    if spaces is None:
        return EVERYTHING
    return sum(ONE_SPACE << SHIFTS[GPU_SPACES[space]] for space in set(spaces))


def _conflict(first: int, second: int) -> bool:
    """One object may be seen through several spaces."""
    one = other = 0
    for shift in SHIFTS.values():
        one |= first >> shift & ONE_SPACE
        other |= second >> shift & ONE_SPACE
    written, written_later = one >> OBJECTS, other >> OBJECTS
    return bool(written & (other | written_later) or written_later & one)


class _Accesses:
    """What each op may access, with the ops in its regions."""

    def __init__(self, function: Operation, post_order: list[Operation]) -> None:
        self.objects = UnderlyingObjects()
        self.bits: dict[Allocation, int] = {}
        self.parameters: set[Value] = set()
        self.of: dict[Operation, int] = {}
        self.at = cache(self._at)
        examples = {op.signature: op for op in post_order}
        self.ordering = {signature for signature, op in examples.items() if _orders_memory(op)}
        for block in function.regions[0].blocks[:1]:
            self.parameters.update(block.arguments)
        for op in post_order:
            if op.name == "gpu.launch":
                self.parameters.update(*launch_buffers(op).values())
        for op in post_order:
            self.of[op] = self._own(op)
            for region in op.regions:
                for inner in region.ops():
                    self.of[op] |= self.of[inner]

    def _own(self, op: Operation) -> int:
        if op.name == BARRIER:  # one that is not the workgroup's passes accesses on to others
            is_plain = not op.operands and op.get("scope") == "workgroup"
            return 0 if is_plain else EVERYTHING
        effects = own_effects(op)
        if effects == ANY_EFFECT or op.signature in self.ordering:
            return EVERYTHING
        if not effects & ~RECURSIVE & (READS | WRITES | FREES):
            return 0
        found = 0
        for access in accesses_of(op.definition):
            for address in op.group(access.address):
                found |= self.at(address, access.mode)
        if effects & FREES:
            for address in op.operands:
                found |= self.at(address, WRITES)
        return found or (ANY_OBJECT * IN_EVERY_SPACE if effects == READS else EVERYTHING)

    def _at(self, address: Value, mode: int) -> int:
        modes = bool(mode & READS) | bool(mode & WRITES) << OBJECTS
        return self._objects_at(address) * modes * _spaces_of(address)

    def _objects_at(self, address: Value) -> int:
        if not isinstance(address.type, MemRefType):  # a descriptor may lead anywhere
            return ANY_OBJECT
        found = self.objects.of(address)
        if found is None:
            return OUTSIDE if self.objects.base_of(address) in self.parameters else ANY_OBJECT
        if found not in self.bits:
            is_fresh = isinstance(found, Value) and found.op is not None
            self.bits[found] = 1 << len(self.bits) % HALF + (0 if is_fresh else HALF)
        return self.bits[found]


def _orders_memory(op: Operation) -> bool:
    """A barrier hands the accesses of all threads to the one that then releases or waits."""
    return any(
        each.synchronizes and each not in (CROSS_LANE, MATRIX_PRODUCT)
        for each in behaviours_of(op.definition)
    ) or any(access.is_atomic(op) for access in accesses_of(op.definition))


def _spaces_of(address: Value) -> int:
    """What a bare number means depends on the target."""
    space = getattr(address.type, "space", None)
    number = None if isinstance(space, IntegerAttr) else space_number(space, ("gpu", "amdgpu"))
    if number in BUFFER_SPACES.values():
        number = GLOBAL
    return 1 << SHIFTS[number] if number in SHIFTS else IN_EVERY_SPACE


class _Sweep:
    def __init__(self, function: Operation, post_order: list[Operation]) -> None:
        self.accesses = _Accesses(function, post_order).of
        self.has_removed = False

    def visit(self, op: Operation, before: int, after: int) -> None:
        """`before` and `after` are the accesses that no barrier keeps apart from the op."""
        if op.name == "gpu.launch" or op.attribute(TEST_BOUNDARY) is not None:
            before = after = 0
        elif op.name != LOOP and op.name not in RUN_ONCE:
            before, after = before | self.accesses[op], after | self.accesses[op]
        for region in reversed(op.regions):
            if len(region.blocks) == 1:
                self._sweep(region.entry, before, after, op.name == LOOP)
                continue
            for inner in region.ops():
                self.visit(inner, EVERYTHING, EVERYTHING)

    def _sweep(self, block: Block, entering: int, leaving: int, repeats: bool) -> None:
        """Of the ops ahead of a place, `recent` reach it and `first` reach the block's start.

        Of those behind it, `upcoming` reach it and `last` reach the block's end.
        """
        places: list[tuple[Operation, int, int, int]] = []
        recent = first = fenced_before = 0
        for op in block.ops():
            own, fenced = self.accesses[op], _fenced_by(op.signature)
            if own or fenced or op.regions:
                places.append((op, recent, first, fenced_before))
                recent = recent & ~fenced | own
                if fenced_before != EVERYTHING:
                    first |= own & ~fenced_before
                    fenced_before |= fenced
        upcoming = last = fenced_after = 0
        for op, recent, first, fenced_before in reversed(places):
            own, fenced = self.accesses[op], _fenced_by(op.signature)
            if fenced or op.regions:
                earlier, later = entering, leaving
                if repeats:
                    earlier |= last | (recent | own) & ~fenced_after
                    later |= first | (upcoming | own) & ~fenced_before
                before = recent | earlier & ~fenced_before
                after = upcoming | later & ~fenced_after
                if op.regions:
                    self.visit(op, before, after)
                elif not _conflict(before & fenced, after & fenced):
                    op.erase()
                    self.has_removed = True
                    continue
            upcoming = upcoming & ~fenced | own
            if fenced_after != EVERYTHING:
                last |= own & ~fenced_after
                fenced_after |= fenced
