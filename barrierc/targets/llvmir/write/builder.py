"""Writes the instructions of one op, folding constants as LLVM's `IRBuilder` does.

The text has holes where the op's operands, its successors and the numbers of new values go, so
that it serves as a template for every op of the same signature. Constants come from `values`.
"""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.dialects.llvm.types import VOID
from barrierc.hints import TYPE_CHECKING, Final
from barrierc.ir.builtin.shaped import VectorType, element_of, shaped_like, vector
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.builtin.types import I1, I32
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation
from barrierc.targets.llvmir.spelling import is_portable, mangled, symbol_text, type_text
from barrierc.targets.llvmir.write.module import Module, Node
from barrierc.targets.llvmir.write.values import (
    Constant,
    Operand,
    aggregate,
    integer,
    member_type,
    poison,
)

if TYPE_CHECKING:  # it loads with the first constant operands
    from barrierc.targets.llvmir.write.constants.folding import ConstantFolder

HOLE: Final = "\1"  # never in real text, where it would be escaped
# A hole holds the position of an operand, or counts new values from -1, or successors from here.
FIRST_SUCCESSOR: Final = 1 << 28
DEBUG_LOCATION: Final = FIRST_SUCCESSOR - 1  # the hole for an instruction's `, !dbg !N`

# What a call gives that returns nothing. An op may stand for it with a result of type void.
VOID_CALL: Final = Operand(VOID, "void")

Result = Operand | Sequence[Operand] | None


def hole(position: int) -> str:
    return f"{HOLE}{position}{HOLE}"


class Instruction:
    def __init__(self, text: str, is_debug_record: bool = False) -> None:
        self.text = text
        self.is_debug_record = is_debug_record
        self.metadata: dict[str, Node] = {}  # by kind


class Call:
    """The rarer parts of a call. Each text but a comment starts with a space."""

    def __init__(self) -> None:
        self.tail = ""  # this one ends with its space instead
        self.flags = ""  # fast-math flags, then the calling convention
        self.returns = ""  # the result's attributes
        self.space = -1  # the callee's address space, if not that of functions
        self.parameters: dict[int, str] = {}  # the attributes of an argument, by its index
        self.comments: dict[int, str] = {}  # what LLVM says of an immediate, such as `kind=f16`
        self.variadic_type = ""  # the callee's, if it takes any number of arguments
        self.attributes = ""
        self.bundles: list[tuple[str, list[Operand]]] = []


