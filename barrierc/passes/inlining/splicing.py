"""Puts a function's body in the place of a call."""

from __future__ import annotations

from barrierc.hints import TYPE_CHECKING
from barrierc.ir.builder import clone_region
from barrierc.ir.builtin.locations import (
    UNKNOWN,
    CallSiteLocation,
    FileLocation,
    LazyLocation,
    Location,
)
from barrierc.ir.interfaces import RETURNS, Call
from barrierc.ir.terms import intern
from barrierc.ir.tree import Operation, Region
from barrierc.passes.inlining.legality import Callee, is_straight
from barrierc.rewrite.inlining import split_before
from barrierc.rewrite.patterns import Rewriter

if TYPE_CHECKING:
    from barrierc.passes.inlining.llvm_calls import LLVMCalls

# By the dialect of the return that it replaces.
JUMPS = {"func": "cf.br", "llvm": "llvm.br", "spirv": "spirv.Branch"}


class InlinedLocation(LazyLocation):
    """Stands for a stack of call sites, the innermost first."""

    def __init__(self, callee: Location, caller: Location) -> None:
        self.callee = callee
        self.caller = caller

    def _frames(self) -> list[Location]:
        frames: list[Location] = []
        pending: list[Location] = [self]
        while pending:
            location = pending.pop()
            if not isinstance(location, InlinedLocation):
                location = location.resolved()
            if isinstance(location, InlinedLocation | CallSiteLocation):
                pending += [location.caller, location.callee]
            elif not frames or location is not UNKNOWN:
                frames.append(location)
        return frames

    def file_position(self) -> FileLocation | None:
        innermost: Location = self
        while isinstance(innermost, InlinedLocation):
            innermost = innermost.callee
        return innermost.file_position()

    def resolved(self) -> Location:
        *inner, stack = self._frames()
        for frame in reversed(inner):
            stack = intern(CallSiteLocation, frame, stack)
        return stack


class Splicer:
    def __init__(self) -> None:
        self.b = Rewriter()
        self.llvm: LLVMCalls | None = None

    def body_for(self, call: Operation, callee: Callee, may_take: bool) -> Region:
        """The callee's blocks or a copy of them, which use the call's operands."""
        trait = call.definition.find(Call)
        assert trait is not None
        passed = trait.arguments_of(call)
        if call.definition.dialect == "llvm":
            from barrierc.passes.inlining.llvm_calls import LLVMCalls

            self.llvm = self.llvm or LLVMCalls()
            self.llvm.study(callee)
        body = Region(callee.body.take_blocks()) if may_take else clone_region(callee.body, {})
        ops, site = body.walk(), call.location
        for op in ops:
            op.location = InlinedLocation(op.location, site)
        for block in body.blocks[1:]:
            for argument in block.arguments:
                argument.location = InlinedLocation(argument.location, site)
        if self.llvm is not None and call.definition.dialect == "llvm":
            passed = self.llvm.adapt(call, callee, body, ops, passed)
        for argument, value in zip(body.entry.arguments, passed, strict=True):
            argument.replace_uses(value)
        return body

    def replace_call(self, call: Operation, body: Region) -> None:
        block, entry = call.block, body.entry
        assert block is not None and block.region is not None
        if is_straight(body):
            end = entry.terminator()
            block.take_ops(entry.first, call)
            call.replace_uses(end.operands)
            end.erase()
        else:
            head = split_before(self.b, call)
            call.replace_uses(
                [block.add_argument(each.type, call.location) for each in call.results]
            )
            for end in [each.terminator() for each in body.blocks]:
                if end.definition.has(RETURNS):
                    self.b.start_at(end)
                    self.b.create(JUMPS[end.definition.dialect], end.operands, successors=[block])
                    end.erase()
            head.take_ops(entry.first)
            del body.blocks[0]
            self.b.move_blocks(body, block.region, block)
        call.erase()
