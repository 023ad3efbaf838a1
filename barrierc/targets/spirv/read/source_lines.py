"""Follows the debug instructions that say where in a shader's source the next ones come from."""

from __future__ import annotations

from barrierc.hints import Final
from barrierc.ir.builtin.attributes import IntegerAttr
from barrierc.ir.builtin.locations import Location, file_location
from barrierc.targets.spirv.read.declarations import DeclarationReader
from barrierc.targets.spirv.words import OP, Cursor

DEBUG_SET: Final = "NonSemantic.Shader.DebugInfo"  # and a version
_SOURCE: Final = 35
_LINE: Final = 103
_NO_LINE: Final = 104


class SourceLines:
    """Debug information that makes no sense gives no place, as it changes nothing else."""

    def __init__(self, declared: DeclarationReader) -> None:
        self.declared = declared
        self.files: dict[int, int] = {}  # the string that names each DebugSource
        self.place: Location | None = None

    def follow(self, cursor: Cursor) -> None:
        """An OpLine or an OpNoLine; any other instruction is passed over."""
        if cursor.opcode == OP["Line"]:
            self._move(cursor.word(), cursor.word(), cursor.word())
        elif cursor.opcode == OP["NoLine"]:
            self.place = None

    def follow_extended(self, instruction: int, id: int, operands: list[int]) -> None:
        if instruction == _SOURCE and operands:
            self.files[id] = operands[0]
        elif instruction == _LINE and len(operands) > 3:
            line, column = self._number(operands[1]), self._number(operands[3])
            self._move(self.files.get(operands[0], 0), line, column)
        elif instruction == _NO_LINE:
            self.place = None

    def _number(self, id: int) -> int:
        known = self.declared.globals.get(id)
        value = None if known is None else known.constant()
        return value.unsigned() if isinstance(value, IntegerAttr) else 0

    def _move(self, file: int, line: int, column: int) -> None:
        name = self.declared.strings.get(file)
        self.place = file_location(name, line, column) if name and line else None
