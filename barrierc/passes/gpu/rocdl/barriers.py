"""Lowers barriers to rocdl.

The cluster's barrier counts workgroups, so the waves of each meet first and one of them signals:

    rocdl.s.barrier.signal id = -1
    rocdl.s.barrier.wait id = -1
    if rocdl.wave.id == 0: rocdl.s.barrier.signal id = -3
    rocdl.s.barrier.wait id = -3

Initializing a named barrier forgets its arrivals, so every wave is done with that before any
signals. See LLVM's "AMDGPU Execution Synchronization".
"""

from __future__ import annotations

from barrierc.analysis.kernels import is_marked_kernel
from barrierc.dialects.llvm.metadata import RelaxationAttr
from barrierc.dialects.llvm.types import TargetExtensionType
from barrierc.dialects.rocdl.availability import GFX1200_UP, GFX1250_UP
from barrierc.hardware.address_spaces import SHARED
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.types import I32
from barrierc.ir.queries import signatures_in
from barrierc.ir.symbols import symbol_name, symbol_references
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.passes.gpu.lowering import Lowering, address_of
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import require
from barrierc.passes.lowering.amdgpu_to_rocdl.sync import WORKGROUP_BARRIER
from barrierc.passes.lowering.to_llvm.descriptors import poison
from barrierc.passes.lowering.to_llvm.words import number
from barrierc.rewrite.branches import why_not_splittable
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.naming import top_level
from barrierc.rewrite.patterns import Patterns, Replacement, Rewriter

RULES = Patterns()

SYNC_SCOPES = {"subgroup": "wavefront", "workgroup": "workgroup", "cluster": "cluster"}
FENCE_TAGS = {"workgroup": "local", "global": "global"}
CLUSTER_BARRIER = -3
JOINED_BARRIER = 1  # waiting for any id above 0 waits for the named barrier last joined


class Unfinished:
    """The rules' ops that need new blocks, or a place in another function, once all is lowered."""

    def __init__(self) -> None:
        self.signals: dict[Operation, Value] = {}  # each with whether this wave is to give it
        self.inits: dict[Operation, Operation] = {}  # each with its barrier's global

    def finish(self, module: Operation) -> None:
        for signal, condition in reversed(self.signals.items()):  # last first, for linear time
            if signal.block is not None:
                _guard(signal, signal.block, condition)
        inits = {init: holder for init, holder in self.inits.items() if init.block is not None}
        if inits:
            _order_inits(module, inits)


def _meet_workgroup(b: Builder) -> None:
    b.create("rocdl.s.barrier.signal", id=WORKGROUP_BARRIER)
    b.create("rocdl.s.barrier.wait", id=WORKGROUP_BARRIER)


def _fence(op: Operation, b: Builder, ordering: str) -> None:
    """Only memory that other threads can write needs a fence."""
    spaces = op.get("address_spaces")
    tags = [tag for space, tag in FENCE_TAGS.items() if spaces is None or space in spaces]
    if tags:
        fence = b.create("llvm.fence", ordering=ordering, syncscope=SYNC_SCOPES[op.get("scope")])
        if len(tags) == 1:
            fence.set_attribute("llvm.mmra", RelaxationAttr.of("amdgpu-synchronize-as", tags[0]))


@RULES.on("gpu.barrier")
def lower_barrier(
    op: Operation, b: ConversionRewriter, state: Lowering, unfinished: Unfinished
) -> list[Value]:
    handle, scope = b.optional("named_barrier"), op.get("scope")
    if scope == "cluster":
        require(op, state.chip, GFX1250_UP, "cluster scope barriers require gfx1250+")
    _fence(op, b, "release")
    if handle is not None:
        require(op, state.chip, GFX1200_UP, "named barriers require gfx12+")
        b.create("rocdl.s.barrier.join", handle)
        b.create("rocdl.s.barrier.signal.var", handle, memberCnt=0)
        b.create("rocdl.s.barrier.wait", id=JOINED_BARRIER)
    elif scope == "subgroup":
        b.create("rocdl.wave.barrier")
    elif scope == "cluster":
        _meet_workgroup(b)
        wave = b.value("rocdl.wave.id", result=I32)
        is_first = b.value("llvm.icmp", wave, number(b, 0), predicate="eq")
        unfinished.signals[b.create("rocdl.s.barrier.signal", id=CLUSTER_BARRIER)] = is_first
        b.create("rocdl.s.barrier.wait", id=CLUSTER_BARRIER)
    elif state.chip in GFX1200_UP:
        _meet_workgroup(b)
    else:
        b.create("rocdl.s.barrier")
    _fence(op, b, "acquire")
    return []


