"""Lowers loads, stores and atomic updates.

Where the target cannot store a narrow integer, several share a word. A store then clears and sets
its own bits atomically, since other threads may be writing their neighbours.
"""

from __future__ import annotations

from barrierc.dialects.spirv.types import PointerType
from barrierc.hints import Any
from barrierc.ir.builtin.affine import AffineMap
from barrierc.ir.builtin.shaped import MemRefType, total_bits, vector
from barrierc.ir.builtin.types import I1, SIGNED, UNSIGNED, IntegerType, bit_width
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.to_spirv.addressing import (
    element_path,
    follow_path,
    integer_constant,
    stored_element,
)
from barrierc.passes.lowering.to_spirv.converter import storage_class_of, types_of
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.patterns import Decline, Patterns
from barrierc.semantics.operations import Combines

PATTERNS = Patterns()

# The scope of the threads that reach a storage class, and its name among memory semantics.
SHARED_CLASSES = {
    "StorageBuffer": ("Device", "UniformMemory"),
    "PhysicalStorageBuffer": ("Device", "UniformMemory"),
    "CrossWorkgroup": ("Device", "CrossWorkgroupMemory"),
    "Workgroup": ("Workgroup", "WorkgroupMemory"),
}
_UNSHARED_CLASSES = ("Function", "Private")
_ATOMICS = {
    "add": "AtomicIAdd",
    "smax": "AtomicSMax",
    "umax": "AtomicUMax",
    "smin": "AtomicSMin",
    "umin": "AtomicUMin",
    "and": "AtomicAnd",
    "or": "AtomicOr",
    "xor": "AtomicXor",
    "xchg": "AtomicExchange",
    "fadd": "EXT.AtomicFAdd",
    "maxnum": "EXT.AtomicFMax",
    "minnum": "EXT.AtomicFMin",
}


class Element:
    """The one that an op accesses. `word` is the type in memory that holds its `bits`."""

    def __init__(self, op: Operation, b: ConversionRewriter, memref: str = "memref") -> None:
        self.op = op
        self.b = b
        self.type: MemRefType = op.type_of(memref)
        self.storage_class = storage_class_of(self.type)
        if self.storage_class == "Image":
            raise Decline("an image can only be loaded from")
        self.base = b.operand(memref)
        self.word = stored_element(self.base.type)
        self.bits = types_of(b).stored_bits(self.type.element)
        self.per_word = total_bits(self.word) // self.bits
        self.path = element_path(b, self.type, b.group("indices"))

    def constant(self, number: int) -> Value:
        if not isinstance(self.word, IntegerType):
            raise Decline(f"the spirv.target_env lacks a way to store '{self.type.element}'")
        return integer_constant(self.b, number, self.word)

    def mask(self) -> Value:
        return self.constant((1 << self.bits) - 1)

    def pointer(self) -> Value:
        """To the element's word."""
        *outer, index = self.path
        if self.per_word > 1:
            per_word = integer_constant(self.b, self.per_word, index.type)
            index = self.b.fold("spirv.SDiv", index, per_word)
        return follow_path(self.b, self.base, [*outer, index])

    def shift(self) -> Value:
        """Where in its word the element starts."""
        b, index = self.b, self.path[-1]
        per_word, bits = [integer_constant(b, n, index.type) for n in (self.per_word, self.bits)]
        return b.fold("spirv.IMul", b.fold("spirv.UMod", index, per_word), bits)

    def widened(self, value: Value) -> Value:
        if value.type is I1:
            zero, one = self.constant(0), self.constant(1)
            return self.b.fold("spirv.Select", value, one, zero)
        return _resized(self.b, value, self.word)

    def placed(self, value: Value, mask: Value, shift: Value) -> Value:
        """A word with the value in the element's bits, and zeros around it."""
        wide = self.widened(value)
        if value.type is not I1:
            wide = self.b.fold("spirv.BitwiseAnd", wide, mask)
        return self.b.fold("spirv.ShiftLeftLogical", wide, shift)

    def other_bits(self, mask: Value, shift: Value) -> Value:
        return self.b.fold("spirv.Not", self.b.fold("spirv.ShiftLeftLogical", mask, shift))

    def narrowed(self, word: Value) -> Value:
        if self.type.element is not I1:
            return _resized(self.b, word, self.b.types.convert(self.type.element))
        if self.per_word > 1:
            return self.b.value("spirv.IEqual", word, self.constant(1))
        return self.b.fold("spirv.INotEqual", word, self.constant(0))

    def memory_operands(self) -> dict[str, Any]:
        alignment = self.op.get("alignment") if self.per_word == 1 else None
        if not alignment and self.storage_class == "PhysicalStorageBuffer":
            size = total_bits(self.word) // 8
            alignment = size & -size
        flags = ["Aligned"] * bool(alignment) + ["Nontemporal"] * bool(self.op.get("nontemporal"))
        return {"memory_access": frozenset(flags) or None, "alignment": alignment}

    def load(self, pointer: Value) -> Value:
        return self.b.value("spirv.Load", pointer, result=self.word, **self.memory_operands())

    def store(self, pointer: Value, value: Value) -> Operation:
        return self.b.create("spirv.Store", pointer, value, **self.memory_operands())

    def update(self, operation: str, pointer: Value, value: Value) -> Value:
        if self.storage_class not in SHARED_CLASSES:
            raise Decline(f"the storage class {self.storage_class} has no atomics")
        scope, memory = SHARED_CLASSES[self.storage_class]
        semantics = frozenset(("AcquireRelease", memory))
        name = f"spirv.{_ATOMICS[operation]}"
        return self.b.value(name, pointer, value, memory_scope=scope, semantics=semantics)


