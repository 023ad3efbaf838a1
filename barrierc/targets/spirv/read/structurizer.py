"""Nests the flat blocks of a function into `spirv.mlir.selection` and `spirv.mlir.loop` regions.

A region can be left only through its merge block. So where a construct also leaves for the end or
the continue block of one around it, as `if (c) break;` does, it yields a flag, and a branch after
it takes that exit.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from barrierc.dialects.spirv import control, enums
from barrierc.ir.builder import Builder
from barrierc.ir.builtin.attributes import array_attr, bool_attr, integer_attr
from barrierc.ir.builtin.types import I1, I32
from barrierc.ir.cfg import Dominance, breadth_first, depth_first
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, Operation, Region, Value
from barrierc.targets.spirv.words import Cursor

DEEPEST = 400  # regions; the parser could not read back many more


class Construct:
    """What a merge instruction says. Only a loop has a `latch`, its continue target."""

    def __init__(
        self, cursor: Cursor, header: Block, end: Block, latch: Block | None, flags: frozenset[str]
    ) -> None:
        self.cursor = cursor
        self.header = header
        self.end = end
        self.latch = latch
        self.flags = flags
        self.parameters: list[int] = []  # of the flags of a loop
        self.named = [end] if latch is None else [end, latch]


def _redirect(blocks: Sequence[Block], old: Block, new: Block) -> None:
    for block in blocks:
        if old in block.successors():
            block.terminator().set_successors(
                [new if each is old else each for each in block.successors()]
            )


def _set_successor(branch: Operation, index: int, block: Block) -> None:
    branch.set_successors([*branch.successors[:index], block, *branch.successors[index + 1 :]])


def _sort_breadth_first(region: Region, fixed: int) -> None:
    """Order the blocks as upstream does. The last `fixed` of them keep their places."""
    last = region.blocks[-fixed:]
    order = breadth_first(region.entry, last)
    seen = {*order, *last}
    region.blocks = [*order, *[block for block in region.blocks if block not in seen], *last]


def _line_up_constants(passed: list[Value], branch: Operation) -> None:
    """Put them in the order that reading gives, so that a second round trip changes nothing."""
    for op in [value.op for value in passed if value.op is not None]:
        if op.block is branch.block and op.name in ("spirv.Constant", "spirv.Undef"):
            op.move_before(branch)


def _is_jump(op: Operation | None) -> bool:
    return op is not None and op.definition is control.BRANCH


def _escaping_values(region: Region) -> list[Value]:
    defined: list[Value] = []
    for block in region.blocks:
        defined += block.arguments
        for op in block.ops():
            defined += op.results if op.only_result is None else [op.only_result]
    return [
        each for each in defined if not all(region.encloses(user) for user in each.use_counts())
    ]


class Structurizer:
    """Works from the last header to the first, so that inner constructs are already single ops.

    A header's block stays where it is and takes the op, so earlier constructs can still name it.
    """

    def __init__(self, body: Region, constructs: list[Construct]) -> None:
        self.body = body
        self.constructs = constructs
        self.places = {block: place for place, block in enumerate(body.blocks)}
        self.awaited: Counter[Block] = Counter()  # ends and latches of the constructs still to do
        self.headers: set[Block] = set()
        self.depths: dict[Block, int] = {}  # of the regions within each block
        self.b = Builder()

    def run(self) -> None:
        if not self.constructs:
            return
        self._drop_dead_blocks()
        constructs = [each for each in self.constructs if each.header.region is self.body]
        self.awaited.update([block for each in constructs for block in each.named])
        self.headers = {each.header for each in constructs}
        for construct in reversed(constructs):
            with construct.cursor.blamed():
                if construct.header not in self.headers or construct.header is construct.end:
                    raise Invalid(
                        "is not the one merge instruction of a header before its merge block"
                    )
                self.headers.remove(construct.header)
                self.awaited.subtract(construct.named)
                self.b.location = construct.cursor
                self._nest(construct)
        kept = [block for block in self.body.blocks if block.region is self.body]
        self.body.blocks = sorted(kept, key=self.places.__getitem__)

    def _drop_dead_blocks(self) -> None:
        """They may branch into any construct. A live header keeps the blocks that it names."""
        named = {each.header: each.named for each in self.constructs}
        live = set(
            depth_first(
                [self.body.entry], edges=lambda block: [*block.successors(), *named.get(block, ())]
            )
        )
        for block in self.body.blocks:
            if block not in live:
                block.region = None
                for op in reversed(block.ops()):
                    op.erase()

    def _jump(self, source: Block, target: Block, passed: Sequence[Value] = ()) -> None:
        self.b.place_at_end(source)
        self.b.create(control.BRANCH.name, passed, successors=[target])

    def _new_block(self, place_of: Block) -> Block:
        block = self.body.add(Block())
        self.places[block] = self.places[place_of]
        return block

    def _absorb(self, block: Block, other: Block, passed: Sequence[Value]) -> None:
        """Move the ops of `other`, to which nothing branches, to the end of `block`."""
        if [value.type for value in passed] != other.argument_types():
            raise Invalid("has a phi whose values are not of its type")
        for argument, value in zip(other.arguments, passed):
            argument.replace_uses(value)
        block.take_ops(other.first)
        other.region = None
        self.depths[block] = max(self.depths.get(block, 0), self.depths.get(other, 0))

    def _absorb_successor(self, block: Block) -> None:
        jump = block.terminator()
        (successor,), passed = jump.successors, jump.operands
        jump.erase()
        self._absorb(block, successor, passed)

    def _nest(self, construct: Construct) -> None:
        host, end = construct.header, construct.end
        if any(block.region is not self.body for block in [host, *construct.named]):
            raise Invalid("names a block that lies in another construct")
        header = Block()
        if construct.latch is None:
            host = self._split_selection(construct, header)
            blocks = self._gather(construct, [header], host)
        else:
            blocks = self._gather_loop(construct, header)
        merge = self.b.new_block(end.argument_types())
        _redirect(blocks, end, merge)
        region = Region([*blocks, merge])
        depth = 1 + max([self.depths.get(block, 0) for block in blocks])
        if depth > DEEPEST:
            raise Invalid(f"nests more than {DEEPEST} constructs")
        self.depths[host] = max(depth, self.depths.get(host, 0))

        escaping = _escaping_values(region)
        targets = [target for block in blocks for target in block.successors()]
        exits = [target for target in dict.fromkeys(targets) if target.region is not region]
        yielded = self._funnel(region, exits, escaping) if exits else [*merge.arguments, *escaping]
        _sort_breadth_first(region, fixed=1 if construct.latch is None else 2)
        self.b.place_at_end(merge)
        self.b.create(control.MERGE.name, yielded)
        self.b.place_at_end(host)
        definition, enum = control.LOOP, enums.LOOP_CONTROL
        if construct.latch is None:
            definition, enum = control.SELECTION, enums.SELECTION_CONTROL
        attributes = {enum.mnemonic: enum.attribute(construct.flags)}
        if construct.parameters:
            numbers = [integer_attr(each, I32) for each in construct.parameters]
            attributes["parameters"] = array_attr(numbers)
        op = self.b.create(
            definition.name,
            results=[value.type for value in yielded],
            regions=[region],
            extra=attributes,
        )
        for value, result in zip(reversed(escaping), reversed(op.results)):
            for user in [each for each in value.users() if not region.encloses(each)]:
                user.replace_operand(value, result)
        self._continue(host, op.results, end, exits)

    def _split_selection(self, construct: Construct, header: Block) -> Block:
        """Only the branch goes into the region. Give the block that is to hold the op."""
        host = construct.header
        header.take_ops(host.last)
        if host.first is not None or self.awaited[host] or host is self.body.entry:
            before, host = host, self._new_block(construct.end)
            self._jump(before, host)
        return host

    def _gather(self, construct: Construct, blocks: list[Block], host: Block) -> list[Block]:
        """Add the blocks that these lead to, as far as the ends of this and outer constructs."""
        seen = {*blocks, construct.end}
        for block in blocks:
            for successor in block.successors():
                if successor not in seen and not self.awaited[successor]:
                    is_taken = successor.region is not self.body or successor in self.headers
                    if is_taken or successor is host:
                        raise Invalid("heads a construct that is not properly nested")
                    seen.add(successor)
                    blocks.append(successor)
        return blocks

    def _gather_loop(self, construct: Construct, header: Block) -> list[Block]:
        """The entry, the header, the body, and last the one block that branches back."""
        host, latch = construct.header, construct.latch
        assert latch is not None
        header.take_ops(host.first)
        for argument in host.arguments:
            argument.replace_uses(header.add_argument(argument.type, argument.location))
        if latch is host:
            latch = header
        elif latch is construct.end or self.awaited[latch]:
            raise Invalid("shares its continue target with another block")
        # Where some branch may be a `continue`, its target must stay the block that branches back.
        sources = [block for block in latch.predecessors() if block is not header]
        is_continued = len(sources) > 1 or not all(_is_jump(block.last) for block in sources)
        if is_continued and latch is not header:
            while self._leads_on(latch, construct):
                self._absorb_successor(latch)
        back = [block for block in host.predecessors() if self._follows(latch, block, construct)]
        if len(set(back)) != 1:
            raise Invalid("heads a loop that does not have exactly one back edge")
        last = back[0]
        _redirect([last], host, header)
        if last is header:
            last = self._new_block(host)
            last.take_ops(header.last)
            self._jump(header, last)
        blocks = self._gather(construct, [header], host)
        if last not in blocks:
            blocks = self._gather(construct, list(dict.fromkeys([*blocks, latch, last])), host)
        entry = Block()
        self._jump(entry, header, host.arguments)
        return [entry, *[block for block in blocks if block is not last], last]

    def _leads_on(self, block: Block, construct: Construct) -> bool:
        """Whether the block only jumps to one that could be its own second half."""
        if not _is_jump(block.last):
            return False
        (successor,) = block.successors()
        is_named = successor in (construct.header, construct.end, block) or self.awaited[successor]
        is_free = successor.region is self.body and successor not in self.headers
        return is_free and not is_named and len(successor.predecessors()) == 1

    def _follows(self, first: Block, second: Block, construct: Construct) -> bool:
        """Whether `second` is reached from `first` within one round of the loop."""
        seen, pending = {first, construct.header, construct.end}, [first]
        while pending and second not in seen:
            found = [
                to for to in pending.pop().successors() if to not in seen and not self.awaited[to]
            ]
            seen.update(found)
            pending += found
        return second in seen and second not in (construct.header, construct.end)

    def _funnel(self, region: Region, exits: list[Block], escaping: list[Value]) -> list[Value]:
        """Send every way out through the merge block, and give that block's arguments.

        After its own come a flag and the arguments for each exit, and then the escaping values.
        """
        *blocks, merge = region.blocks
        dominance, ways_out = Dominance(), {merge, *exits}
        ways = [
            (block, edges, [dominance.dominates(_home(value), block) for value in escaping])
            for block in blocks
            if (edges := [at for at, to in enumerate(block.successors()) if to in ways_out])
        ]
        for source, edges, available in ways:
            branch = source.terminator()
            for count, index in enumerate(edges):
                target = branch.successors[index]
                # A phi has one value per predecessor, so a second way out needs its own block.
                is_header = source is region.entry or branch.definition is control.SWITCH
                is_direct = count == 0 and not is_header
                leaving, edge = (branch, index) if is_direct else (self._detour(branch, index), 0)
                self.b.place_before(leaving)
                values = self._outcome(target, leaving.successor_operands(edge), merge, exits)
                for value, is_available in zip(escaping, available):
                    values += [value] if is_available else self._undefined([value.type])
                _line_up_constants(values, leaving)
                _set_successor(leaving, edge, merge)
                successor = list(leaving.definition.successors.values())[edge]
                leaving.set_group(successor.operands, values)
        for exit in exits:
            for type in [I1, *exit.argument_types()]:
                merge.add_argument(type, self.b.location)
        for value in escaping:
            merge.add_argument(value.type, self.b.location)
        return list(merge.arguments)

    def _detour(self, branch: Operation, index: int) -> Operation:
        """Put a block on an edge, and give that block's jump."""
        assert branch.block is not None and branch.block.region is not None
        region, target = branch.block.region, branch.successors[index]
        block = region.add(self.b.new_block(target.argument_types()), 1)
        _set_successor(branch, index, block)
        self._jump(block, target, block.arguments)
        return block.terminator()

    def _outcome(
        self, target: Block, passed: list[Value], merge: Block, exits: list[Block]
    ) -> list[Value]:
        """What the merge block takes from an edge that was bound for `target`."""
        values = list(passed) if target is merge else self._undefined(merge.argument_types())
        for exit in exits:
            values.append(
                self.b.value("spirv.Constant", value=bool_attr(exit is target), result=I1)
            )
            values += passed if exit is target else self._undefined(exit.argument_types())
        return values

    def _undefined(self, types: Sequence[Type]) -> list[Value]:
        return [self.b.value("spirv.Undef", result=type) for type in types]

    def _continue(self, host: Block, results: list[Value], end: Block, exits: list[Block]) -> None:
        """After the op, take the exit whose flag is set, or else go on with the end block."""
        at = len(end.arguments)
        for exit in exits:
            flag, *passed = results[at : at + 1 + len(exit.arguments)]
            at += 1 + len(passed)
            rest = self._new_block(end)
            self.b.place_at_end(host)
            self.b.create(
                control.CONDITIONAL_BRANCH.name, flag, passed, [], successors=[exit, rest]
            )
            host = rest
        passed = results[: len(end.arguments)]
        if end.predecessors() or self.awaited[end] or end in self.headers:
            self._jump(host, end, passed)
        else:
            self._absorb(host, end, passed)
            if host is not self.body.entry:
                self.places[host] = self.places[end]


def _home(value: Value) -> Block:
    block = value.defining_block()
    assert block is not None
    return block
