"""The state that grammar actions see while a text is parsed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Final

from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.locations import UNKNOWN, LazyLocation, Location, Source, SourceOffset
from barrierc.ir.spelling import Term
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, Region
from barrierc.syntax.lexer import Lexer

MAX_NESTING: Final = 500  # regions, types and attributes together
MAX_EXPANSION: Final = 1 << 24  # characters that other aliases may add to an alias's definition

# Keys of `Draft.operands` and `Draft.types` that stand for all groups at once.
ALL_OPERANDS: Final = "*operands"
ALL_RESULTS: Final = "*results"


class Use:
    """A value or block as the text names it, with its sigil."""

    def __init__(self, name: str, offset: int) -> None:
        self.name = name
        self.offset = offset


class Argument:
    """A block or function argument. `use` is None for one that has no name."""

    def __init__(
        self,
        use: Use | None,
        type: Type,
        attributes: Attribute | None = None,
        location: Location | None = None,
    ) -> None:
        self.use = use
        self.type = type
        self.attributes = attributes
        self.location = location


class Draft:
    """The op being parsed.

    `operands` and `types` are keyed by declared name; types that the declaration implies may be
    left out. `arguments` go to the entry block of the next region that is read.
    """

    def __init__(self, definition: OpDef, location: Location, default_dialect: str) -> None:
        self.definition = definition
        self.default_dialect = default_dialect  # inside its regions
        self.location = location
        self.operands: dict[str, list[Use]] = {}
        self.types: dict[str, list[Type]] = {}
        self.attributes: dict[str, Attribute] = {}
        self.regions: list[Region] = []
        self.successors: list[Use] = []
        self.arguments: list[Argument] = []
        self.named_results = 0  # how many results the text binds ahead of the op's name

    def bind(self, name: str, uses: Sequence[Use], types: Sequence[Type] | None = None) -> None:
        self.operands[name] = list(uses)
        if types is not None:
            self.types[name] = list(types)

    def set(self, name: str, value: Any) -> None:
        """Set a declared attribute from an attribute or a Python value. None leaves it unset."""
        attribute = self.definition.attributes[name].attribute(value)
        if attribute is not None:
            self.attributes[name] = attribute

    def update(self, entries: Mapping[str, Attribute] | None) -> None:
        """Add an attribute dictionary."""
        if entries:
            for name, attribute in entries.items():
                if self.attributes.setdefault(name, attribute) is not attribute:
                    raise Invalid(f"attribute '{name}' occurs more than once in the attribute list")


class AliasLocation(LazyLocation):
    """`loc(#name)`, whose definition usually comes at the end of the file."""

    def __init__(self, offset: int) -> None:
        self.offset = offset
        self.target: Location = UNKNOWN

    def resolved(self) -> Location:
        return self.target


class Alias:
    """`size` and `depth` are those of its definition with the aliases in it written out."""

    def __init__(self, term: Term, size: int, depth: int) -> None:
        self.term = term
        self.size = size
        self.depth = depth


class Reader(Lexer):
    def __init__(self, source: Source, allow_unregistered: bool = False) -> None:
        super().__init__(source)
        self.allow_unregistered = allow_unregistered
        self.drafts: list[Draft] = []
        self.parameters: dict[str, Any] = {}  # of the dialect type or attribute being parsed
        self.aliases: dict[str, Alias] = {}  # by name, with its sigil
        self.alias_locations: dict[str, AliasLocation] = {}
        self.terms: dict[str, Term] = {}  # by their text, which is parsed only once
        self.state: dict[str, Any] = {}  # whatever a dialect must remember for this text alone
        self.op_prefix = ""  # of errors in an op's own syntax
        self.rule_start = 0  # the offset of what the running action was reduced from
        self.depth = 0
        self.deepest = 0
        self.expansion = 0  # the size of the aliases used so far

    @property
    def draft(self) -> Draft:
        return self.drafts[-1]

    def location(self, offset: int) -> Location:
        return SourceOffset(self.source, offset)

    def op_error(self, offset: int, message: str, help: str = "") -> DiagnosticError:
        """An error that starts with `custom op 'name'` inside an op's own syntax."""
        return self.error_at(min(offset, len(self.text) - 1), self.op_prefix + message, help)

    def descend(self) -> None:
        self.depth += 1
        self._reach(self.depth)

    def _reach(self, depth: int) -> None:
        if depth > self.deepest:
            self.deepest = depth
        if depth > MAX_NESTING:
            raise self.error(f"nesting is deeper than {MAX_NESTING} levels")

    def ascend(self) -> None:
        self.depth -= 1

    def define_alias(self, name: str, read: Callable[[Reader], Term]) -> None:
        """Read a definition, and refuse one that a few more lines could blow up."""
        start = self.start
        self.deepest = self.expansion = 0
        self.terms = {}  # a text that is only looked up would not be measured
        term = read(self)
        if self.expansion > MAX_EXPANSION:
            raise self.error_at(start, f"alias expands to more than {MAX_EXPANSION} characters")
        size = self.previous_end - start + self.expansion
        # A term that prints as an alias is never written out where it is used.
        self.aliases[name] = Alias(term, len(name) if term.alias() else size, self.deepest)

    def expand(self, alias: Alias) -> Term:
        self._reach(self.depth + alias.depth)
        self.expansion += alias.size
        return alias.term

    def alias_location(self, name: str, offset: int) -> Location:
        location = self.alias_locations.get(name)
        if location is None:
            location = self.alias_locations[name] = AliasLocation(offset)
        return location

    def read_region(self) -> Region:
        """Parse `{ ... }` as the draft's next region."""
        raise NotImplementedError

    def read_statement(self, block: Block) -> None:
        """Parse one op onto the end of the block."""
        raise NotImplementedError

    def ensure_terminator(self, region: Region, name: str) -> None:
        """Give the region a block, and end that with an empty op `name` if nothing else does."""
        raise NotImplementedError
