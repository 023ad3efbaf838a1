"""Packs TDM descriptors by the table in `dialects.amdgpu.layouts`.

A base becomes group 0, and a descriptor all four groups. A constant that a field cannot hold is
refused, since it would wrap or spill into its neighbour.
"""

from __future__ import annotations

from barrierc.dialects.amdgpu import layouts
from barrierc.dialects.amdgpu.descriptors import COPIES, DESCRIPTORS, contents_of, mode_fault
from barrierc.dialects.amdgpu.layouts import DESCRIPTOR, GATHER, GROUP_WORDS, WORD, Field
from barrierc.dialects.amdgpu.tdm import GatherBaseType, mode_of
from barrierc.dialects.common.mixed import Mixed, known
from barrierc.dialects.rocdl.availability import GFX1250_UP
from barrierc.hardware.chip import Chip
from barrierc.ir.builtin.shaped import element_of, lane_count, vector
from barrierc.ir.builtin.types import I16, I32, I64, bit_width
from barrierc.ir.traits import constant_integer
from barrierc.ir.tree import Operation, Value
from barrierc.passes.lowering.amdgpu_to_rocdl.refusals import require
from barrierc.passes.lowering.amdgpu_to_rocdl.types import GROUP_TYPES, element_pointer
from barrierc.passes.lowering.to_llvm.words import as_type, number, resized, with_number
from barrierc.rewrite.conversion.driver import ConversionRewriter
from barrierc.rewrite.conversion.refusal import refusal
from barrierc.rewrite.patterns import Patterns

RULES = Patterns()


class Packer:
    """Fills the words of one group at a time. `small` holds the constants from 0 up."""

    def __init__(self, b: ConversionRewriter, constants: int) -> None:
        self.b = b
        self.small = [number(b, value) for value in range(constants)]
        self.words: dict[int, Value] = {}

    def constant(self, value: int) -> Value:
        return self.small[value] if value < len(self.small) else number(self.b, value)

    def merge(self, word: int, value: Value, shift: int) -> None:
        if shift:
            value = with_number(self.b, "llvm.shl", value, shift)
        held = self.words.get(word)
        if held is not None and constant_integer(held) != 0:
            value = self.b.value("llvm.or", held, value, isDisjoint=True)
        self.words[word] = value

    def put(self, field: Field, stored: Value, masks_high_part: bool = False) -> None:
        """`stored` is an i64 if the field is wider than a word, and otherwise an i32."""
        (word, _, low), *rest = field.places()
        self.merge(word, resized(self.b, stored, I32), low)
        for word, high, _ in rest:
            part = resized(self.b, with_number(self.b, "llvm.lshr", stored, WORD - low), I32)
            if masks_high_part:
                part = with_number(self.b, "llvm.and", part, (2 << high) - 1)
            self.merge(word, part, 0)

    def put_small(self, name: str, value: int) -> None:
        field = DESCRIPTOR[name]
        self.put(field, self.small[field.encoding.encode(value)])

    def put_encoded(self, field: Field, value: Value) -> None:
        b, encoding = self.b, field.encoding
        if encoding.logarithm:
            value = b.value("llvm.intr.cttz", value, is_zero_poison=False)
        if encoding.shift:
            value = b.value("llvm.lshr", value, self.small[encoding.shift])
            value = with_number(b, "llvm.and", value, field.mask)
        if encoding.bias:
            value = b.value("llvm.sub", value, self.small[encoding.bias])
        self.put(field, value)

    def group(self, index: int, used_words: int | None = None) -> Value:
        """The words so far as a vector. Those after `used_words` stay poison."""
        group = self.b.value("llvm.mlir.poison", result=GROUP_TYPES[index])
        for at in range(GROUP_WORDS[index] if used_words is None else used_words):
            word = self.words.get(at, self.small[0])
            group = self.b.value("llvm.insertelement", group, word, self.small[at])
        self.words = {}
        return group