class Builder:
    """`operands` stand for those of `op`. Any `flags` argument starts with a space."""

    def __init__(self, module: Module, op: Operation, operands: list[Operand]) -> None:
        self.module = module
        self.op = op
        self.operands = operands
        types = op.signature.result_types
        self.result_type: Type = types[0] if types else VOID
        self.instructions: list[Instruction] = []
        self.value_count = 0
        self.cacheable = True
        # The template is wrong for an op whose operands at all of some such positions are constant.
        self.guards: list[list[int]] = []

    # The op

    def group(self, name: str) -> list[Operand]:
        start, end = self.op.signature.operand_spans()[name]
        return self.operands[start:end]

    def operand(self, name: str) -> Operand:
        return self.operands[self.op.signature.operand_spans()[name][0]]

    def optional(self, name: str) -> Operand | None:
        group = self.group(name)
        return group[0] if group else None

    def label(self, successor: int) -> str:
        return f"label {hole(FIRST_SUCCESSOR + successor)}"

    def uncached(self) -> None:
        """Say that the rule looks beyond the signature, and so must run for each op."""
        self.cacheable = False

    def constant(self, operand: Operand) -> Constant | None:
        """The way to ask whether an operand is a constant."""
        if isinstance(operand, Constant):
            return operand
        self._all_constant([operand])
        return None

    def _all_constant(self, operands: Sequence[Operand]) -> bool:
        positions = [each.position for each in operands if not isinstance(each, Constant)]
        if positions and -1 not in positions:
            self.guards.append(positions)
        return not positions

    def _folder(self, *operands: Operand) -> ConstantFolder | None:
        if not self._all_constant(operands):
            return None
        from barrierc.targets.llvmir.write.constants.folding import ConstantFolder

        constants = [each for each in operands if isinstance(each, Constant)]
        return ConstantFolder(self.module.layout, constants)

    # Instructions

    def emit(self, text: str, type: Type | None = None) -> Operand:
        """Any instruction; `type` is that of its value, if it has one."""
        if type is None or type is VOID:
            self.instructions.append(Instruction(text))
            return Operand(VOID, "void")
        self.value_count += 1
        name = hole(-self.value_count)
        self.instructions.append(Instruction(f"{name} = {text}"))
        return Operand(type, name)

    def debug_record(self, text: str) -> None:
        self.instructions.append(Instruction(text, is_debug_record=True))

    def attach(self, kind: str, node: Node) -> None:
        """Attach metadata to the op's last instruction, unless all were folded away."""
        if self.instructions:
            self.instructions[-1].metadata[kind] = node

    def binary(self, opcode: str, left: Operand, right: Operand, flags: str = "") -> Operand:
        folder = self._folder(left, right)
        return (folder and folder.binary(opcode)) or self.emit(
            f"{opcode}{flags} {left.typed}, {right.text}", left.type
        )

    def negate(self, value: Operand, flags: str = "") -> Operand:
        folder = self._folder(value)
        return (folder and folder.negate()) or self.emit(f"fneg{flags} {value.typed}", value.type)

    def compare(
        self, opcode: str, predicate: str, left: Operand, right: Operand, flags: str = ""
    ) -> Operand:
        folder = self._folder(left, right)
        return (folder and folder.compare(opcode, predicate)) or self.emit(
            f"{opcode}{flags} {predicate} {left.typed}, {right.text}", shaped_like(left.type, I1)
        )

    def select(self, condition: Operand, yes: Operand, no: Operand, flags: str = "") -> Operand:
        folder = self._folder(condition, yes, no)
        return (folder and folder.select()) or self.emit(
            f"select{flags} {condition.typed}, {yes.typed}, {no.typed}", yes.type
        )

    def cast(self, opcode: str, value: Operand, type: Type, flags: str = "") -> Operand:
        """A value that already has the type is left as it is."""
        if type_text(value.type) == type_text(type):
            return value
        folder = self._folder(value)
        return (folder and folder.cast(opcode, type)) or self.emit(
            f"{opcode}{flags} {value.typed} to {type_text(type)}", type
        )

    def address(
        self, source: Type, base: Operand, indices: Sequence[Operand], type: Type, flags: str = ""
    ) -> Operand:
        """A getelementptr that steps over the type `source`."""
        operands = [base, *indices]
        listed = ", ".join([each.typed for each in operands])
        folder = self._folder(*operands)
        return (folder and folder.address(source, type, flags)) or self.emit(
            f"getelementptr{flags} {type_text(source)}, {listed}", type
        )

    def extract_value(self, container: Operand, *path: int) -> Operand:
        type = container.type
        for index in path:
            type = member_type(type, index)
        folder = self._folder(container)
        return (folder and folder.extract_value(path)) or self.emit(
            f"extractvalue {container.typed}{_path_text(path)}", type
        )

    def insert_value(self, container: Operand, value: Operand, *path: int) -> Operand:
        folder = self._folder(container, value)
        return (folder and folder.insert_value(path)) or self.emit(
            f"insertvalue {container.typed}, {value.typed}{_path_text(path)}", container.type
        )

    def extract_element(self, lanes: Operand, index: Operand) -> Operand:
        folder = self._folder(lanes, index)
        return (folder and folder.extract_element()) or self.emit(
            f"extractelement {lanes.typed}, {index.typed}", element_of(lanes.type)
        )

    def insert_element(self, lanes: Operand, value: Operand, index: Operand) -> Operand:
        folder = self._folder(lanes, value, index)
        return (folder and folder.insert_element()) or self.emit(
            f"insertelement {lanes.typed}, {value.typed}, {index.typed}", lanes.type
        )

    def shuffle(self, first: Operand, second: Operand, mask: Sequence[int]) -> Operand:
        """A negative number in the mask picks poison."""
        assert isinstance(first.type, VectorType)
        type = vector(len(mask), first.type.element, first.type.scalable)
        picks: list[Constant] = [poison(I32) if each < 0 else integer(each) for each in mask]
        spelled = aggregate(type.with_element(I32), picks).typed
        folder = self._folder(first, second)
        return (folder and folder.shuffle(mask, type)) or self.emit(
            f"shufflevector {first.typed}, {second.typed}, {spelled}", type
        )

    def call(
        self, callee: str, arguments: Sequence[Operand], type: Type, parts: Call | None = None
    ) -> Operand:
        """`callee` is the text of a function, a pointer or inline assembly."""
        parts = parts or Call()
        texts: list[str] = []
        for index, argument in enumerate(arguments):
            text = f"{type_text(argument.type)}{parts.parameters.get(index, '')} {argument.text}"
            comment = "" if is_portable() else parts.comments.get(index, "")
            texts.append(f"/* {comment} */ {text}" if comment else text)
        if parts.tail == "musttail " and parts.variadic_type:
            texts.append("...")  # it passes on the caller's variable arguments
        head = f"{parts.tail}call{parts.flags}{parts.returns}"
        usual = self.module.layout.program_space
        if usual or parts.space > 0:
            head += f" addrspace({usual if parts.space < 0 else parts.space})"
        text = f"{head} {parts.variadic_type or type_text(type)} {callee}({', '.join(texts)})"
        if parts.attributes:  # the groups of calls are numbered after those of all functions
            module, attributes = self.module, parts.attributes
            text += module.later(lambda: module.group(attributes))
        bundles = [
            f"{quote(tag)}({', '.join([each.typed for each in values])})"
            for tag, values in parts.bundles
        ]
        result = self.emit(f"{text} [ {', '.join(bundles)} ]" if bundles else text, type)
        return VOID_CALL if type is VOID else result

    def intrinsic(
        self,
        name: str,
        arguments: Sequence[Operand] = (),
        type: Type | None = None,
        overloads: Sequence[Type] = (),
        parts: Call | None = None,
    ) -> Operand:
        """Declare an intrinsic and call it. It returns `type`: by default, `result_type`.

        The types in `overloads` are appended to its name.
        """
        type = type or self.result_type
        name = ".".join([name, *[mangled(each) for each in overloads]])
        callee = symbol_text(name)
        if parts is not None and parts.variadic_type:
            inputs = parts.variadic_type[len(type_text(type)) + 1 :]
        else:
            inputs = f"({', '.join([type_text(each.type) for each in arguments])})"
        self.module.declare(name, f"declare {type_text(type)} {callee}{inputs}")
        return self.call(callee, arguments, type, parts)

    def inline_asm(
        self,
        text: str,
        constraints: str,
        arguments: Sequence[Operand],
        type: Type,
        flags: str = " sideeffect",
        parts: Call | None = None,
    ) -> Operand:
        return self.call(f"asm{flags} {quote(text)}, {quote(constraints)}", arguments, type, parts)


def _path_text(path: Sequence[int]) -> str:
    return "".join([f", {index}" for index in path])
