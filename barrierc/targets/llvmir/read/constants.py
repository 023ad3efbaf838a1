"""Turns constants into attributes where upstream does, and otherwise into ops."""

from __future__ import annotations

from barrierc.dialects.llvm import llvm
from barrierc.dialects.llvm.types import METADATA, ArrayType, StructType, is_scalable
from barrierc.hints import Any, Final
from barrierc.ir.builtin.attributes import float_from_bits, integer_attr, string_attr, symbol_ref
from barrierc.ir.builtin.elements import dense_elements, written_out
from barrierc.ir.builtin.locations import Location
from barrierc.ir.builtin.shaped import ShapedType, VectorType, tensor, vector
from barrierc.ir.builtin.spelling import from_bytes
from barrierc.ir.builtin.types import I32, FloatType, IntegerType, bit_width
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, Operation, Value
from barrierc.targets.llvmir.read.importer import Importer, signature_of
from barrierc.targets.llvmir.read.parse.entities import (
    ADDRESS,
    AGGREGATE,
    BLOCK_ADDRESS,
    BYTES,
    EXPRESSION,
    LOCAL_EQUIVALENT,
    NO_TOKEN,
    NUMBER,
    POISON,
    SPLAT,
    UNDEF,
    ZERO,
    Constant,
    Instruction,
)
from barrierc.targets.llvmir.read.parse.values import constant as interned
from barrierc.targets.llvmir.read.parse.values import zero

_SPECIAL_OPS: Final = {
    ZERO: "llvm.mlir.zero",
    UNDEF: "llvm.mlir.undef",
    POISON: "llvm.mlir.poison",
    NO_TOKEN: "llvm.mlir.none",
}
_NAMING_OPS: Final = {
    ADDRESS: ("llvm.mlir.addressof", "global_name"),
    LOCAL_EQUIVALENT: ("llvm.dso_local_equivalent", "function_name"),
    "metadata": ("llvm.mlir.metadata_as_value", "metadata"),
}
_PACKED_WIDTHS: Final = (8, 16, 32, 64)  # LLVM holds such numbers as data, not as constants


def metadata_value(attribute: Attribute) -> Constant:
    return Constant(METADATA, "metadata", attribute, ())


def attribute_of(constant: Constant) -> Attribute | None:
    """None unless it is a number, a string, or numbers in the shape of a tensor."""
    kind, type = constant.kind, constant.type
    if kind == NUMBER:
        if isinstance(type, FloatType):
            return float_from_bits(constant.value, type)
        return integer_attr(constant.value, type)
    if kind == BYTES:
        return string_attr(from_bytes(constant.value))
    shaped = _shaped_type(type) if kind in (ZERO, SPLAT, AGGREGATE) else None
    if shaped is None:
        return None
    if kind == ZERO:
        return None if is_scalable(type) else dense_elements(shaped, [0])
    if kind == SPLAT:
        return dense_elements(shaped, [constant.elements[0].value])
    numbers: list[int] = []
    return dense_elements(shaped, numbers) if _flatten(constant, numbers) else None


def _shaped_type(type: Type) -> ShapedType | None:
    shape: list[int] = []
    while isinstance(type, ArrayType):
        shape.append(type.count)
        type = type.element
    element = type.element if isinstance(type, VectorType) else type
    if not isinstance(element, (IntegerType, FloatType)):
        return None
    if not isinstance(type, VectorType):
        return tensor(shape, element)
    if not shape:
        return type
    return None if type.is_scalable() or 0 in shape else vector([*shape, type.shape[0]], element)


def _flatten(constant: Constant, numbers: list[int]) -> bool:
    kind, type = constant.kind, constant.type
    if kind == NUMBER:
        numbers.append(constant.value)
    elif kind == BYTES:
        numbers.extend(constant.value)
    elif kind == SPLAT and isinstance(type, VectorType):
        written_out(len(numbers) + type.shape[0])
        numbers.extend([constant.elements[0].value] * type.shape[0])
    else:
        return kind == AGGREGATE and all(_flatten(each, numbers) for each in constant.elements)
    return True


def instruction_signature(instruction: Instruction) -> Signature:
    operands, picks = instruction.operands, instruction.picks
    types = [each.type for each in (operands if picks is None else [operands[at] for at in picks])]
    name, values = instruction.name, instruction.values
    return signature_of(name, types, instruction.type, values, instruction.group_sizes)


