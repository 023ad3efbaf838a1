"""An `llvm.alloca` as a slot, reached by loads, stores, constant offsets, fills and copies."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from functools import cached_property

from barrierc.dialects.llvm.memory import GEP, LOAD, STORE, gep_indices_of
from barrierc.dialects.llvm.types import ArrayType, StructType, is_loadable, is_scalable
from barrierc.hardware.data_layout import DataLayout
from barrierc.ir.builtin.attributes import IntegerAttr, integer_attr
from barrierc.ir.builtin.types import I8, FloatType, IntegerType
from barrierc.ir.declaration import READS, WRITES
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.interfaces import accesses_of
from barrierc.ir.terms import Type
from barrierc.ir.traits import constant_integer, constant_of
from barrierc.ir.tree import Operation, Value
from barrierc.passes.memory import bits
from barrierc.passes.memory.slots import MOST_ELEMENTS, Contents, Slot, is_remark, passes_on
from barrierc.rewrite.patterns import Rewriter


def _is_bulk(op: Operation) -> bool:
    """Whether it fills or copies `len` bytes at `dst`."""
    return "isVolatile" in op.definition.attributes and bool(accesses_of(op.definition))


def _length(op: Operation) -> IntegerAttr | None:
    stated = op.attribute("len") or constant_of(op.value("len"))
    return stated if isinstance(stated, IntegerAttr) else None


def _source(op: Operation) -> Value | None:
    """None for a fill."""
    return op.value("src") if "src" in op.definition.operands else None


def _accessed_type(op: Operation) -> Type:
    return op.result.type if op.definition is LOAD else op.operands[0].type


def _is_padded(type: Type, layout: DataLayout) -> bool:
    """Whether it has bits that a load of it would lose."""
    if isinstance(type, ArrayType | StructType):
        members = [type.element] if isinstance(type, ArrayType) else type.elements
        count = type.count if isinstance(type, ArrayType) else 1
        covered = count * sum(map(layout.store_size, members))
        return covered != layout.size(type) or any(_is_padded(each, layout) for each in members)
    return bits.width_of(type, layout) not in (0, layout.store_size(type) * 8)


class LLVMSlot(Slot):
    def __init__(self, allocation: Operation, layout: DataLayout) -> None:
        super().__init__(allocation, allocation.get("elem_type"))
        self.layout = layout
        self.alignments: dict[int, int] = {}  # the greatest that an access to a member states

    def _size(self, type: Type) -> int | None:
        try:
            return None if is_scalable(type) else self.layout.store_size(type)
        except Invalid:
            return None

    def may_discard(self, user: Operation) -> bool:
        if user.definition is GEP:
            return not any(gep_indices_of(user))
        return is_remark(user) or passes_on(user)

    def _is_plain_access(self, user: Operation) -> bool:
        """A load or store that is not volatile, and does not store the slot's own address."""
        if user.definition is STORE and user.operand_at(0) is self.pointer:
            return False
        return user.definition in (LOAD, STORE) and not user.get("volatile_")

    def _bulk_length(self, user: Operation) -> int | None:
        """Of a fill, or of a copy between the slot and other memory that loses nothing."""
        if not _is_bulk(user) or user.get("isVolatile") or self._size(self.type) is None:
            return None
        if not is_loadable(self.type):
            return None
        if _source(user) is self.pointer and (
            user.value("dst") is self.pointer or _is_padded(self.type, self.layout)
        ):
            return None
        length = _length(user)
        return None if length is None else length.unsigned()

    # To become a value

    def is_promotable(self) -> bool:
        block = self.allocation.block
        return block is not None and block.region is not None and block is block.region.entry

    def mode_of(self, user: Operation) -> int:
        if self._is_plain_access(user):
            fits = bits.fits_within(_accessed_type(user), self.type, self.layout)
            return user.definition.effects if fits else 0
        length = self._bulk_length(user)
        if length is None or length != self._size(self.type):
            return 0
        if _source(user) is None:
            is_number = isinstance(self.type, IntegerType | FloatType)
            return (
                WRITES if is_number and bits.width_of(self.type, self.layout) == length * 8 else 0
            )
        return READS if _source(user) is self.pointer else WRITES

    def initial_value(self, b: Rewriter) -> Value:
        return b.value("llvm.mlir.undef", result=self.type)

    def _lesser_alignment(self, copy: Operation, position: int) -> int | None:
        """What a copy states for one of its pointers, if an access would assume more."""
        stated = copy.get("arg_attrs") or ()
        alignment = stated[position].get("llvm.align") if position < len(stated) else None
        if isinstance(alignment, IntegerAttr) and alignment.value < self.layout.alignment(
            self.type
        ):
            return alignment.value
        return None

    def read(self, access: Operation, b: Rewriter, contents: Value) -> None:
        if access.definition is LOAD:
            access.result.replace_uses(bits.extract(b, contents, access.result.type, self.layout))
        else:
            alignment = self._lesser_alignment(access, 0)
            b.create("llvm.store", contents, access.value("dst"), alignment=alignment)

    def write(self, access: Operation, b: Rewriter, before: Contents) -> Value:
        if access.definition is STORE:
            value, layout = access.operand_at(0), self.layout
            if value.type is self.type:
                return value
            if bits.width_of(value.type, layout) == bits.width_of(self.type, layout):
                return bits.extract(b, value, self.type, layout)
            return bits.insert(b, value, before(), layout)
        source = _source(access)
        if source is None:
            return bits.repeat(b, access.value("val"), self.type)
        alignment = self._lesser_alignment(access, 1)
        return b.value("llvm.load", source, result=self.type, alignment=alignment)

    # To be split

    @cached_property
    def members(self) -> Sequence[Type]:
        if isinstance(self.type, ArrayType) and self.type.count <= MOST_ELEMENTS:
            return [self.type.element] * self.type.count
        return self.type.elements if isinstance(self.type, StructType) else ()

    def _start(self, aggregate: Type, member: int) -> int:
        if isinstance(aggregate, ArrayType):
            return member * self.layout.size(aggregate.element)
        return self.layout.offsets(aggregate)[member]

    @cached_property
    def starts(self) -> list[int]:
        return [self._start(self.type, member) for member in range(len(self.members))]

    def is_splittable(self) -> bool:
        is_one = constant_integer(self.allocation.operands[0]) == 1
        return bool(self.members) and is_one and bool(self._size(self.type))

    def _offset(self, gep: Operation) -> int | None:
        type: Type = gep.get("elem_type")
        numbers = [each for each in gep_indices_of(gep) if isinstance(each, int) and each >= 0]
        if len(numbers) != len(gep.get("rawConstantIndices")) or self._size(type) is None:
            return None
        offset = sum(numbers[:1]) * self.layout.size(type)
        for number in numbers[1:]:
            if not isinstance(type, ArrayType | StructType):
                return None
            offset += self._start(type, number)
            type = type.element if isinstance(type, ArrayType) else type.elements[number]
        return offset

    def _locate(self, offset: int) -> tuple[int, int]:
        """The member at an offset, and how many of its bytes lie from there on."""
        member = bisect_right(self.starts, offset) - 1
        return member, self.starts[member] + self.layout.store_size(self.members[member]) - offset

    def _stays_within(self, user: Operation, pointer: Value, room: int, member: int) -> bool:
        if user.definition in (LOAD, STORE):
            size = self._size(_accessed_type(user))
            if user.definition is STORE and user.operand_at(0) is pointer:
                return False
            stated = user.get("alignment") or 1
            self.alignments[member] = max(self.alignments.get(member, 1), stated)
            return size is not None and size <= room
        length = _length(user) if _is_bulk(user) and _source(user) is not pointer else None
        return length is not None and length.unsigned() <= room

    def _follow(self, gep: Operation, room: int, member: int, strays: list[Operation]) -> None:
        """Find the users of an address, at any remove, that may reach beyond its member."""
        pending = [(gep.result, room)]
        while pending:
            pointer, room = pending.pop()
            for user in pointer.users():
                offset = self._offset(user) if user.definition is GEP else None
                if offset is not None and offset < room:
                    pending.append((user.result, room - offset))
                elif not self._stays_within(user, pointer, room, member):
                    strays.append(user)

    def members_used(self, user: Operation, strays: list[Operation]) -> Iterable[int] | None:
        if self._is_plain_access(user):
            room = self.layout.store_size(self.members[0])
            return [0] if self._stays_within(user, self.pointer, room, 0) else None
        if user.definition is GEP:
            offset = self._offset(user)
            member, room = (0, 0) if offset is None else self._locate(offset)
            if room <= 0:
                return None
            self._follow(user, room, member, strays)
            return [member]
        length, size = self._bulk_length(user), self.layout.size(self.type)
        if length is None or length > size or (length < size and _source(user) is not None):
            return None
        return range(len(self.members)) if _source(user) is self.pointer else ()

    def allocate_member(self, b: Rewriter, member: int) -> Value:
        type, needed = self.members[member], self.alignments.get(member, 1)
        return b.value(
            "llvm.alloca",
            self.allocation.operands[0],
            result=self.pointer.type,
            elem_type=type,
            alignment=needed if needed > self.layout.alignment(type) else None,
        )

    def rewire(self, user: Operation, b: Rewriter, members: dict[int, Value]) -> None:
        if user.definition in (LOAD, STORE):
            user.replace_operand(self.pointer, members[0])
            return
        if user.definition is GEP:
            offset = self._offset(user) or 0
            member, _ = self._locate(offset)
            inner, flags = offset - self.starts[member], user.attribute("noWrapFlags")
            address = b.fold(
                GEP.name,
                members[member],
                result=user.result.type,
                rawConstantIndices=[inner],
                elem_type=I8,
                noWrapFlags=flags,
            )
            user.result.replace_uses(address)
        else:
            for member, pointer in members.items():
                self._bulk_on_member(user, b, member, pointer)
        user.erase()

    def _bulk_on_member(self, op: Operation, b: Rewriter, member: int, pointer: Value) -> None:
        length = _length(op)
        assert length is not None
        left = length.unsigned() - self.starts[member]
        if left <= 0:
            return
        operands = [self._part_of(each, b, member, pointer) for each in op.operands[:2]]
        size = min(left, self.layout.store_size(self.members[member]))
        if "len" in op.definition.attributes:
            b.create(op.name, *operands, isVolatile=False, len=integer_attr(size, length.type))
        else:
            b.create(op.name, *operands, bits.constant(b, size, length.type), isVolatile=False)

    def _part_of(self, operand: Value, b: Rewriter, member: int, pointer: Value) -> Value:
        """What an operand of a fill or copy becomes, for one member."""
        if operand is self.pointer:
            return pointer
        if operand.type is I8:
            return operand
        path = [0, member]
        return b.value(
            GEP.name, operand, result=operand.type, rawConstantIndices=path, elem_type=self.type
        )
