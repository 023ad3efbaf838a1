"""Exchanges among the lanes of a warp."""

from __future__ import annotations

from barrierc.dialects.llvm.types import struct
from barrierc.ir.builtin.types import I1, I32
from barrierc.ir.tree import Value
from barrierc.simulator.raising.expansion import Expansion
from barrierc.simulator.raising.ptx.instruction import Instruction, instruction
from barrierc.simulator.raising.ptx.registers import TYPES
from barrierc.simulator.raising.ptx.syntax import SINK, Operand

_WITH_FLAG = struct([I32, I1])
_EXTREME_PREFIXES = {"s32": "", "u32": "u", "f32": "f"}


def _write_pair(i: Instruction, b: Expansion, targets: tuple[Operand, str], result: Value) -> None:
    for target, value in zip(targets, b.members(result), strict=False):
        i.write(target, value)


@instruction("shfl.sync")
def shuffle(i: Instruction, b: Expansion) -> None:
    i.require("b32")
    targets, (value, offset, clamp, mask) = i.pair(), i.read_all(I32, 4)
    flagged = targets[1] != SINK
    result = b.value(
        "nvvm.shfl.sync",
        *(mask, value, offset, clamp),
        result=_WITH_FLAG if flagged else I32,
        kind=i.require("bfly up down idx"),
        return_value_and_is_valid=flagged,
    )
    _write_pair(i, b, targets, result)


@instruction("vote.sync")
def vote(i: Instruction, b: Expansion) -> None:
    kind, type, target = i.require("any all uni ballot"), i.type()[1], i.next()
    condition, mask = i.read(I1), i.read(I32)
    i.write(target, b.value("nvvm.vote.sync", mask, condition, result=type, kind=kind))


@instruction("match.any.sync", "match.all.sync")
def match(i: Instruction, b: Expansion) -> None:
    kind, targets, value, mask = i.name.split(".")[1], i.pair(), i.read(i.type()[1]), i.read(I32)
    type = _WITH_FLAG if kind == "all" else I32
    _write_pair(i, b, targets, b.value("nvvm.match.sync", mask, value, result=type, kind=kind))


@instruction("redux.sync")
def reduce(i: Instruction, b: Expansion) -> None:
    kind, type, target = i.require("add min max and or xor"), i.require("s32 u32 b32 f32"), i.next()
    if kind in ("min", "max"):
        kind = _EXTREME_PREFIXES.get(type, "u") + kind
    operands = i.read(TYPES[type]), i.read(I32)
    result = b.value("nvvm.redux.sync", *operands, kind=kind, abs=i.flag("abs"), nan=i.flag("NaN"))
    i.write(target, result)


@instruction("elect.sync")
def elect(i: Instruction, b: Expansion) -> None:
    (lane, is_elected), mask = i.pair(), i.read(I32)
    elected = b.value("nvvm.elect.sync", mask)
    i.write(is_elected, elected)
    if lane != SINK:
        ballot = b.value("nvvm.vote.sync", mask, elected, result=I32, kind="ballot")
        i.write(lane, b.value("llvm.intr.cttz", ballot, is_zero_poison=False))


@instruction("activemask.b32")
def active_lanes(i: Instruction, b: Expansion) -> None:
    i.write(i.next(), b.value("ptx.activemask"))
