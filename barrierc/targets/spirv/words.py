"""The physical layout of a binary: its header, its instructions, and strings within them."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Sequence

from barrierc.dialects.spirv.enums import SpirvEnum
from barrierc.dialects.spirv.opcodes import OPCODES, opcode_name
from barrierc.hints import Any, Final
from barrierc.ir.builtin.locations import FileLocation, LazyLocation, Location, file_location
from barrierc.ir.builtin.spelling import from_bytes, to_bytes
from barrierc.ir.diagnostics import Diagnostic, DiagnosticError, Invalid

MAGIC: Final = 0x0723_0203
GENERATOR: Final = 0  # the number of a tool that Khronos has not registered
HEADER_WORDS: Final = 5
WORD_MASK: Final = 0xFFFF_FFFF
LONGEST_INSTRUCTION: Final = 0xFFFF
OP: Final = OPCODES.numbers


def pack(words: Sequence[int]) -> bytes:
    packed = array("I", words)
    if sys.byteorder != "little":
        packed.byteswap()
    return packed.tobytes()


def word_array(data: bytes, order: str) -> array[int]:
    """It takes a tenth of the memory that a list would."""
    words = array("I", data)
    if sys.byteorder != order:
        words.byteswap()
    return words


def unpack(data: bytes, order: str = "little") -> list[int]:
    return word_array(data, order).tolist()


def string_words(text: str) -> list[int]:
    data = to_bytes(text)
    if 0 in data:
        raise Invalid("cannot serialize a string that holds a null character", bare=True)
    return unpack(data + bytes(4 - len(data) % 4))


def emit(section: list[int], opcode: int, *operands: int) -> None:
    if len(operands) >= LONGEST_INSTRUCTION:
        raise Invalid(f"needs an {opcode_name(opcode)} of more than {LONGEST_INSTRUCTION} words")
    section.append((len(operands) + 1) << 16 | opcode)
    section += operands


class Cursor(LazyLocation):
    """Reads the operands of one instruction in turn. It is also the location of the op made.

    Its `line` is that of a disassembly with no header. `debug` is its place in the shader's source.
    """

    __slots__ = ("at", "debug", "end", "file", "line", "offset", "opcode", "words")

    def __init__(self, file: str, words: array[int], offset: int, line: int) -> None:
        self.file = file
        self.line = line
        self.debug: Location | None = None
        self.words = words
        self.offset = offset
        first = words[offset]
        self.opcode = first & 0xFFFF
        self.at = offset + 1
        self.end = offset + (first >> 16)

    def resolved(self) -> Location:
        return self.debug or self.file_position()

    def file_position(self) -> FileLocation:
        return file_location(self.file, self.line, 0)

    def describe(self) -> str:
        return f"word {self.offset} ({opcode_name(self.opcode)})"

    def error(self, fault: Invalid) -> DiagnosticError:
        message = f"{self.describe()}: {fault.message}"
        return DiagnosticError(
            Diagnostic(file_location(self.file, 0, 0), message, help=[fault.help])
        )

    def blamed(self) -> Cursor:
        """`with cursor.blamed():` turns a fault into an error at this instruction."""
        return self

    def __enter__(self) -> None:
        return None

    def __exit__(self, cls: object, fault: BaseException | None, traceback: object) -> None:
        if isinstance(fault, Invalid):
            raise self.error(fault) from None

    def more(self) -> bool:
        return self.at < self.end

    def word(self) -> int:
        at = self.at
        if at >= self.end:
            raise Invalid("has too few operands")
        self.at = at + 1
        return self.words[at]

    def result_id(self) -> int:
        """For an instruction that has been read past its result type and id."""
        return self.words[self.offset + 2]

    def rest(self) -> list[int]:
        start, self.at = self.at, self.end
        return self.words[start : self.end].tolist()

    def number(self, width: int) -> int:
        """The bits of a literal, which takes two words if it is wider than one."""
        bits = self.word() | (self.word() << 32 if width > 32 else 0)
        return bits & ((1 << width) - 1)

    def string(self) -> str:
        data, terminator, _ = pack(self.words[self.at : self.end]).partition(b"\0")
        if not terminator:
            raise Invalid("has a string with no end")
        self.at += len(data) // 4 + 1
        return from_bytes(data)

    def enum(self, enum: SpirvEnum) -> Any:
        return enum_value(enum, self.word())

    def finish(self) -> None:
        if self.more():
            raise Invalid("has more operands than barrierc models")


def enum_value(enum: SpirvEnum, number: int) -> Any:
    value = enum.value_of(number)
    if value is None:
        raise Invalid(f"has the unknown {enum.name} {number}")
    return value
