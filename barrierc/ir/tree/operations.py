"""An op: its fields, its place in the tree, and the ways to change it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from barrierc.hints import TYPE_CHECKING, Any, Final, NoReturn, mypyc_attr
from barrierc.ir.builtin.locations import Location, SourceOffset
from barrierc.ir.declaration import OPERAND_SEGMENTS, OpDef
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError, Invalid
from barrierc.ir.recursion import DeepRecursion
from barrierc.ir.signature import Signature, segment_sizes, signature, split_attributes
from barrierc.ir.terms import Attribute
from barrierc.ir.tree.use_lists import add_operand_uses, count_use, reset_result_uses
from barrierc.ir.tree.values import Value

if TYPE_CHECKING:
    from barrierc.ir.tree.blocks import Block, Region


@mypyc_attr(native_class=False)
class _SharedEmptyList(list[Any]):
    """All ops without operands, say, share one list, so nothing may be put into it."""

    def append(self, *items: object) -> NoReturn:
        raise TypeError("this list cannot be changed in place; use the op's methods")

    def extend(self, *items: object) -> NoReturn:
        self.append()

    def insert(self, *items: object) -> NoReturn:
        self.append()

    def __setitem__(self, *items: object) -> NoReturn:
        self.append()

    def __iadd__(self, items: object) -> NoReturn:  # type: ignore[misc]
        self.append()


NO_VALUES: Final[list[Value]] = _SharedEmptyList()
NO_BLOCKS: Final[list[Block]] = _SharedEmptyList()
NO_REGIONS: Final[list[Region]] = _SharedEmptyList()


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
        "_second",
        "block",
        "next",
        "only_result",
        "order",
        "previous",
        "regions",
        "result_list",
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
        self.result_list = NO_VALUES  # of an only result, empty until `results` is asked for
        types = signature.result_types
        if len(types) == 1:
            self.only_result = Value(types[0], self)
        elif types:
            self.result_list = [Value(type, self) for type in types]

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
        if self.only_result is not None and not self.result_list:
            self.result_list = [self.only_result]
        return self.result_list

    @results.setter
    def results(self, results: list[Value]) -> None:
        self.result_list = results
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
        return self.only_result or self.result_list[0]

    def __repr__(self) -> str:
        return f"<{self.name} at {self.location}>"

    def __copy__(self) -> Operation:
        """No two ops can share their results or regions."""
        from copy import deepcopy

        return deepcopy(self)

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
        span = self.signature.operand_spans().get(name)
        if span is not None and span[0] < span[1]:
            return self.operand_at(span[0])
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

    def root(self) -> Operation:
        op = self
        while (parent := op.parent()) is not None:
            op = parent
        return op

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

    def walk(self, post_order: bool = False, names: set[str] | None = None) -> list[Operation]:
        """This op and all inside it, or those of some names, in a list that no change disturbs."""
        found: list[Operation] = []
        try:
            self._collect(found, post_order, names)
        except RecursionError:
            found = []
            with DeepRecursion():
                self._collect(found, post_order, names)
        return found

    def _collect(self, found: list[Operation], post_order: bool, names: set[str] | None) -> None:
        is_wanted = names is None or self.signature.name in names
        if is_wanted and not post_order:
            found.append(self)
        for region in self.regions:
            for block in region.blocks:
                op = block.first
                while op is not None:
                    op._collect(found, post_order, names)
                    op = op.next
        if is_wanted and post_order:
            found.append(self)

    def is_used(self) -> bool:
        if self.only_result is not None:
            return self.only_result.is_used()
        return any(result.is_used() for result in self.result_list)

    # Changes

    def set_operands(self, operands: Sequence[Value]) -> None:
        """Replace all operands. Where groups change size, use `set_group`."""
        for value in operands:
            value.track_uses()
        self._drop_operand_uses()
        self.operands = list(operands)
        add_operand_uses(self)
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
        new.track_uses()
        old.drop_user(self)
        for index in range(self.operand_count()):
            if self.operand_at(index) is old:
                new.add_use(self)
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
            block.use_counts()
        for block in self.successors:
            block.use_counts().pop(self, None)
        self.successors = list(successors)
        for block in self.successors:
            count_use(block.use_counts(), self)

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
        block.use_counts()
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
        if other.block is None or self.encloses(other):
            raise ValueError(f"cannot move {self!r} before {other!r}")
        self.detach()
        other.block.insert(self, other)

    def erase(self) -> None:
        """Remove the op for good. Afterwards its `block` is None, as are those of the ops in it."""
        self._unlink()
        if self.regions:
            for op in self.walk()[1:]:
                op._unlink()

    def _unlink(self) -> None:
        self.detach()
        self._drop_operand_uses()
        if self.successors:
            self.set_successors(())

    def _drop_operand_uses(self) -> None:
        for index in range(self.operand_count()):
            self.operand_at(index).drop_user(self)


def new_operation(signature: Signature, operands: list[Value], location: Location) -> Operation:
    """A detached op whose uses are tracked from the start."""
    op = Operation(signature, operands, location)
    reset_result_uses(op, op)
    add_operand_uses(op)
    return op