@RULES.on("amdgpu.make_dma_base", "amdgpu.make_gather_dma_base")
def lower_base(op: Operation, b: ConversionRewriter, chip: Chip) -> Value:
    require(op, chip, GFX1250_UP, "make_dma_base is only supported on gfx1250")
    base, element = op.type_of("base"), op.type_of("lds").element
    if bit_width(base.element) != bit_width(element):
        raise refusal(
            op,
            f"result's element type '{base.element}' differs in size from the memrefs' '{element}'",
            "the result's element type sets the unit of every size and stride in the descriptor",
        )
    packer = Packer(b, GROUP_WORDS[0])
    packer.put_small("valid", layouts.VALID)
    if isinstance(base, GatherBaseType):
        if base.index is I32:
            packer.put_small("wide_indices", True)
        packer.put_small("gather", True)
    lds = element_pointer(op, b, "lds", "lds_indices")
    source = element_pointer(op, b, "global", "global_indices")
    packer.put(DESCRIPTOR["lds_address"], b.value("llvm.ptrtoint", lds, result=I32))
    address = b.value("llvm.ptrtoint", source, result=I64)
    packer.put(DESCRIPTOR["global_address"], address, masks_high_part=True)
    packer.put_small("type", layouts.DESCRIPTOR_TYPE)
    return packer.group(0)


def _check_descriptor(op: Operation, mode: str, contents: dict[str, Mixed]) -> None:
    if conflict := mode_fault(op):
        raise refusal(op, *conflict)
    for field in layouts.fields_of(mode):
        value = known(contents[field.name]) if field.name in contents else None
        if value is not None and (fault := field.fault(value)):
            raise refusal(op, f"{field.name} {fault}", field.capacity())


def _put(op: Operation, packer: Packer, field: Field, entry: Mixed) -> None:
    b, type = packer.b, I64 if field.width > WORD else I32
    if isinstance(entry, int) and field.width <= 2:
        return packer.put_small(field.name, entry)
    if isinstance(entry, int):
        value = number(b, entry, type)
    elif field is DESCRIPTOR["barrier_address"]:
        barrier = element_pointer(op, b, "atomic_barrier_address", "atomic_barrier_indices")
        value = b.value("llvm.ptrtoint", barrier, result=I32)
    else:
        (value,) = b.converted(entry)
        value = resized(b, as_type(b, value, I16) if lane_count(value.type) > 1 else value, type)
    if field is DESCRIPTOR["global_increment"]:
        return packer.put(field, value, masks_high_part=True)
    if type is I64:
        value = b.value("llvm.and", number(b, field.mask, I64), value)
    return packer.put_encoded(field, value)


def _row_group(packer: Packer, rows: Value, index: int) -> Value:
    """Group 2 takes the first row indices, and group 3 the rest."""
    b = packer.b
    width = bit_width(element_of(rows.type))
    per_word = WORD // width
    first = (index - 2) * GROUP_WORDS[2] * per_word
    positions = range(lane_count(rows.type))[first : first + GROUP_WORDS[index] * per_word]
    parts = [b.value("llvm.extractelement", rows, packer.constant(at)) for at in positions]
    parts = [resized(b, part, I32) for part in parts] + packer.small[:1] * (len(parts) % per_word)
    for at, part in enumerate(parts):
        packer.merge(at // per_word, part, at % per_word * width)
    return packer.group(index, len(parts) // per_word)


@RULES.on(*DESCRIPTORS)
def lower_descriptor(op: Operation, b: ConversionRewriter, chip: Chip) -> list[list[Value]]:
    require(op, chip, GFX1250_UP, "make_dma_descriptor is only supported on gfx1250")
    mode, contents = mode_of(op.signature), contents_of(op)
    _check_descriptor(op, mode, contents)
    fields = [field for field in layouts.fields_of(mode) if field.name in contents]
    packer = Packer(b, GROUP_WORDS[1])
    groups = [b.operand("base")]
    for index in (1, 2, 3):
        if index > 1 and mode == GATHER:
            groups.append(_row_group(packer, b.operand("indices"), index))
        elif index > 1 and fields[-1].group == 1:
            groups.append(b.value("llvm.mlir.zero", result=GROUP_TYPES[index]))
        else:
            for field in fields:
                if field.group == index:
                    _put(op, packer, field, contents[field.name])
            groups.append(packer.group(index))
    return [groups]


@RULES.on(*COPIES)
def lower_copy(op: Operation, b: ConversionRewriter, chip: Chip) -> Operation:
    require(op, chip, GFX1250_UP, "is only supported on gfx1250")
    unused_group = b.value("llvm.mlir.zero", result=vector(8, I32))
    return b.create(COPIES[op.name], *b.operands, unused_group)