@RULES.on("gpu.initialize_named_barrier")
def lower_named_barrier(
    op: Operation, b: ConversionRewriter, state: Lowering, unfinished: Unfinished
) -> Replacement:
    require(op, state.chip, GFX1200_UP, "named barriers require gfx12+")
    members = constant_integer(op.operands[0])
    if members is None:
        raise refusal(op, "named barrier member count must be a constant for ROCDL lowering")
    if members <= 0:
        raise refusal(op, "named barrier member count must be positive")
    type = TargetExtensionType.of("amdgcn.named.barrier", (), (0,))
    holder = state.add_global(op, "__named_barrier", type, addr_space=SHARED)
    inside = Builder(op.location)
    inside.place_at_end(holder.regions[0].add(Block()))
    inside.create("llvm.return", poison(inside, type))
    handle = address_of(b, holder)
    unfinished.inits[b.create("rocdl.s.barrier.init", handle, memberCnt=members)] = holder
    return handle


def _guard(op: Operation, block: Block, condition: Value) -> None:
    b = Rewriter()
    b.location = op.location
    if why_not_splittable(block):  # structured control flow is still to be lowered
        b.place_before(op)
        guarded = Block()
        b.create("scf.if", condition, results=[], regions=[Region([guarded]), Region()])
        b.move(op, guarded)
        b.place_at_end(guarded)
        b.create("scf.yield")
        return
    rest = b.split_block(block, op.next)
    guarded = b.split_block(block, op)
    b.place_at_end(block)
    b.create("llvm.cond_br", condition, successors=[guarded, rest])
    b.place_at_end(guarded)
    b.create("llvm.br", successors=[rest])


def _order_inits(module: Operation, inits: dict[Operation, Operation]) -> None:
    """Only some waves may reach an init, but all pass the start of the kernel: it goes there."""
    callers = _callers(module)
    by_kernel: dict[Operation, list[Operation]] = {}
    for init in inits:
        kernels = _kernels_reaching(top_level(init)[1], callers)
        for kernel in kernels:
            by_kernel.setdefault(kernel, []).append(init)
        if not kernels:  # its callers are elsewhere, and must call with the whole workgroup
            b = Builder(init.location)
            for place in (b.place_before, b.place_after):
                place(init)
                _meet_workgroup(b)
    for kernel, reached in by_kernel.items():
        b = Builder(kernel.location)
        b.place_at_start(kernel.regions[0].entry)
        for init in reached:
            b.create(init.name, address_of(b, inits[init]), memberCnt=init.get("memberCnt"))
        _meet_workgroup(b)
    for init in {init for reached in by_kernel.values() for init in reached}:
        Rewriter().erase(init)


def _callers(module: Operation) -> dict[str | None, list[Operation]]:
    """By a symbol's name, the module's ops in which it is mentioned."""
    callers: dict[str | None, list[Operation]] = {}
    for function in module.regions[0].ops():
        for signature in signatures_in(function):
            for reference in symbol_references(signature.properties):
                callers.setdefault(reference.name, []).append(function)
    return callers


def _kernels_reaching(
    function: Operation, callers: dict[str | None, list[Operation]]
) -> list[Operation]:
    reached = {function: None}
    worklist = [function]
    while worklist:
        for caller in callers.get(symbol_name(worklist.pop()), ()):
            if caller not in reached:
                reached[caller] = None
                worklist.append(caller)
    return [each for each in reached if is_marked_kernel(each)]
