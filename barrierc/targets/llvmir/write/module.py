"""The LLVM module being written, and the functions and metadata in it.

LLVM numbers metadata and attribute groups in the order of the finished text. So their text is a
mark until then, which `printer` replaces.
"""

from __future__ import annotations

from collections.abc import Callable

from barrierc.dialects.llvm.attributes import FLAG_BEHAVIORS
from barrierc.hardware.data_layout import DataLayout
from barrierc.hints import TYPE_CHECKING, Any, Final
from barrierc.ir.builtin.spelling import quote
from barrierc.ir.symbols import SymbolTables
from barrierc.ir.terms import Attribute
from barrierc.ir.tree import Block, Operation
from barrierc.targets.llvmir.write.attributes.sets import Attributes
from barrierc.targets.llvmir.write.values import Constant, integer

if TYPE_CHECKING:
    from barrierc.targets.llvmir.write.debug.locations import DebugInfo

MARK: Final = "\0"  # never in real text, where it would be escaped

# The kinds of attachment that LLVM knows, in its order. Others follow in the order of first use.
_KINDS: Final = (
    "dbg tbaa prof range invariant.load alias.scope noalias nontemporal dereferenceable "
    "dereferenceable_or_null invariant.group llvm.loop associated llvm.access.group mmra"
).split()


class Node:
    """A metadata tuple. An operand is a node, a string, a constant, or None for `null`.

    `text` is the mark that refers to it. Debug info's nodes are subclasses.
    """

    def __init__(self, operands: list[Metadata], distinct: bool) -> None:
        self.operands = operands
        self.distinct = distinct
        self.text = ""

    def children(self) -> list[Node]:
        """In the order in which LLVM numbers them."""
        return [each for each in self.operands if isinstance(each, Node)]

    def body(self) -> str:
        return f"!{{{', '.join([metadata_text(each) for each in self.operands])}}}"


Metadata = Node | Constant | str | None


def metadata_text(operand: Metadata) -> str:
    if isinstance(operand, Node):
        return operand.text
    if isinstance(operand, Constant):
        return operand.typed
    return "null" if operand is None else "!" + quote(operand)


class Module:
    """Whoever changes `layout` must do so before the functions are translated."""

    def __init__(self, op: Operation) -> None:
        self.op = op
        self.symbols = SymbolTables()
        self.layout = DataLayout("")
        self.triple = ""
        self.assembly: list[str] = []

        # Finished lines, by section.
        self.comdats: dict[str, str] = {}
        self.globals: list[str] = []
        self.aliases: list[str] = []
        self.ifuncs: list[str] = []
        self.functions: list[str] = []
        self.last_functions: list[str] = []  # those that rules make, after the input's own
        self.declarations: dict[str, str] = {}  # by name

        self.structors: dict[str, list[str]] = {}
        self.named_metadata: dict[str, list[Node]] = {}
        self.flag_keys: set[str] = set()
        self.attribute_groups: dict[str, int] = {}
        self.marked: list[Node | Callable[[], str]] = []
        self.translated: dict[object, Any] = {}  # what an attribute or op became, made only once
        self.tagged_blocks: dict[tuple[str, Attribute], Block] = {}  # by function and tag
        self.debug: DebugInfo | None = None  # unless the module can have none
        self._nodes: dict[str, Node] = {}
        self._kinds = list(_KINDS)

    def symbol(self, name: str) -> Operation | None:
        return self.symbols.lookup_in(self.op, name)

    def declare(self, name: str, line: str) -> None:
        """Add the declaration of a function, unless the input has one of this name."""
        if name not in self.declarations and self.symbol(name) is None:
            self.declarations[name] = line

    def add_structors(self, name: str, entries: list[str]) -> None:
        """Extend `llvm.global_ctors` or `llvm.global_dtors` by typed `{ i32, ptr, ptr }` texts."""
        self.structors[name] = self.structors.pop(name, []) + entries

    def later(self, pending: Node | Callable[[], str]) -> str:
        """A mark for text that is known only once the whole module is."""
        self.marked.append(pending)
        return f"{MARK}{len(self.marked) - 1}{MARK}"

    def group(self, attributes: str) -> str:
        """` #N` for the text of some attributes; empty if that is."""
        if not attributes:
            return ""
        return f" #{self.attribute_groups.setdefault(attributes, len(self.attribute_groups))}"

    def node(self, *operands: Metadata) -> Node:
        key = ", ".join([metadata_text(each) for each in operands])
        if key not in self._nodes:
            self._nodes[key] = self._new_node(list(operands), False)
        return self._nodes[key]

    def distinct_node(self, *operands: Metadata) -> Node:
        return self._new_node(list(operands), True)

    def _new_node(self, operands: list[Metadata], distinct: bool) -> Node:
        node = Node(operands, distinct)
        node.text = self.later(node)
        return node

    def add_named(self, name: str, *nodes: Node) -> None:
        self.named_metadata.setdefault(name, []).extend(nodes)

    def add_flag(self, behavior: str, key: str, value: Metadata) -> None:
        """Add a module flag; `behavior` is one of `FLAG_BEHAVIORS`."""
        number = integer(FLAG_BEHAVIORS[behavior])
        self.flag_keys.add(key)
        self.add_named("llvm.module.flags", self.node(number, key, value))

    def attachments(self, metadata: dict[str, Node], separator: str) -> str:
        """`!kind !N` for each, after the separator."""
        self._kinds.extend([kind for kind in metadata if kind not in self._kinds])
        kinds = [kind for kind in self._kinds if kind in metadata]
        return "".join([f"{separator}!{kind} {metadata[kind].text}" for kind in kinds])


class Function:
    """What a dialect's attributes may change in the head of an `llvm.func`."""

    def __init__(self, op: Operation, module: Module) -> None:
        self.op = op
        self.module = module
        self.calling_convention = ""  # in LLVM's spelling, such as `ptx_kernel`
        self.attributes = Attributes()
        self.metadata: dict[str, Node] = {}  # by kind
