"""Ops, blocks, regions and values.

Read their fields freely, but change them only through the methods here, which keep the use lists
and signatures right. The parser leaves use lists unbuilt; the first question or change builds them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Final

from barrierc.ir.builtin.locations import Location, SourceOffset
from barrierc.ir.declaration import OPERAND_SEGMENTS, OpDef
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError, Invalid
from barrierc.ir.signature import Signature, segment_sizes, signature, split_attributes
from barrierc.ir.terms import Attribute, Type

ORDER_GAP: Final = 16  # leaves room to insert ops without renumbering their block


class Value:
    """A result of `op`. `name` is scratch space for whichever printer is running."""

    __slots__ = ("name", "op", "type", "uses")

    def __init__(self, type: Type, op: Operation | None) -> None:
        self.type = type
        self.op = op
        self.name = ""
        self.uses: dict[Operation, int] | None = None

    def index(self) -> int:
        """The position among its op's results or its block's arguments."""
        assert self.op is not None
        return self.op.results.index(self)

    def defining_block(self) -> Block | None:
        return None if self.op is None else self.op.block

    def defined_by(self, name: str) -> Operation | None:
        op = self.op
        return op if op is not None and op.signature.name == name else None

    def use_counts(self) -> dict[Operation, int]:
        """How many operands of each op are this value."""
        if self.uses is None:
            block = self.defining_block()
            owner = self.op or (block.parent() if block is not None else None)
            if owner is not None:
                track_uses(owner)
        if self.uses is None:
            self.uses = {}
        return self.uses

    def users(self) -> list[Operation]:
        """The latest user first, as upstream orders them."""
        users = list(self.use_counts())
        users.reverse()
        return users

    def is_used(self) -> bool:
        return len(self.use_counts()) > 0

    def has_one_use(self) -> bool:
        uses = self.use_counts()
        return len(uses) == 1 and 1 in uses.values()

    def replace_uses(self, other: Value) -> None:
        if other is not self:
            for user in self.users():
                user.replace_operand(self, other)

    def set_type(self, type: Type) -> None:
        self.type = type
        for op in self.users():
            op.refresh_signature()
        if self.op is not None:
            self.op.refresh_signature()


class BlockArgument(Value):
    __slots__ = ("block", "location")

    def __init__(self, type: Type, block: Block, location: Location) -> None:
        super().__init__(type, None)
        self.block = block
        self.location = location

    def index(self) -> int:
        return self.block.arguments.index(self)

    def defining_block(self) -> Block | None:
        return self.block


NO_VALUES: Final[list[Value]] = []
NO_BLOCKS: Final[list[Block]] = []
NO_REGIONS: Final[list[Region]] = []


class Operation:
    """Passes make ops with a `Builder`. The lists here are replaced, never changed in place.

    Large modules are bound by memory traffic, so the location and short lists of operands and
    results are made only on demand. Loops over all ops do best with `only_result` and `operand_at`.
    """

    __slots__ = (
        "_first",
        "_location",
        "_offset",
        "_operands",
        "_results",
        "_second",
        "block",
        "next",
        "only_result",
        "order",
        "previous",
        "regions",
        "signature",
        "successors",
    )

    def __init__(
        self, signature: Signature, operands: list[Value], location: Location, offset: int = 0
    ) -> None:
        """An `offset` counts from `location`, which must then be a `SourceOffset`."""
        self.signature = signature
        count = len(operands)
        self._operands = NO_VALUES if count <= 2 else operands
        self._first = operands[0] if 1 <= count <= 2 else None
        self._second = operands[1] if count == 2 else None
        self._location = location
        self._offset = offset
        self.successors = NO_BLOCKS
        self.regions = NO_REGIONS
        self.block: Block | None = None
        self.previous: Operation | None = None
        self.next: Operation | None = None
        self.order = 0
        self.only_result: Value | None = None  # if there is exactly one
        self._results = NO_VALUES
        types = signature.result_types
        if len(types) == 1:
            self.only_result = Value(types[0], self)
        elif types:
            self._results = [Value(type, self) for type in types]

    @property
    def operands(self) -> list[Value]:
        first, second = self._first, self._second
        if first is not None:
            self.operands = [first] if second is None else [first, second]
        return self._operands

    @operands.setter
    def operands(self, operands: list[Value]) -> None:
        self._operands = operands
        self._first = self._second = None

    def operand_count(self) -> int:
        if self._first is None:
            return len(self._operands)
        return 1 if self._second is None else 2

    def operand_at(self, index: int) -> Value:
        held = self._first if index == 0 else self._second
        return self._operands[index] if held is None else held

    @property
    def results(self) -> list[Value]:
        if self.only_result is not None and not self._results:
            self._results = [self.only_result]
        return self._results

    @results.setter
    def results(self, results: list[Value]) -> None:
        self._results = results
        self.only_result = results[0] if len(results) == 1 else None

    @property
    def location(self) -> Location:
        base = self._location
        if self._offset and isinstance(base, SourceOffset):
            return SourceOffset(base.source, base.offset + self._offset)
        return base

    @location.setter
    def location(self, location: Location) -> None:
        self._location, self._offset = location, 0

    @property
    def name(self) -> str:
        return self.signature.name

    @property
    def definition(self) -> OpDef:
        return self.signature.definition

    @property
    def result(self) -> Value:
        return self.only_result or self._results[0]

    def __repr__(self) -> str:
        return f"<{self.name} at {self.location}>"

    def error(
        self, message: str, help: str = "", notes: Sequence[Diagnostic] = ()
    ) -> DiagnosticError:
        """An error at this op, to be raised; the message starts with `'name' op`."""
        return self.locate(Invalid(message, help, notes=notes))

    def locate(self, fault: Invalid) -> DiagnosticError:
        return fault.at(self.location, f"'{self.name}' op ")

    # Fields, by their declared names

    def get(self, name: str) -> Any:
        """The Python value of a declared attribute; its default or None where absent."""
        return self.signature.get(name)

    def attribute(self, name: str) -> Attribute | None:
        return self.signature.attribute(name)

    def attributes(self) -> dict[str, Attribute]:
        """A fresh dictionary of the properties and the discardable attributes."""
        return {**self.signature.discardable, **self.signature.properties}

    def group(self, name: str) -> list[Value]:
        """The values of an operand or result group."""
        if name in self.signature.definition.operands:
            start, end = self.signature.operand_spans()[name]
            return self.operands[start:end]
        start, end = self.signature.result_spans()[name]
        return self.results[start:end]

    def value(self, name: str) -> Value:
        return self.group(name)[0]

    def optional(self, name: str) -> Value | None:
        values = self.group(name)
        return values[0] if values else None

    def type_of(self, name: str) -> Any:
        return self.signature.type_of(name)

    def region(self, name: str) -> Region:
        return self.regions[list(self.definition.regions).index(name)]

    def successor_operands(self, index: int) -> list[Value]:
        start, end = self.signature.successor_span(index)
        return self.operands[start:end]

    # Its place in the tree

    def parent(self) -> Operation | None:
        return None if self.block is None else self.block.parent()

    def ancestor(self, *names: str) -> Operation | None:
        """The nearest enclosing op with one of these names."""
        op = self.parent()
        while op is not None and op.name not in names:
            op = op.parent()
        return op

    def encloses(self, other: Operation) -> bool:
        """Whether `other` is this op or lies inside it."""
        op: Operation | None = other
        while op is not None and op is not self:
            op = op.parent()
        return op is self

    def is_before(self, other: Operation) -> bool:
        """For two ops of one block."""
        assert self.block is not None
        self.block.number_ops()
        return self.order < other.order

    def walk(self, post_order: bool = False) -> list[Operation]:
        """This op and all inside it, as a list that later changes do not disturb."""
        found: list[Operation] = []
        self._collect(found, post_order)
        return found

    def _collect(self, found: list[Operation], post_order: bool) -> None:
        if not post_order:
            found.append(self)
        for region in self.regions:
            for block in region.blocks:
                op = block.first
                while op is not None:
                    op._collect(found, post_order)
                    op = op.next
        if post_order:
            found.append(self)

    def is_used(self) -> bool:
        if self.only_result is not None:
            return self.only_result.is_used()
        return any(result.is_used() for result in self._results)

    # Changes

    def set_operands(self, operands: Sequence[Value]) -> None:
        """Replace all operands. Where groups change size, use `set_group`."""
        for value in operands:
            value.use_counts()  # use lists can be built only between changes
        self._drop_operand_uses()
        self.operands = list(operands)
        self._add_operand_uses()
        types = self.signature.operand_types
        if len(types) != len(self.operands) or any(
            self.operands[at].type is not types[at] for at in range(len(types))
        ):
            self.refresh_signature()

    def set_operand(self, index: int, value: Value) -> None:
        operands = list(self.operands)
        operands[index] = value
        self.set_operands(operands)

    def replace_operand(self, old: Value, new: Value) -> None:
        new.use_counts()  # use lists can be built only between changes
        count = old.use_counts().pop(self, 0)
        uses = new.use_counts()
        uses[self] = uses.get(self, 0) + count
        if self._first is None:
            self._operands = [new if each is old else each for each in self._operands]
        if self._first is old:
            self._first = new
        if self._second is old:
            self._second = new
        if new.type is not old.type:
            self.refresh_signature()

    def set_group(self, name: str, values: Sequence[Value]) -> None:
        spans = self.signature.operand_spans()
        start, end = spans[name]
        self.set_operands([*self.operands[:start], *values, *self.operands[end:]])
        if self.definition.segmented_operands:
            sizes = [len(values) if each == name else to - at for each, (at, to) in spans.items()]
            self.set_attribute(OPERAND_SEGMENTS, segment_sizes(sizes))

    def set_attribute(self, name: str, value: Any) -> None:
        """Set from an attribute or, for a declared one, its Python value. None removes it."""
        kind = self.definition.attributes.get(name)
        attribute = value if kind is None else kind.attribute(value)
        attributes = self.attributes()
        if attribute is None:
            attributes.pop(name, None)
        else:
            attributes[name] = attribute
        self.set_attributes(attributes)

    def set_attributes(self, attributes: Mapping[str, Attribute]) -> None:
        old = self.signature
        properties, discardable = split_attributes(old.definition, dict(attributes))
        self.signature = signature(
            old.definition, old.operand_types, old.result_types, properties, discardable
        )

    def refresh_signature(self) -> None:
        old = self.signature
        operand_types = [operand.type for operand in self.operands]
        result_types = [result.type for result in self.results]
        self.signature = signature(
            old.definition, operand_types, result_types, old.properties, old.discardable
        )

    def set_successors(self, successors: Sequence[Block]) -> None:
        for block in successors:
            block.use_counts()  # use lists can be built only between changes
        for block in self.successors:
            block.use_counts().pop(self, None)
        self.successors = list(successors)
        for block in self.successors:
            _count_use(block.use_counts(), self)

    def set_regions(self, regions: Sequence[Region]) -> None:
        self.regions = list(regions)
        for region in self.regions:
            region.op = self

    def replace_uses(self, values: Sequence[Value]) -> None:
        for result, value in zip(self.results, values, strict=True):
            result.replace_uses(value)

    def detach(self) -> None:
        """Take the op out of its block, keeping its uses, so as to insert it elsewhere."""
        block = self.block
        if block is None:
            return
        block.use_counts()  # use lists can be built only while the tree is whole
        if self.previous is None:
            block.first = self.next
        else:
            self.previous.next = self.next
        if self.next is None:
            block.last = self.previous
        else:
            self.next.previous = self.previous
        self.block = self.previous = self.next = None

    def move_before(self, other: Operation) -> None:
        assert other.block is not None
        self.detach()
        other.block.insert(self, other)

    def erase(self) -> None:
        """Remove the op for good. Afterwards its `block` is None."""
        self.detach()
        self._drop_operand_uses()
        if self.successors:
            self.set_successors(())
        for region in self.regions:
            for block in region.blocks:
                while block.last is not None:
                    block.last.erase()

    def _reset_result_uses(self, root: Operation) -> None:
        if self.only_result is not None:
            self.only_result.uses = _outside(root, self.only_result.uses)
        for result in self._results:
            result.uses = _outside(root, result.uses)

    def _add_operand_uses(self) -> None:
        for index in range(self.operand_count()):
            _count_use(self.operand_at(index).use_counts(), self)

    def _drop_operand_uses(self) -> None:
        for index in range(self.operand_count()):
            self.operand_at(index).use_counts().pop(self, None)


class Block:
    """A linked list of ops. `name` is scratch space for whichever printer is running."""

    __slots__ = ("arguments", "first", "last", "name", "numbered", "region", "uses")

    def __init__(self) -> None:
        self.arguments: list[BlockArgument] = []
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.region: Region | None = None
        self.name = ""
        self.numbered = True
        self.uses: dict[Operation, int] | None = {}

    def parent(self) -> Operation | None:
        return None if self.region is None else self.region.op

    def ops(self) -> list[Operation]:
        found: list[Operation] = []
        op = self.first
        while op is not None:
            found.append(op)
            op = op.next
        return found

    def terminator(self) -> Operation:
        """The last op of a block that is known to have one."""
        assert self.last is not None
        return self.last

    def argument_types(self) -> list[Type]:
        return [argument.type for argument in self.arguments]

    def successors(self) -> list[Block]:
        return NO_BLOCKS if self.last is None else self.last.successors

    def use_counts(self) -> dict[Operation, int]:
        """How many successors of each op are this block."""
        parent = self.parent()
        if self.uses is None and parent is not None:
            track_uses(parent)
        if self.uses is None:
            self.uses = {}
        return self.uses

    def predecessors(self) -> list[Block]:
        """One entry for each edge."""
        return [
            op.block
            for op, count in self.use_counts().items()
            for _ in range(count)
            if op.block is not None
        ]

    def add_argument(
        self, type: Type, location: Location, index: int | None = None
    ) -> BlockArgument:
        argument = BlockArgument(type, self, location)
        argument.uses = {}
        self.arguments.insert(len(self.arguments) if index is None else index, argument)
        return argument

    def append(self, op: Operation) -> None:
        last = self.last
        op.block = self
        op.previous = last
        if last is None:
            self.first = op
        else:
            last.next = op
            op.order = last.order + ORDER_GAP
        self.last = op

    def insert(self, op: Operation, before: Operation | None) -> None:
        """Insert a detached op; at the end if `before` is None."""
        if before is None:
            self.append(op)
            return
        previous = before.previous
        op.block, op.previous, op.next = self, previous, before
        before.previous = op
        if previous is None:
            self.first = op
            op.order = before.order - ORDER_GAP
        else:
            previous.next = op
            op.order = previous.order + 1
            if op.order >= before.order:
                self.numbered = False

    def number_ops(self) -> None:
        """Make the ops' `order` rise along the block."""
        if not self.numbered:
            self.numbered = True
            for position, op in enumerate(self.ops()):
                op.order = position * ORDER_GAP

    def take_ops(self, first: Operation | None, before: Operation | None = None) -> None:
        """Move `first` and the ops after it from their block to this one."""
        while first is not None:
            following = first.next
            first.detach()
            self.insert(first, before)
            first = following


