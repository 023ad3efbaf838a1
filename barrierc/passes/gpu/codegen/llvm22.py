"""Does without what AMD's back end learnt after LLVM 22: async marks, and finding scalar operands.

rocdl.load.async.to.lds ...          rocdl.load.to.lds ...
rocdl.asyncmark                =>
rocdl.wait.asyncmark 1               rocdl.s.waitcnt 3952
"""

from __future__ import annotations

import re

from barrierc.dialects.rocdl.availability import GFX1250_UP
from barrierc.hardware.chip import Chip
from barrierc.ir.builder import Builder
from barrierc.ir.diagnostics import WARNING, Diagnostic, report
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation

_BY_NAME = "llvm.call_intrinsic"
# The copies that async marks track. Without `.async`, each name is that of the same instruction.
_TRACKED = ("raw.ptr.buffer.load.async.lds", "load.async.to.lds", "global.load.async.lds")
_NO_VECTOR_MEMORY = {9: 0x0F70, 10: 0x3F70}  # s_waitcnt vmcnt(0), by generation


def adapt(module: Operation, chip: Chip) -> None:
    has_warned = False
    for op in module.walk():
        name, b = _intrinsic_of(op), Builder(op.location)
        b.place_before(op)
        if name in _TRACKED:
            _untrack(op, b)
        elif op.name == "llvm.inline_asm" and op.get("constraints") == "=s,0" and op.operands:
            _make_scalar(op, b)
        elif name == "asyncmark":
            _check_call(op, operand_count=0)
            op.erase()
        elif name == "wait.asyncmark":
            _check_call(op, operand_count=1)
            count = constant_integer(op.operands[0]) if op.operands else op.get("count")
            if count and not has_warned:
                has_warned = True
                message = "without async marks, the kernel waits here for all of its copies"
                help = "this llc lacks them; name a newer one with --llc"
                report(Diagnostic(op.location, message, WARNING, help=[help]))
            _wait_for_all(op, b, chip)
            op.erase()


def _intrinsic_of(op: Operation) -> str:
    """What follows `llvm.amdgcn.` in its name, less the types; empty for any other op."""
    name: str = op.get("intrin") if op.name == _BY_NAME else op.name
    match = re.fullmatch(r"(?:rocdl|llvm\.amdgcn)\.(.*?)(\.p[0-9]+)?", name)
    return match[1] if match else ""


def _check_call(op: Operation, operand_count: int) -> None:
    """A call that goes away here never meets translation's check of its signature."""
    if op.name == _BY_NAME and (op.results or len(op.operands) != operand_count):
        raise op.error(f"does not match the signature of '{op.get('intrin')}'")


def _untrack(op: Operation, b: Builder) -> None:
    if op.name == _BY_NAME:
        op.set_attribute("intrin", op.get("intrin").replace(".async", ""))
    else:
        b.create(op.name.replace(".async", ""), *op.operands, extra=op.attributes())
        op.erase()


def _wait_for_all(wait: Operation, b: Builder, chip: Chip) -> None:
    if chip in GFX1250_UP:
        b.create("rocdl.s.wait.asynccnt", count=0)
        b.create("rocdl.s.wait.tensorcnt", count=0)
    elif chip.generation in _NO_VECTOR_MEMORY:
        b.create("rocdl.s.waitcnt", bitfield=_NO_VECTOR_MEMORY[chip.generation])
    else:
        raise wait.error(f"waits for copies that '{chip.name}' is not known to have")


def _make_scalar(op: Operation, b: Builder) -> None:
    """Triton pins a descriptor to scalar registers, and llc cannot move it there from vector ones.

    It would drop the read of a uniform value's first lane, so empty assembly hides the value.
    """
    type = op.operands[0].type
    hidden = b.value("llvm.inline_asm", op.operands, result=type, asm_string="", constraints="=v,0")
    op.set_operand(0, b.value("rocdl.readfirstlane", hidden, result=type))
