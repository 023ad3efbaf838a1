"""Takes AMD's async marks out of a module, for an llc that is older than they are.

rocdl.load.async.to.lds ...          rocdl.load.to.lds ...
rocdl.asyncmark                =>
rocdl.wait.asyncmark 1               rocdl.s.waitcnt 3952
"""

from __future__ import annotations

from barrierc.dialects.rocdl.availability import GFX1250_UP
from barrierc.hardware.chip import Chip
from barrierc.ir.builder import Builder
from barrierc.ir.diagnostics import WARNING, Diagnostic, report
from barrierc.ir.queries import ops_named
from barrierc.ir.tree import Operation

# The copies that async marks track, and the same instruction without the tracking.
_UNTRACKED = {
    "rocdl.raw.ptr.buffer.load.async.lds": "rocdl.raw.ptr.buffer.load.lds",
    "rocdl.load.async.to.lds": "rocdl.load.to.lds",
    "rocdl.global.load.async.lds": "rocdl.global.load.lds",
}
_NO_VECTOR_MEMORY = {9: 0x0F70, 10: 0x3F70}  # s_waitcnt vmcnt(0), by generation


def _before(op: Operation) -> Builder:
    b = Builder(op.location)
    b.place_before(op)
    return b


def drop_async_marks(module: Operation, chip: Chip) -> None:
    """Without the marks, a wait for some of the copies has to wait for all."""
    for op in ops_named(module, *_UNTRACKED):
        _before(op).create(_UNTRACKED[op.name], *op.operands, extra=op.attributes())
        op.erase()
    waits = ops_named(module, "rocdl.wait.asyncmark")
    if early := [op for op in waits if op.get("count")]:
        message = "this llc has no async marks, so the kernel waits here for all of its copies"
        help = "LLVM 23 or later lets the later copies go on; name its llc with --llc"
        report(Diagnostic(early[0].location, message, WARNING, help=[help]))
    for op in waits:
        if chip in GFX1250_UP:
            _before(op).create("rocdl.s.wait.asynccnt", count=0)
            _before(op).create("rocdl.s.wait.tensorcnt", count=0)
        else:
            _before(op).create("rocdl.s.waitcnt", bitfield=_NO_VECTOR_MEMORY[chip.generation])
    for op in [*waits, *ops_named(module, "rocdl.asyncmark")]:
        op.erase()
