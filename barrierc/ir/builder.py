"""Makes ops from their declarations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.hints import Any, Final, mypyc_attr
from barrierc.ir.builtin.locations import UNKNOWN, Location
from barrierc.ir.declaration import OPERAND_SEGMENTS, OpDef
from barrierc.ir.dialect import op_named
from barrierc.ir.recursion import DeepRecursion
from barrierc.ir.signature import (
    Signature,
    complete_types,
    infer_results,
    segment_sizes,
    signature,
    split_attributes,
)
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, Operation, Region, Value, new_operation

Group = Value | Sequence[Value] | None

_BUILT: Final[dict[tuple[object, ...], Signature]] = {}


@mypyc_attr(allow_interpreted_subclasses=True)
class Builder:
    """Inserts new ops into `block`, ahead of `before` or else at the end, with `location`."""

    def __init__(self, location: Location = UNKNOWN) -> None:
        self.block: Block | None = None
        self.before: Operation | None = None
        self.location = location

    def place_before(self, op: Operation) -> None:
        self.block, self.before = op.block, op

    def place_after(self, op: Operation) -> None:
        self.block, self.before = op.block, op.next

    def place_at_start(self, block: Block) -> None:
        self.block, self.before = block, block.first

    def place_at_end(self, block: Block) -> None:
        self.block, self.before = block, None

    def excursion(self) -> Excursion:
        """`with builder.excursion():` returns to the present place and location afterwards."""
        return Excursion(self)

    def insert(self, op: Operation) -> Operation:
        """Every new op comes through here, so that a driver can take note of it."""
        if self.block is not None:
            self.block.insert(op, self.before)
        return op

    def create(
        self,
        op_name: str,
        *operands: Group,
        results: Sequence[Type] | None = None,
        successors: Sequence[Block] = (),
        regions: Sequence[Region] = (),
        extra: Mapping[str, Attribute] | None = None,
        **attributes: Any,
    ) -> Operation:
        """Make and insert an op.

        Give one argument per declared operand group, in order; absent trailing groups may be
        left out. Attributes are Python values or attributes, and None is absent. `extra` adds
        ready attributes, declared or not. Result types that the declaration implies, and empty
        regions, need not be given.
        """
        definition = op_named(op_name)
        op = _make(definition, operands, results, attributes, extra, self.location)
        if successors:
            op.set_successors(successors)
        if regions:
            op.set_regions(regions)
        elif definition.regions:
            op.set_regions([Region() for kind in definition.regions.values() if not kind.variadic])
        return self.insert(op)

    def value(
        self,
        op_name: str,
        *operands: Group,
        result: Type | None = None,
        extra: Mapping[str, Attribute] | None = None,
        **attributes: Any,
    ) -> Value:
        """As `create`, for a plain op with one result."""
        results = None if result is None else [result]
        op = _make(op_named(op_name), operands, results, attributes, extra, self.location)
        return self.insert(op).result

    def new_block(self, types: Sequence[Type] = ()) -> Block:
        """A block that is in no region yet."""
        block = Block()
        for type in types:
            block.add_argument(type, self.location)
        return block

    def clone(self, op: Operation, values: dict[Value, Value] | None = None) -> Operation:
        """Insert a deep copy. `values` maps old values to new, and learns the copy's."""
        if values is None:
            values = {}
        if not op.regions:
            return self.insert(_clone(op, values, {}))
        with DeepRecursion():
            copy = _clone(op, values, {})
        _remap_forward_uses(copy.walk(), values)
        return self.insert(copy)


class Excursion:
    def __init__(self, builder: Builder) -> None:
        self.builder = builder
        self.saved = (builder.block, builder.before, builder.location)

    def __enter__(self) -> None:
        return None

    def __exit__(self, *exception: object) -> None:
        self.builder.block, self.builder.before, self.builder.location = self.saved


def _make(
    definition: OpDef,
    groups: tuple[Group, ...],
    results: Sequence[Type] | None,
    given: dict[str, Any],
    extra: Mapping[str, Attribute] | None,
    location: Location,
) -> Operation:
    operands: list[Value] = []
    parts: list[object] = [definition]  # compiled, `extend` is slower than `append` for a few items
    for group in groups:
        if isinstance(group, Value):
            operands.append(group)
        elif group is not None:
            for operand in group:
                operands.append(operand)
        parts.append(len(operands))
    for operand in operands:
        parts.append(operand.type)
    if results is not None:
        parts.append(None)
        for type in results:
            parts.append(type)
    attributes = dict(extra) if extra else {}
    for name, value in given.items():
        attribute = definition.attributes[name].attribute(value)
        if attribute is not None:
            attributes[name] = attribute
    for name, attribute in attributes.items():
        parts.append(name)
        parts.append(attribute)

    key = tuple(parts)
    found = _BUILT.get(key)
    if found is None:
        sizes = [_size_of(group) for group in groups]
        operand_types = [operand.type for operand in operands]
        found = _signature(definition, sizes, operand_types, results, attributes)
        if not found.is_large:
            _BUILT[key] = found
    return new_operation(found, operands, location)


def _size_of(group: Group) -> int:
    return 1 if isinstance(group, Value) else len(group or ())


def _signature(
    definition: OpDef,
    sizes: list[int],
    operand_types: list[Type],
    results: Sequence[Type] | None,
    attributes: dict[str, Attribute],
) -> Signature:
    if len(sizes) > len(definition.operands):
        raise TypeError(f"{definition.name} has {len(definition.operands)} operand groups")
    sizes = sizes + [0] * (len(definition.operands) - len(sizes))
    properties, discardable = split_attributes(definition, attributes)
    if definition.segmented_operands:
        properties[OPERAND_SEGMENTS] = segment_sizes(sizes)
    if results is None:
        types: dict[str, list[Type]] = {}
        start = 0
        for name, size in zip(definition.operands, sizes, strict=True):
            types[name] = operand_types[start : start + size]
            start += size
        complete_types(definition, types, properties)
        results = infer_results(definition, types, operand_types, properties)
    return signature(definition, operand_types, list(results), properties, discardable)


def _clone(op: Operation, values: dict[Value, Value], blocks: dict[Block, Block]) -> Operation:
    copy = new_operation(
        op.signature, [values.get(each, each) for each in op.operands], op.location
    )
    copy.refresh_signature()
    for old, new in zip(op.results, copy.results, strict=True):
        values[old] = new
        new.inherit_name(old)
    if op.successors:
        copy.set_successors([blocks.get(block, block) for block in op.successors])
    if op.regions:
        copy.set_regions([_clone_region(region, values, blocks) for region in op.regions])
    return copy


def _clone_region(region: Region, values: dict[Value, Value], blocks: dict[Block, Block]) -> Region:
    copy = Region()
    for block in region.blocks:
        blocks[block] = copy.add(Block())
        blocks[block].source_name = block.source_name
        for argument in block.arguments:
            values[argument] = blocks[block].add_argument(argument.type, argument.location)
            values[argument].inherit_name(argument)
    for block in region.blocks:
        for op in block.ops():
            blocks[block].append(_clone(op, values, blocks))
    return copy


def _remap_forward_uses(ops: list[Operation], values: dict[Value, Value]) -> None:
    for op in ops:
        if any(operand in values for operand in op.operands):
            op.set_operands([values.get(each, each) for each in op.operands])


def clone_region(region: Region, values: dict[Value, Value]) -> Region:
    """A deep copy. `values` maps old values to new, and learns the copy's."""
    copy = _clone_region(region, values, {})
    _remap_forward_uses(copy.walk(), values)
    return copy
