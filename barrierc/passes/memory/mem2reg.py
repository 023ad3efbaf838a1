"""Turns the stack slots whose address goes nowhere into values.

memref.store %a, %slot[]                   %0 = scf.if %c {
scf.if %c { memref.store %b, %slot[] }  =>   scf.yield %b
%0 = memref.load %slot[]                   } else { scf.yield %a }

This is Cytron's construction of SSA form. A slot visits only the blocks in which it is accessed or
merged, so that many slots in a long function do not multiply.
"""

from __future__ import annotations

from barrierc.dialects.common.loops import LOOP
from barrierc.dialects.common.region_branch import RegionBranch
from barrierc.ir.cfg import Dominance, is_graph
from barrierc.ir.declaration import WRITES
from barrierc.ir.interfaces import DEBUG_INFO
from barrierc.ir.tree import Block, BlockArgument, Operation, Region, Value
from barrierc.passes.memory.allocations import improve_slots
from barrierc.passes.memory.carried import OWN, Carried
from barrierc.passes.memory.slots import Slot, discard, with_dependents
from barrierc.passes.options import Option, Options
from barrierc.rewrite.branches import can_pass, edges_into
from barrierc.rewrite.patterns import Rewriter

OPTIONS = (Option("region-simplify", True, "Has no effect, as upstream"),)


def run(root: Operation, options: Options) -> bool:
    dominance, carried = Dominance(), Carried()

    def promote(slot: Slot) -> list[Operation] | None:
        promotion = _Promotion(slot, dominance, carried)
        if not (slot.is_promotable() and promotion.plan()):
            return None
        promotion.apply()
        return []

    changed = improve_slots(root, promote)
    carried.finish()
    return changed


def _region_of(op: Operation) -> Region:
    assert op.block is not None and op.block.region is not None
    return op.block.region


def _exits(region: Region) -> list[Block]:
    """The blocks from which control goes back to the scf op around them."""
    return [block for block in region.blocks if block.terminator().definition.dialect == "scf"]