class ConstantPool:
    """The constants of one function or initializer: each once, at the start of its entry block."""

    def __init__(self, importer: Importer, block: Block) -> None:
        self.importer = importer
        self.block = block
        self.values: dict[Constant, Value] = {}
        self.last: Operation | None = None

    def value(self, constant: Constant, offset: int) -> Value:
        """`offset` is that of its first user."""
        found = self.values.get(constant)
        if found is None:
            for part in reversed(self._parts(constant)):  # in upstream's order
                self.value(part, offset)
            found = self.values[constant] = self._make(constant, self.importer.location(offset))
        return found

    def _parts(self, constant: Constant) -> list[Constant]:
        """What LLVM takes it to be made of. Upstream gives each an op, needed or not."""
        kind = constant.kind
        if kind == NUMBER:
            return []
        type: Any = constant.type
        if kind == LOCAL_EQUIVALENT:
            return [interned(self.importer.reader, type, ADDRESS, constant.value)]
        if kind == ZERO and isinstance(type, StructType):
            return [zero(self.importer.reader, each) for each in type.elements]
        is_filled = isinstance(type, VectorType) or (isinstance(type, ArrayType) and type.count > 0)
        if kind == ZERO and is_filled:
            return [zero(self.importer.reader, type.element)]
        is_data = kind != EXPRESSION and all(
            each.kind == NUMBER and bit_width(each.type) in _PACKED_WIDTHS
            for each in constant.elements
        )
        return [] if is_data and not isinstance(type, StructType) else list(constant.elements)

    def _add(self, signature: Signature, operands: list[Value], location: Location) -> Value:
        op = Operation(signature, operands, location)
        self.block.insert(op, self.block.first if self.last is None else self.last.next)
        self.last = op
        return op.result

    def _make(self, constant: Constant, location: Location) -> Value:
        signature = self.importer.signatures.get(constant) or self._signature(constant)
        if signature is None:
            return self._assemble(constant, location)
        self.importer.signatures[constant] = signature
        operands: list[Value] = []
        if constant.kind == EXPRESSION:
            picks = constant.value.picks or range(len(constant.elements))
            operands = [self.values[constant.elements[at]] for at in picks]
        return self._add(signature, operands, location)

    def _signature(self, constant: Constant) -> Signature | None:
        """None for an aggregate that takes more than one op."""
        kind, type, value = constant.kind, constant.type, constant.value
        if (attribute := attribute_of(constant)) is not None:
            return signature_of("llvm.mlir.constant", [], type, {"value": attribute}, [])
        if kind in _SPECIAL_OPS:
            return signature_of(_SPECIAL_OPS[kind], [], type, {}, [])
        if kind in _NAMING_OPS:
            name, field = _NAMING_OPS[kind]
            return signature_of(name, [], type, {field: value}, [])
        if kind == BLOCK_ADDRESS:
            tag = block_tag(self.importer, value[0], value[1])
            address = dialect_attribute("blockaddress").of(symbol_ref(value[0]), tag)
            return signature_of("llvm.blockaddress", [], type, {"block_addr": address}, [])
        return instruction_signature(value) if kind == EXPRESSION else None

    def _assemble(self, constant: Constant, location: Location) -> Value:
        type = constant.type
        whole = self._add(signature_of(_SPECIAL_OPS[UNDEF], [], type, {}, []), [], location)
        for at, element in enumerate(constant.elements):
            operands = [whole, self.values[element]]
            name, values = "llvm.insertvalue", {"position": (at,)}
            if isinstance(type, VectorType):
                lane = {"value": integer_attr(at, I32)}
                index = signature_of("llvm.mlir.constant", [], I32, lane, [])
                operands.append(self._add(index, [], location))
                name, values = "llvm.insertelement", {}
            types = [each.type for each in operands]
            whole = self._add(signature_of(name, types, type, values, []), operands, location)
        return whole


def dialect_attribute(mnemonic: str) -> Any:
    """The class of an `#llvm.mnemonic`, whose topic loads only now."""
    return llvm.lookup(llvm.attributes, mnemonic)


def block_tag(importer: Importer, function: str, block: str) -> Attribute:
    symbol = importer.module.symbols.get(function)
    if symbol is None or block not in symbol.blocks:
        raise Invalid(f"the function '@{function}' has no block '%{block}' to take the address of")
    tag: Attribute = dialect_attribute("blocktag").of(symbol.blocks[block].number)
    return tag