class Region:
    __slots__ = ("blocks", "op")

    def __init__(self, blocks: Sequence[Block] = ()) -> None:
        self.blocks: list[Block] = []
        self.op: Operation | None = None
        for block in blocks:
            self.add(block)

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    def add(self, block: Block, index: int | None = None) -> Block:
        block.region = self
        self.blocks.insert(len(self.blocks) if index is None else index, block)
        return block

    def take_blocks(self) -> list[Block]:
        """Empty the region, so as to add its blocks to another."""
        for block in self.blocks:
            block.use_counts()  # use lists can be built only while the tree is whole
        blocks, self.blocks = self.blocks, []
        for block in blocks:
            block.region = None
        return blocks

    def ops(self) -> list[Operation]:
        return [op for block in self.blocks for op in block.ops()]

    def walk(self, post_order: bool = False) -> list[Operation]:
        found: list[Operation] = []
        for op in self.ops():
            op._collect(found, post_order)
        return found

    def defines(self, value: Value) -> bool:
        """Whether the value is defined in this region, at any depth."""
        block = value.defining_block()
        while block is not None and block.region is not self:
            parent = block.parent()
            block = None if parent is None else parent.block
        return block is not None


def _count_use(uses: dict[Operation, int], op: Operation) -> None:
    uses[op] = uses.get(op, 0) + 1


def _outside(root: Operation, uses: dict[Operation, int] | None) -> dict[Operation, int]:
    """The uses by ops that are still being built, which no walk of the tree would find."""
    if not uses:
        return {}
    return {op: count for op, count in uses.items() if not root.encloses(op)}


def new_operation(signature: Signature, operands: list[Value], location: Location) -> Operation:
    """A detached op whose uses are tracked from the start."""
    op = Operation(signature, operands, location)
    op._reset_result_uses(op)
    op._add_operand_uses()
    return op


def track_uses(inside: Operation) -> None:
    """Build the use lists of the whole tree that holds this op."""
    root = inside
    while (parent := root.parent()) is not None:
        root = parent
    ops = root.walk()
    for op in ops:
        op._reset_result_uses(root)
        for region in op.regions:
            for block in region.blocks:
                block.uses = _outside(root, block.uses)
                for argument in block.arguments:
                    argument.uses = _outside(root, argument.uses)
    for op in ops:
        op._add_operand_uses()
        for block in op.successors:
            _count_use(block.use_counts(), op)