class _Promotion:
    """Of one slot. As contents, None stands for the initial value, which is made if it is used."""

    def __init__(self, slot: Slot, dominance: Dominance, carried: Carried) -> None:
        self.slot = slot
        self.dominance = dominance
        self.carried = carried
        self.b = Rewriter()
        self.home = _region_of(slot.allocation)
        self.accesses: dict[Operation, int] = {}  # with their modes
        self.strays: list[Operation] = []
        self.declarations: list[Operation] = []
        # The accesses and the ops around them, and whether each writes or holds a write.
        self.events: dict[Region, dict[Block, dict[Operation, bool]]] = {}
        self.merges: dict[Region, list[Block]] = {}
        self.arguments: dict[Block, BlockArgument] = {}
        self.at_end: dict[Block, Value | None] = {}
        self.initial: Value | None = None

    # Finding whether it can be done

    def plan(self) -> bool:
        if is_graph(self.home.entry):
            return False
        for user in self.slot.pointer.users():
            if mode := self.slot.mode_of(user):
                self.accesses[user] = mode
            else:
                self.strays.append(user)
        self.declarations = [each for each in self.strays if _declares_variable(each)]
        strays = with_dependents(self.slot, self.strays)
        self.strays = strays or []
        return (
            strays is not None
            and all(self._note(access, mode == WRITES) for access, mode in self.accesses.items())
            and all(map(self._place_merges, self.events))
        )

    def _note(self, op: Operation, writes: bool) -> bool:
        """False if the contents cannot be handed through the ops around an access."""
        while True:
            region = _region_of(op)
            assert op.block is not None
            known = self.events.setdefault(region, {}).setdefault(op.block, {})
            known[op] = writes or known.get(op, False)
            if region is self.home:
                return True
            owner = region.op
            # As upstream, it leaves other dialects' regions alone. Some run on another device.
            if owner is None or owner.definition.dialect != "scf":
                return False
            if writes and owner.definition.find(RegionBranch) is None:
                return False
            op = owner

    def _place_merges(self, region: Region) -> bool:
        if len(region.blocks) == 1:
            return True
        writing = [block for block, ops in self.events[region].items() if any(ops.values())]
        self.merges[region] = self.dominance.merge_points(region, writing)
        return all(
            can_pass(branch, index, self.slot.type)
            for block in self.merges[region]
            for branch, index in edges_into(block)
        )

    # Doing it

    def apply(self) -> None:
        self._rename(self.home, None, [])
        for access, mode in list(self.accesses.items()):  # those that control never reaches
            self._serve(access, mode, None)
        discard(self.strays, self.b)
        self._link_merges()
        self.slot.allocation.erase()
        if self.initial is not None and self.initial.op and not self.initial.is_used():
            self.initial.op.erase()

    def _value(self, contents: Value | None) -> Value:
        if contents is None and self.initial is None:
            with self.b.excursion():
                self.b.location = self.slot.allocation.location
                self.b.place_at_start(self.home.entry)
                self.initial = self.slot.initial_value(self.b)
        found = contents or self.initial
        assert found is not None
        return found

    def _rename(self, region: Region, entering: Value | None, exits: list[Block]) -> None:
        """Serve the region's accesses, and learn the contents at its `exits` and merges' edges."""
        events, merges = self.events.get(region, {}), self.merges.get(region, [])
        for block in merges:
            self.arguments[block] = block.add_argument(
                self.slot.type, self.slot.allocation.location
            )
        sources = [source for block in merges for source in block.predecessors()]
        blocks = region.blocks
        if len(blocks) > 1:
            blocks = self.dominance.in_tree_order({*events, *merges, *sources, *exits})
        above: list[Block] = []
        for block in blocks:
            while above and not self.dominance.dominates(above[-1], block):
                above.pop()
            contents = self.arguments.get(block) or (self.at_end[above[-1]] if above else entering)
            ops = events.get(block, {})
            if len(ops) > 1:
                block.number_ops()
            for op in sorted(ops, key=lambda op: op.order):
                if op in self.accesses:
                    contents = self._serve(op, self.accesses[op], contents)
                elif ops[op]:
                    contents = self._carry_through(op, self._value(contents))
                else:
                    for inner in op.regions:
                        self._rename(inner, contents, [])
            self.at_end[block] = contents
            above.append(block)

    def _serve(self, access: Operation, mode: int, contents: Value | None) -> Value | None:
        self.b.start_at(access)
        if mode == WRITES:
            before = contents
            contents = self.slot.write(access, self.b, lambda: self._value(before))
            self._tell_debugger(contents, self.declarations[::-1])
        else:
            self.slot.read(access, self.b, self._value(contents))
        del self.accesses[access]
        access.erase()
        return contents

    def _tell_debugger(self, contents: Value, declarations: list[Operation]) -> None:
        for declaration in declarations:
            self.b.location = declaration.location
            self.b.create("llvm.intr.dbg.value", contents, extra=declaration.signature.properties)

    def _carry_through(self, op: Operation, entering: Value) -> Value:
        """Each region yields the contents, and those of a loop also take them."""
        is_loop = op.definition.has(LOOP)
        if is_loop:
            self.carried.add_operand(op, OWN, entering)
        for region in op.regions:
            if not region.blocks:
                self.b.location = op.location
                self.b.place_at_end(self.b.add_block(region))
                self.b.create("scf.yield")
        for region in op.regions:
            start = entering
            if is_loop:
                start = region.entry.add_argument(self.slot.type, self.slot.allocation.location)
            exits = _exits(region)
            self._rename(region, start, exits)
            for block in exits:
                self.carried.add_operand(block.terminator(), OWN, self.at_end.get(block) or start)
        return self.carried.add_result(op, self.slot.type)

    def _link_merges(self) -> None:
        """Pass the contents to the merges that are used, and to those which feed them."""
        idle: dict[Value, Block] = {each: block for block, each in self.arguments.items()}
        pending = [idle.pop(each) for each in list(idle) if each.is_used()]
        while pending:
            block = pending.pop()
            for branch, index in edges_into(block):
                assert branch.block is not None
                contents = self._value(self.at_end.get(branch.block))
                self.carried.add_operand(branch, index, contents)
                if contents in idle:
                    pending.append(idle.pop(contents))
            self.b.place_at_start(block)
            self._tell_debugger(self.arguments[block], self.declarations)
        for block in idle.values():
            block.arguments.pop()


def _declares_variable(op: Operation) -> bool:
    return op.definition.has(DEBUG_INFO) and "addr" in op.definition.operands
