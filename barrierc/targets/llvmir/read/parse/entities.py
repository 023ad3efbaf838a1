"""What the parser makes of LLVM IR: its symbols, instructions, constants and metadata."""

from __future__ import annotations

from barrierc.dialects.llvm.types import METADATA, VOID
from barrierc.hints import Any, Final
from barrierc.ir.signature import Signature
from barrierc.ir.terms import Type

# The kinds of constant, with what the `value` of each is.
NUMBER: Final = "number"  # an integer, or a float's bits
ZERO: Final = "zeroinitializer"  # of a pointer or an aggregate
UNDEF: Final = "undef"
POISON: Final = "poison"
NO_TOKEN: Final = "none"
ADDRESS: Final = "address"  # a symbol's name
BYTES: Final = "bytes"  # those of an array of i8
SPLAT: Final = "splat"  # its one element is a number
AGGREGATE: Final = "aggregate"
EXPRESSION: Final = "expression"  # an instruction, whose operands are the elements
BLOCK_ADDRESS: Final = "blockaddress"  # the names of a function and a block
LOCAL_EQUIVALENT: Final = "dso_local_equivalent"  # a function's name

PHI: Final = "phi"  # the name of an instruction that becomes no op
CALL: Final = "llvm.call"


class Operand:
    def __init__(self, type: Type) -> None:
        self.type = type


class Local(Operand):
    """An argument or a result. `hole` picks its name among those of the statement."""

    def __init__(self, type: Type, hole: int) -> None:
        super().__init__(type)
        self.hole = hole


class Constant(Operand):
    """Equal constants of one module are one object, as in LLVM."""

    def __init__(self, type: Type, kind: str, value: Any, elements: tuple[Constant, ...]) -> None:
        super().__init__(type)
        self.kind = kind
        self.value = value
        self.elements = elements


class MetadataOperand(Operand):
    def __init__(self, metadata: Any) -> None:
        super().__init__(METADATA)
        self.metadata = metadata


class Node:
    """A tuple of metadata, or with a `kind` such as "DIFile" a specialized node.

    Metadata is a node, a string, an `Operand` or None. A field may also be a number, or a tuple
    of the words between its `|`s. Until it is defined, a node's offset is that of its first use.
    """

    def __init__(self, offset: int, kind: str, operands: list[Any], fields: dict[str, Any]) -> None:
        self.offset = offset
        self.kind = kind
        self.operands = operands
        self.fields = fields
        self.is_distinct = False
        self.is_defined = True


class Property:
    """An attribute or a qualifier. For `"name"="value"`, `is_string` is set."""

    def __init__(
        self, name: str, arguments: list[Any], offset: int, is_string: bool = False
    ) -> None:
        self.name = name
        self.arguments = arguments
        self.offset = offset
        self.is_string = is_string


class Instruction:
    """All of a statement but its names and debug location, so that many statements share one.

    `name` and `values` are those of its op and the op's attributes. `operands` are in the order
    in which upstream converts them; the op takes those that `picks` lists, or all. `targets` are
    the holes that name blocks.
    """

    def __init__(
        self, name: str, operands: list[Operand], type: Type, values: dict[str, Any]
    ) -> None:
        self.name = name
        self.operands = operands
        self.type = type
        self.values = values
        self.picks: list[int] | None = None
        self.targets: list[int] = []
        self.site: CallSite | None = None
        self.attachments: dict[str, Any] = {}
        self.is_named = False  # then its name is the first hole
        self.is_terminator = False
        self.is_record = False  # of debug info; its operands are metadata
        self.group_sizes: list[int] = []  # of the op's operands, where it records them
        self.is_complete = False  # with what the rest of the module says of it
        self.signature: Signature | None = None  # once it is known


class InlineAssembly:
    def __init__(self, flags: list[str], text: str, constraints: str) -> None:
        self.flags = flags
        self.text = text
        self.constraints = constraints


class Argument:
    def __init__(self, operand: Operand, attributes: list[Property]) -> None:
        self.operand = operand
        self.attributes = attributes


class CallSite:
    """`stated` is the callee's whole type, or only that of its result."""

    def __init__(
        self, callee: Operand | InlineAssembly, stated: Type, arguments: list[Argument]
    ) -> None:
        self.callee = callee
        self.stated = stated
        self.arguments = arguments
        self.tail = "none"
        self.convention = "ccc"
        self.fastmath: list[str] = []
        self.result_attributes: list[Property] = []
        self.attributes: list[Property] = []
        self.bundles: list[tuple[str, list[Operand]]] = []


class Statement:
    """`names` fill the instruction's holes. `result` is empty where there is none."""

    def __init__(
        self, instruction: Instruction, names: list[str], location: Node | None, offset: int
    ) -> None:
        self.instruction = instruction
        self.names = names
        self.location = location
        self.offset = offset
        self.result = ""


class BasicBlock:
    def __init__(self, name: str, number: int, offset: int) -> None:
        self.name = name
        self.number = number
        self.offset = offset
        self.phis: list[Statement] = []
        self.statements: list[Statement] = []


class Parameter:
    def __init__(self, type: Type, attributes: list[Property], name: str) -> None:
        self.type = type
        self.attributes = attributes
        self.name = name


class Symbol:
    """A global or a function. `kind` is its keyword; `value` an initializer or an aliasee."""

    def __init__(self, name: str, qualifiers: list[Property], offset: int) -> None:
        self.name = name
        self.offset = offset
        self.kind = "function"
        self.type: Type = VOID
        self.qualifiers = {each.name: each.arguments for each in qualifiers}
        self.attributes: list[Property] = []
        self.attachments: list[tuple[str, Any]] = []
        self.value: Constant | None = None
        self.parameters: list[Parameter] = []
        self.result_attributes: list[Property] = []
        self.blocks: dict[str, BasicBlock] = {}

    def stated(self, qualifier: str) -> Any:
        """What follows a qualifier; None if it is absent or bare."""
        arguments = self.qualifiers.get(qualifier)
        return arguments[0] if arguments else None


class Module:
    def __init__(self, name: str) -> None:
        self.source_name = name
        self.data_layout = ""
        self.triple = ""
        self.assembly: list[str] = []
        self.comdats: dict[str, str] = {}
        self.symbols: dict[str, Symbol] = {}
        self.groups: dict[int, list[Property]] = {}
        self.named_metadata: dict[str, Node] = {}
        self.addressed_blocks: dict[tuple[str, str], int] = {}  # with the offset of a use
