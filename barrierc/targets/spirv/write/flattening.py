"""Decides in what order a function's blocks are written, and which of them get a label.

Like upstream, the reader starts a block for each construct:

    spirv.Branch ^lead_in
  ^lead_in:
    spirv.mlir.loop { ... }

Such a lead-in is written as part of the block before it, or each round trip would add a block.
"""

from __future__ import annotations

from collections import Counter

from barrierc.dialects.spirv.control import BRANCH, LOOP, SELECTION
from barrierc.ir.cfg import depth_first
from barrierc.ir.declaration import OpDef
from barrierc.ir.tree import Block, Operation, Region

CONSTRUCTS: tuple[OpDef, ...] = (SELECTION, LOOP)
_MADE_AT_EACH_USE = ("spirv.Constant", "spirv.Undef", "spirv.mlir.referenceof")


def is_construct(op: Operation | None) -> bool:
    return op is not None and op.definition in CONSTRUCTS and bool(op.regions[0].blocks)


def _only_makes_constants(block: Block) -> bool:
    op = block.first
    while op is not None and op.name in _MADE_AT_EACH_USE:
        op = op.next
    return op is block.last and op is not block.first


def _only_leads_in(block: Block) -> bool:
    """Whether it starts with a construct, and has no arguments but those of a loop's header."""
    op = block.first
    if op is None or not is_construct(op):
        return False
    passed = op.regions[0].entry.terminator().operands if op.definition is LOOP else []
    return not block.arguments or passed == [*block.arguments]


def lead_ins(region: Region, start: int = 0) -> dict[Block, Block]:
    """Each lead-in, with the block that jumps to it. No jump before block `start` is dropped."""
    entries = Counter([target for block in region.blocks for target in block.successors()])
    sources = {
        jump.successors[0]: block
        for block in region.blocks[start:]
        if (jump := block.terminator()).definition is BRANCH and entries[jump.successors[0]] == 1
    }
    found = {block: source for block, source in sources.items() if _only_leads_in(block)}
    # The constants that a selection's branch uses come in a block of their own.
    for source in list(found.values()):
        if source in sources and not source.arguments and _only_makes_constants(source):
            found[source] = sources[source]
    return found


class ConstructLayout:
    """The blocks of a selection or a loop. `order` has those from the header to before the end."""

    def __init__(self, region: Region, is_loop: bool) -> None:
        self.blocks = region.blocks[is_loop:]
        self.header, self.latch, self.end = self.blocks[0], region.blocks[-2], self.blocks[-1]
        self.lead_ins = lead_ins(region, start=1 + is_loop)
        if is_loop:
            self._widen_latch()
        self.order = depth_first([self.header], [self.end, self.latch] if is_loop else [self.end])
        if is_loop:
            self.order += depth_first([self.latch], [self.end, *self.order])

    def _widen_latch(self) -> None:
        """A latch needs a label. One that is a lead-in takes that of the block before."""
        while (source := self.lead_ins.get(self.latch)) is not None:
            if any(map(is_construct, source.ops())):
                break
            self.latch = source
        self.lead_ins.pop(self.latch, None)

    def labelled_first(self) -> list[Block]:
        """The blocks that upstream numbers before it writes any, which later ids depend on.

        A header that holds a construct is cut in two as it is written. Once that is read, the
        second half is a block that jumps to a lead-in, and it is again numbered late.
        """
        targets = self.header.successors()
        is_cut = self.header.first is self.header.last and len(targets) == 1
        is_cut = is_cut and targets[0] is not self.latch and targets[0] in self.lead_ins.values()
        late = targets[0] if is_cut else None
        return [block for block in self.blocks if block not in self.lead_ins and block is not late]
