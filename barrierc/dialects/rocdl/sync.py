"""Barriers and wait counters. No pass merges, moves or deletes one."""

from functools import partial

from barrierc.dialects.llvm.types import pointer_in
from barrierc.dialects.rocdl import rocdl
from barrierc.dialects.rocdl.availability import (
    ALL,
    BEFORE_GFX1250,
    GFX1200_UP,
    GFX1250_UP,
    Chips,
)
from barrierc.dialects.rocdl.intrinsics import Fields, intrinsic
from barrierc.ir.builtin.types import I1, I32
from barrierc.ir.interfaces import (
    ASYNC_MARKS,
    ASYNCCNT,
    BARRIER_STATE,
    DSCNT,
    EXPCNT,
    INERT,
    TENSORCNT,
    VMCNT,
    Barrier,
    Behaviour,
    Commit,
    Wait,
)
from barrierc.syntax import kinds

WITH_ASYNC_MARKS = Chips("gfx9xx gfx10xx gfx1250+")
_barrier = partial(Barrier, "workgroup", fences=False)
_WAVE, _ARRIVES = Barrier("subgroup", fences=False), _barrier(waits=False)
# The other ops on split and named barriers only set them up or read them.
_MEETINGS = dict.fromkeys(("signal", "signal.isfirst", "signal.var"), _ARRIVES)
_MEETINGS["wait"] = _barrier(arrives=False)


def _split(name: str) -> list[Behaviour]:
    return [_MEETINGS.get(name.removeprefix("s.barrier."), BARRIER_STATE)]


rocdl.op(
    "barrier",
    "Wait for the whole workgroup, between a release and an acquire fence.",
    traits=[ALL, Barrier("workgroup")],
    format="attr-dict",
)

for name, summary, chips, does in (
    ("s.barrier", "Wait for every wave of the workgroup; orders no memory.", ALL, _barrier()),
    ("wave.barrier", "Keep the compiler from moving code across this point.", ALL, _WAVE),
    ("asyncmark", "Close a batch of asynchronous copies.", WITH_ASYNC_MARKS, Commit(ASYNC_MARKS)),
):
    intrinsic(name, summary, chips, "attr-dict", traits=[does])

# Each wait lets at most `count` of these stay unfinished.
COUNTERS = {
    "s.wait.loadcnt": (VMCNT, "loads from global memory", GFX1200_UP),
    "s.wait.storecnt": (VMCNT, "stores to global memory", GFX1200_UP),
    "s.wait.dscnt": (DSCNT, "LDS accesses", GFX1200_UP),
    "s.wait.expcnt": (EXPCNT, "exports", Chips("gfx120x")),
    "s.wait.asynccnt": (ASYNCCNT, "asynchronous copies to or from LDS", GFX1250_UP),
    "s.wait.tensorcnt": (TENSORCNT, "tensor copies", GFX1250_UP),
    "wait.asyncmark": (ASYNC_MARKS, "marked batches of copies", WITH_ASYNC_MARKS),
}
for name, (queue, counted, chips) in COUNTERS.items():
    summary = f"Wait until at most `count` of the wave's {counted} are unfinished."
    intrinsic(name, summary, chips, "$count attr-dict", {"count": kinds.I16}, traits=[Wait(queue)])

summary = "Wait on the counters packed in a bit field."
packed, waits = {"bitfield": kinds.I32}, Wait(VMCNT, DSCNT, EXPCNT)
intrinsic("s.waitcnt", summary, BEFORE_GFX1250, "attr-dict $bitfield", packed, traits=[waits])

for name, summary, kind in (
    ("s.sleep", "Sleep for about 64 cycles a count.", kinds.I32),
    ("s.nop", "Idle for a few cycles.", kinds.I16),
):
    intrinsic(name, summary, ALL, "attr-dict $count", {"count": kind}, traits=[INERT])

# Split barriers by number; -1 is the workgroup's.
for name, summary, chips, kind, result in (
    ("s.barrier.signal", "Arrive at a barrier.", GFX1200_UP, kinds.I32, None),
    (
        "s.barrier.signal.isfirst",
        "Arrive, and tell if the wave is first.",
        GFX1200_UP,
        kinds.I32,
        I1,
    ),
    ("s.barrier.wait", "Wait until a barrier completes.", GFX1200_UP, kinds.I16, None),
    ("s.barrier.leave", "Leave the named barrier last joined.", GFX1200_UP, kinds.I16, None),
    ("s.get.barrier.state", "Read a barrier's state.", GFX1200_UP, kinds.I32, I32),
):
    format = "`id` `=` $id attr-dict " + ("" if result is None else "`->` type($res)")
    intrinsic(name, summary, chips, format, {"id": kind}, result, traits=_split(name))

# Named barriers, which a pointer to a global in LDS identifies.
_POINTER_TYPE = "attr-dict `:` qualified(type($ptr))"
for name, summary in (
    ("s.barrier.init", "Set how many waves a named barrier waits for."),
    ("s.barrier.signal.var", "Arrive at a named barrier."),
):
    format = f"$ptr `member_cnt` `=` $memberCnt {_POINTER_TYPE}"
    fields: Fields = {"ptr": pointer_in(3), "memberCnt": kinds.I32}
    intrinsic(name, summary, GFX1200_UP, format, fields, traits=_split(name))

for name, summary, chips, result in (
    ("s.barrier.join", "Make a named barrier the one that the wave waits on.", GFX1200_UP, None),
    ("s.wakeup.barrier", "Wake the sleeping waves that joined a named barrier.", GFX1250_UP, None),
    ("s.get.named.barrier.state", "Read a named barrier's state.", GFX1200_UP, I32),
):
    returns = "" if result is None else "`->` type($res)"
    format = f"$ptr {_POINTER_TYPE} {returns}"
    intrinsic(name, summary, chips, format, {"ptr": pointer_in(3)}, result, traits=[BARRIER_STATE])
