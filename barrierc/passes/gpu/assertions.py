"""Lowers cf.assert: to CUDA's report of a failure, or on AMD chips to a trap."""

from __future__ import annotations

from barrierc.dialects.llvm.types import VOID, function, pointer
from barrierc.ir.builtin.attributes import array_attr, string_attr
from barrierc.ir.builtin.locations import CallSiteLocation, NameLocation
from barrierc.ir.builtin.types import I32, I64
from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation, Value
from barrierc.passes.gpu.lowering import Lowering, call_library, declare
from barrierc.passes.lowering.to_llvm.words import number
from barrierc.rewrite.branches import why_not_splittable
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns, Rewriter

CUDA = Patterns()
TRAPS = Patterns()


def branch_to_failures(module: Operation) -> None:
    """Put each assertion in a block that runs only if it fails. Last first, to take linear time."""
    b = Rewriter()
    for op in reversed(ops_named(module, "cf.assert")):
        head = op.block
        if head is not None and not why_not_splittable(head):
            rest = b.split_block(head, op.next)
            failure = b.split_block(head, op)
            b.location = op.location
            b.place_at_end(head)
            b.create("llvm.cond_br", op.operands[0], successors=[rest, failure])
            b.place_at_end(failure)
            b.create("llvm.br", successors=[rest])


def _require_failure_block(op: Operation) -> None:
    if op.block is not None and (reason := why_not_splittable(op.block)):
        raise Decline(reason)


@CUDA.on("cf.assert", benefit=2)
def assert_by_assertfail(op: Operation, b: ConversionRewriter, state: Lowering) -> list[Value]:
    type = function(VOID, [pointer(), pointer(), I32, pointer(), I64])
    never_returns = array_attr([string_attr("noreturn")])
    declare(b, op, "__assertfail", type).set_attribute("passthrough", never_returns)
    _require_failure_block(op)
    location = op.location.resolved()
    while isinstance(location, CallSiteLocation):
        location = location.callee.resolved()
    place = location.file_position()
    texts = {
        "assert_message": op.get("msg"),
        "assert_file": "(unknown)" if place is None else place.file,
        "assert_func": location.name if isinstance(location, NameLocation) else "(unknown)",
    }
    message, file, caller = [state.string(b, op, *each) for each in texts.items()]
    line, character_size = number(b, 0 if place is None else place.line), number(b, 1, I64)
    call_library(b, op, "__assertfail", [message, file, line, caller, character_size])
    return []


@TRAPS.on("cf.assert", benefit=2)
def assert_by_trap(op: Operation, b: ConversionRewriter, state: Lowering) -> Operation:
    _require_failure_block(op)
    return b.create("llvm.intr.trap")
