"""Keeps what an `llvm.call` means besides running the body: its frame, copies and promises."""

from __future__ import annotations

from barrierc.dialects.common.functions import entries_at
from barrierc.dialects.llvm.memory import ALLOCA
from barrierc.dialects.memref.access import STACK_SCOPES
from barrierc.hardware.data_layout import DataLayout, stated_layout
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import IntegerAttr, integer_attr
from barrierc.ir.builtin.locations import CallSiteLocation, FusedLocation, Location, fuse
from barrierc.ir.builtin.types import I64
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.effects import lasting_op
from barrierc.ir.interfaces import RETURNS
from barrierc.ir.symbols import lookup_nearest, nearest_table
from barrierc.ir.terms import Attribute, intern
from barrierc.ir.traits import constant_of
from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.passes.inlining.alias_scopes import Promises
from barrierc.passes.inlining.legality import Callee

LIFETIMES = ("llvm.intr.lifetime.start", "llvm.intr.lifetime.end")


class LLVMCalls:
    def __init__(self) -> None:
        self.promises: dict[Callee, Promises] = {}
        self.layouts: dict[Operation | None, DataLayout] = {}

    def study(self, callee: Callee) -> None:
        """While the body is still in its function."""
        if callee not in self.promises:
            self.promises[callee] = Promises(callee)

    def adapt(
        self,
        call: Operation,
        callee: Callee,
        body: Region,
        ops: list[Operation],
        passed: list[Value],
    ) -> list[Value]:
        """`ops` are those of `body`. Gives the values that stand for the parameters."""
        self.promises[callee].keep(call, ops)
        values = [self._argument(call, callee, at, value) for at, value in enumerate(passed)]
        _move_stack_slots(call, body)
        _relocate_loops(call, body)
        return values

    def _argument(self, call: Operation, callee: Callee, position: int, value: Value) -> Value:
        """A `byval` parameter points to a copy, unless the callee cannot tell."""
        stated = entries_at(callee.function, "arg_attrs", position)
        type = getattr(stated.get("llvm.byval"), "value", None)
        if type is None:
            return value
        module = nearest_table(call)
        if module not in self.layouts:
            self.layouts[module] = stated_layout(module)
        layout = self.layouts[module]
        try:
            natural, size = layout.alignment(type), layout.store_size(type)
        except Invalid as fault:
            raise call.locate(fault) from None
        wanted = max(_number(stated.get("llvm.align")), natural)
        if _only_reads(callee) and (wanted == natural or _aligned(value, wanted, layout)):
            return value
        b = Builder(
            value.location if isinstance(value, BlockArgument) else (value.op or call).location
        )
        b.place_at_start(_frame_of(call))
        one = b.value("llvm.mlir.constant", result=I64, value=integer_attr(1))
        copy = b.value("llvm.alloca", one, result=value.type, elem_type=type, alignment=wanted)
        b.place_before(call)
        length = b.value("llvm.mlir.constant", result=I64, value=integer_attr(size))
        aligned = [{"llvm.align": integer_attr(wanted)}]
        b.create("llvm.intr.memcpy", copy, value, length, isVolatile=False, arg_attrs=aligned)
        return copy


def _number(attribute: Attribute | None) -> int:
    return attribute.value if isinstance(attribute, IntegerAttr) else 1


def _only_reads(callee: Callee) -> bool:
    """Memory that it writes by another way might be the original."""
    effects = callee.function.get("memory_effects")
    if effects is None or "write" in effects.arg_mem:
        return False
    return "write" not in effects.other or not any(map(lasting_op, callee.ops))


def _aligned(pointer: Value, wanted: int, layout: DataLayout) -> bool:
    """Whether it is so aligned, or has been made so without realigning the whole stack."""
    op = pointer.op
    if isinstance(pointer, BlockArgument):
        function = pointer.block.parent()
        if function is None or function.name != "llvm.func":
            return False
        stated = entries_at(function, "arg_attrs", pointer.index()) if _is_entry(pointer) else {}
        return _number(stated.get("llvm.align")) >= wanted
    if op is not None and op.definition is ALLOCA:
        has = _number(op.attribute("alignment"))
        if has < wanted and not has <= layout.stack_alignment < wanted:
            op.set_attribute("alignment", wanted)
    elif op is not None and op.name == "llvm.mlir.addressof":
        op = lookup_nearest(op, op.get("global_name"))
    else:
        return False
    return op is not None and _number(op.attribute("alignment")) >= wanted


def _is_entry(argument: BlockArgument) -> bool:
    return argument.block.region is not None and argument.block is argument.block.region.entry


def _frame_of(call: Operation) -> Block:
    """The first block of the innermost region that has a stack frame of its own."""
    op = call
    while (parent := op.parent()) and not (
        parent.definition.is_isolated
        or parent.name in STACK_SCOPES
        or not parent.definition.registered
    ):
        op = parent
    assert op.block is not None and op.block.region is not None
    return op.block.region.entry


def _has_lifetime(pointer: Value) -> bool:
    users = pointer.users()
    for user in users:
        users += user.result.users() if user.name == "llvm.bitcast" else []
    return any(user.name in LIFETIMES for user in users)


def _move_stack_slots(call: Operation, body: Region) -> None:
    """Slots of a fixed size join the caller's frame. Others are freed where the callee returned."""
    slots = [op for op in body.ops() if op.definition is ALLOCA]
    if not slots:
        return
    b, frame, saved = Builder(call.location), Builder(), None
    sizes = {slot: constant_of(slot.operands[0]) for slot in slots}
    if None in sizes.values():
        b.place_at_start(body.entry)
        saved = b.value("llvm.intr.stacksave", result=slots[0].result.type)
    frame.place_at_start(_frame_of(call))
    marked: list[Operation] = []
    for slot, size in sizes.items():
        if slot.block is not body.entry or not isinstance(size, IntegerAttr):
            continue
        b.location = frame.location = slot.location
        if size.value and not _has_lifetime(slot.result):
            b.place_before(slot)
            b.create(LIFETIMES[0], slot.result)
            marked.append(slot)
        slot.detach()
        slot.set_operands(
            [frame.value("llvm.mlir.constant", result=slot.operands[0].type, value=size)]
        )
        frame.insert(slot)
    for end in [block.terminator() for block in body.blocks]:
        if end.definition.has(RETURNS):
            b.place_before(end)
            if saved is not None:
                b.location = call.location
                b.create("llvm.intr.stackrestore", saved)
            for slot in marked:
                b.location = slot.location
                b.create(LIFETIMES[1], slot.result)


def _relocate_loops(call: Operation, body: Region) -> None:
    """The places in a loop's annotation must lie in the function that now holds the loop."""
    ends = [block.terminator() for block in body.blocks]
    latches = [end for end in ends if end.attribute("loop_annotation") is not None]
    caller = call.ancestor("llvm.func") if latches else None
    home = None if caller is None else caller.location.resolved()
    if not isinstance(home, FusedLocation) or home.metadata is None:
        return

    def moved(location: Location | None) -> Location | None:
        site = location and intern(CallSiteLocation, location.resolved(), call.location.resolved())
        return site and fuse([site], home.metadata)

    for latch in latches:
        old = latch.get("loop_annotation")
        new = old.replace(start_loc=moved(old.start_loc), end_loc=moved(old.end_loc))
        latch.set_attribute("loop_annotation", new)
