"""Moves out of each loop the ops that have no effects and use nothing defined in it.

scf.for %i = ... {                        %0 = arith.muli %a, %b : index
  %0 = arith.muli %a, %b : index     =>   scf.for %i = ... {
  use(%0, %i)                               use(%0, %i)
}                                         }
"""

from __future__ import annotations

from barrierc.dialects.common.loops import LOOP
from barrierc.ir.declaration import PURE
from barrierc.ir.effects import effects_of
from barrierc.ir.tree import Operation, Region
from barrierc.passes.options import Options


def run(op: Operation, options: Options) -> bool:
    loops = [
        each for each in op.walk(post_order=True) if each.regions and each.definition.has(LOOP)
    ]
    moved = [_hoist(loop, region) for loop in loops for region in loop.regions]
    return any(moved)


def _hoist(loop: Operation, region: Region) -> bool:
    moved = False
    for op in region.ops():
        if not op.definition.is_terminator and effects_of(op) == PURE and _is_invariant(op, region):
            op.move_before(loop)
            moved = True
    return moved


def _is_invariant(op: Operation, body: Region) -> bool:
    return all(
        not body.defines(operand) or any(region.defines(operand) for region in op.regions)
        for inner in op.walk()
        for operand in inner.operands
    )
