"""The value and block names in force while regions are parsed."""

from __future__ import annotations

from barrierc.ir.diagnostics import Diagnostic, DiagnosticError, note
from barrierc.ir.terms import Type
from barrierc.ir.tree import Block, BlockArgument, Operation, Value
from barrierc.syntax.reader import Reader, Use


class Forward(Value):
    """Stands in for a value that is used before the text defines it."""

    def __init__(self, type: Type, offset: int) -> None:
        super().__init__(type, None)
        self.offset = offset
        self.waiting: list[Operation] = []


class BlockNames:
    """The blocks of one region. `undefined` has the offset of each one's first mention."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.blocks: dict[str, Block] = {}
        self.undefined: dict[str, int] = {}

    def mention(self, name: str, offset: int) -> Block:
        block = self.blocks.get(name)
        if block is None:
            block = self.blocks[name] = parsed_block()
            self.undefined[name] = offset
        return block

    def define(self, name: str, offset: int) -> Block:
        block = self.mention(name, offset)
        if self.undefined.pop(name, None) is None:
            raise self.reader.error_at(offset, f"redefinition of block '{name}'")
        if self.reader.keeps_names:
            block.source_name = name[1:]
        return block


def parsed_block() -> Block:
    block = Block()
    block.uses = None
    return block


class ValueNames:
    """The values of `%a:2` are known as `%a` or `%a#0`, and `%a#1`."""

    def __init__(self, reader: Reader) -> None:
        self.reader = reader
        self.values: dict[str, Value] = {}
        self.forwards: dict[str, Forward] = {}
        self.untyped: set[Value] = set()  # results of ops whose syntax is unknown

    def forget_since(self, count: int) -> None:
        """A dictionary keeps its order, so a region's names are the last ones in it."""
        if count == 0:
            self.values.clear()
        for _ in range(len(self.values) - count):
            self.values.popitem()

    def use(self, use: Use, type: Type) -> Value:
        name = use.name.removesuffix("#0")
        value = self.values.get(name) or self.forwards.get(name)
        if value is None:
            if name.partition("#")[0] in self.values:
                raise self.reader.error_at(use.offset, "reference to invalid result number")
            value = self.forwards[name] = Forward(type, use.offset)
        if value.type is not type and not self._takes_type(value, type):
            message = (
                f"use of value '{use.name.partition('#')[0]}' expects different type than prior "
                f"uses: '{type}' vs '{value.type}'"
            )
            raise self._conflict(use.offset, message, value, "prior use here")
        return value

    def _takes_type(self, value: Value, type: Type) -> bool:
        if value.op is None or value not in self.untyped:
            return False
        self.untyped.remove(value)
        value.type = type
        value.op.refresh_signature()
        return True

    def define(self, name: str, offset: int, value: Value, in_head: bool = False) -> None:
        """`in_head` is for a region's argument that the op's own syntax names."""
        if "#" in name:
            raise self.reader.error_at(offset, "result number not allowed in argument list")
        earlier = self.values.setdefault(name, value)
        if earlier is not value and in_head:
            message = f"region entry argument '{name}' is already in use"
            raise self._conflict(offset, message, earlier, "previously referenced here")
        if earlier is not value:
            message = f"redefinition of SSA value '{name}'"
            raise self._conflict(offset, message, earlier, "previously defined here")
        if self.reader.keeps_names:
            value.source_name = name[1:]
        if self.forwards and name in self.forwards:
            self._settle(self.forwards.pop(name), value, f"{name}#0", offset)

    def define_group(self, name: str, offset: int, values: list[Value]) -> None:
        self.define(name, offset, values[0])
        if len(values) > 1:
            for index, value in enumerate(values):
                numbered = f"{name}#{index}"
                self.values[numbered] = value
                if self.reader.keeps_names:
                    value.source_name = numbered[1:]
                if numbered in self.forwards:
                    self._settle(self.forwards.pop(numbered), value, numbered, offset)

    def _settle(self, forward: Forward, value: Value, name: str, offset: int) -> None:
        if forward.type is not value.type and not self._takes_type(value, forward.type):
            message = f"definition of SSA value '{name}' has type '{value.type}'"
            earlier = f"previously used here with type '{forward.type}'"
            raise self._conflict(offset, message, forward, earlier)
        for op in forward.waiting:
            op.operands = [value if each is forward else each for each in op.operands]

    def note_forward_uses(self, op: Operation) -> None:
        if self.forwards:
            for operand in op.operands:
                if isinstance(operand, Forward):
                    operand.waiting.append(op)

    def check_all_defined(self) -> None:
        if self.forwards:
            offsets = sorted([forward.offset for forward in self.forwards.values()])
            message = "use of undeclared SSA value name"
            raise DiagnosticError(
                *[Diagnostic(self.reader.location(at), message) for at in offsets]
            )

    def _conflict(self, offset: int, message: str, earlier: Value, remark: str) -> DiagnosticError:
        if isinstance(earlier, Forward):
            where = self.reader.location(earlier.offset)
        elif isinstance(earlier, BlockArgument):
            where = earlier.location
        else:
            assert earlier.op is not None
            where = earlier.op.location
        here = self.reader.location(offset)
        return DiagnosticError(Diagnostic(here, message, notes=[note(where, remark)]))