def _resized(b: ConversionRewriter, value: Value, type: Type) -> Value:
    if value.type is type:
        return value
    is_signed = isinstance(type, IntegerType) and type.signedness == SIGNED
    return b.value("spirv.SConvert" if is_signed else "spirv.UConvert", value, result=type)


@PATTERNS.on("memref.load")
def lower_load(op: Operation, b: ConversionRewriter) -> Value:
    if storage_class_of(op.type_of("memref")) == "Image":
        return _fetch_texel(op, b)
    element = Element(op, b)
    word = element.load(element.pointer())
    if element.per_word > 1:
        word = b.fold("spirv.ShiftRightArithmetic", word, element.shift())
        word = b.fold("spirv.BitwiseAnd", word, element.mask())
        if getattr(word.type, "signedness", "") != UNSIGNED:
            spare = element.constant(bit_width(word.type) - element.bits)
            word = b.fold("spirv.ShiftLeftLogical", word, spare)
            word = b.fold("spirv.ShiftRightArithmetic", word, spare)
    return element.narrowed(word)


def _fetch_texel(op: Operation, b: ConversionRewriter) -> Value:
    """An image's first coordinate is the one that varies fastest."""
    type, indices, pointer = op.type_of("memref"), b.group("indices"), b.operand("memref")
    if type.layout is not None:
        order = type.layout.positions() if isinstance(type.layout, AffineMap) else []
        if len(order) != len(indices) or set(order) != set(range(len(indices))):
            raise Decline("the layout of an image must be a permutation")
        indices = [indices[position] for position in order if position is not None]
    assert isinstance(pointer.type, PointerType)
    sampled: Any = pointer.type.pointee
    image = b.value("spirv.Image", b.value("spirv.Load", pointer, result=sampled))
    place = indices[0]
    if len(indices) > 1:
        coordinates = vector(len(indices), place.type)
        place = b.value("spirv.CompositeConstruct", indices[::-1], result=coordinates)
    texel = b.value("spirv.ImageFetch", image, place, result=vector(4, type.element))
    return b.value("spirv.CompositeExtract", texel, result=type.element, indices=[0])


@PATTERNS.on("memref.store")
def lower_store(op: Operation, b: ConversionRewriter) -> Operation | list[Value]:
    element, value = Element(op, b), b.operand("value")
    if element.per_word == 1:
        return element.store(element.pointer(), element.widened(value))
    shift, mask = element.shift(), element.mask()
    others = element.other_bits(mask, shift)
    placed, pointer = element.placed(value, mask, shift), element.pointer()
    if element.storage_class in _UNSHARED_CLASSES:
        kept = b.value("spirv.BitwiseAnd", element.load(pointer), others)
        return element.store(pointer, b.value("spirv.BitwiseOr", kept, placed))
    element.update("and", pointer, others)
    element.update("or", pointer, placed)
    return []


@PATTERNS.on("memref.atomic_rmw")
def lower_atomic(op: Operation, b: ConversionRewriter) -> Value:
    combines = op.definition.find(Combines)
    assert combines is not None
    operation, value = combines.operation_of(op.signature), b.operand("value")
    if operation not in _ATOMICS or value.type is I1:
        raise Decline(f"SPIR-V has no atomic '{op.get('kind')}' of '{op.result.type}'")
    element = Element(op, b)
    pointer = follow_path(b, element.base, element.path)
    if element.per_word == 1:
        return element.update(operation, pointer, value)
    if operation not in ("and", "or", "xor"):
        raise Decline("only a bitwise update leaves the other elements of a word alone")
    shift, pointer, mask = element.shift(), element.pointer(), element.mask()
    operand = element.placed(value, mask, shift)
    if operation == "and":
        operand = b.fold("spirv.BitwiseOr", operand, element.other_bits(mask, shift))
    old = b.fold("spirv.ShiftRightLogical", element.update(operation, pointer, operand), shift)
    return element.narrowed(b.fold("spirv.BitwiseAnd", old, element.mask()))
