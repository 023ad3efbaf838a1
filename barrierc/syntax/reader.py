"""The state that grammar actions see while a text is parsed."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from barrierc.hints import Any, Final, TypeVar
from barrierc.ir.builtin.locations import Location, Source, SourceOffset, WrittenLocation
from barrierc.ir.builtin.spelling import Term
from barrierc.ir.declaration import OpDef
from barrierc.ir.diagnostics import DiagnosticError, Invalid
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.tree import Block, Region
from barrierc.syntax.lexer import MAX_NESTING, TOO_DEEP, Lexer
from barrierc.syntax.memo.late_locations import LocationAliases

# The characters that aliases may add to the definition of one more, and to a whole file.
MAX_ALIAS_EXPANSION: Final = 1 << 24
MAX_FILE_EXPANSION: Final = 1 << 28

# Keys of `Draft.operands` and `Draft.types` that stand for all groups at once.
ALL_OPERANDS: Final = "*operands"
ALL_RESULTS: Final = "*results"

T = TypeVar("T")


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
        self.is_ambiguous = False  # whether reading it took more than its text and the next token

    def bind(self, name: str, uses: Sequence[Use], types: Sequence[Type] | None = None) -> None:
        self.operands[name] = list(uses)
        if types is not None:
            self.types[name] = list(types)

    def set(self, name: str, value: Any) -> None:
        """Set a declared attribute from an attribute or a Python value. None leaves it unset."""
        attribute = self.definition.attributes[name].attribute(value)
        if attribute is not None:
            self.attributes[name] = attribute

    def update(self, entries: dict[str, Attribute] | None) -> None:
        """Add an attribute dictionary."""
        if entries:
            for name, attribute in entries.items():
                if self.attributes.setdefault(name, attribute) is not attribute:
                    raise Invalid(f"attribute '{name}' occurs more than once in the attribute list")


class Alias:
    """A term whose text is read only once. A use adds `size` characters and `depth` levels.

    `owner` is the reader in whose text alone it has this meaning, if there is one.
    """

    def __init__(self, term: Term, size: int, depth: int, owner: Reader | None) -> None:
        self.owner = owner
        self.term = term
        self.size = size
        self.depth = depth


class Reader(Lexer):
    def __init__(
        self, source: Source, allow_unregistered: bool = False, codes: bytes = b""
    ) -> None:
        super().__init__(source, codes)
        self.allow_unregistered = allow_unregistered
        self.drafts: list[Draft] = []
        self.parameters: dict[str, Any] = {}  # of the dialect type or attribute being parsed
        self.aliases: dict[str, Alias] = {}  # by name, with its sigil
        self.location_aliases = LocationAliases(self)
        self.keeps_names = False
        self.keeps_positions = False
        self.terms: dict[str, Alias] = {}  # by their text
        self.last_bodies: dict[str, str] = {}  # by name, the text of the last such term
        self.state: dict[str, Any] = {}  # whatever a notation must remember while it reads
        self.references = 0  # how often what was read has depended on the rest of this text
        self.op_prefix = ""  # of errors in an op's own syntax
        self.rule_start = 0  # the offset of what the running action was reduced from
        self.spare_stack: Any = None  # the driver's; each one lies on the next
        self.depth = 0
        self.deepest = 0
        self.expansion = 0  # the size of the aliases used so far

    @property
    def draft(self) -> Draft:
        return self.drafts[-1]

    def definitions(self, kind: str, empty: T) -> T:
        """The things of some kind, such as named structs, that this text has defined."""
        self.references += 1
        known: T = self.state.setdefault(kind, empty)
        return known

    def location(self, offset: int) -> Location:
        return SourceOffset(self.source, offset)

    def stated_at(self, offset: int, stated: Location) -> Location:
        """That of an op whose name is at `offset`, and that has a `loc(...)`."""
        return WrittenLocation(self.source, offset, stated) if self.keeps_positions else stated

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
            raise self.error(TOO_DEEP)

    def ascend(self) -> None:
        self.depth -= 1

    def fork(self) -> Reader:
        """Another reader of this text, which knows the same aliases."""
        other = Reader(self.source, self.allow_unregistered, self.codes)
        other.aliases, other.location_aliases = self.aliases, self.location_aliases
        return other

    # Aliases

    def measure(self, read: Callable[[Reader], Term]) -> Alias:
        """Read a term, and find how deep it nests and what aliases add to it."""
        outer, expansion, references = self.deepest, self.expansion, self.references
        self.deepest = self.depth
        term = read(self)
        owner = self if self.references > references else None
        alias = Alias(term, self.expansion - expansion, self.deepest - self.depth, owner)
        self.deepest = max(self.deepest, outer)
        return alias

    def define_alias(self, name: str, read: Callable[[Reader], Term]) -> None:
        """Read a definition, and refuse one that a few more lines could blow up."""
        start = self.start
        alias = self.aliases[name] = self.measure(read)
        if alias.size > MAX_ALIAS_EXPANSION:
            raise self.error_at(
                start, f"alias expands to more than {MAX_ALIAS_EXPANSION} characters"
            )
        self.expansion -= alias.size
        alias.owner = self
        # A term that prints as an alias is never written out where it is used.
        alias.size = 0 if alias.term.alias() else alias.size + self.previous_end - start
        # A use has already gone down to the attribute, and to the location in it.
        alias.depth -= isinstance(alias.term, Attribute) + isinstance(alias.term, Location)

    def find_alias(self, name: str) -> Alias | None:
        late = self.location_aliases.passed_over(name)
        if late is not None:
            return Alias(late.resolved(), 0, late.depth, self)
        return self.aliases.get(name)

    def known_term(self, text: str) -> Alias | None:
        known = self.terms.get(text)
        return known if known is not None and (known.owner is None or known.owner is self) else None

    def alias_names(self) -> list[str]:
        late = [name for name, _ in self.location_aliases.listed(passed_over=True)]
        return sorted([*self.aliases, *late])

    def location_alias_depth(self, name: str) -> int:
        """-1 unless a location of this name is defined."""
        late = self.location_aliases.passed_over(name)
        if late is not None:
            return late.depth
        alias = self.aliases.get(name)
        return alias.depth if alias is not None and isinstance(alias.term, Location) else -1

    def expand(self, alias: Alias) -> Term:
        self._reach(self.depth + alias.depth)
        if alias.owner is not None:
            self.references += 1
        if not self.afford(alias.size):
            raise self.error(f"aliases expand to more than {MAX_FILE_EXPANSION} characters in all")
        return alias.term

    def afford(self, expansion: int) -> bool:
        """Count what aliases add to the file, unless that would be too much."""
        if self.expansion + expansion > MAX_FILE_EXPANSION:
            return False
        self.expansion += expansion
        return True

    # What only the parser of a whole file can do

    def location_at(self, start: int) -> Location:
        """Read the text of a `LateLocation`."""
        raise NotImplementedError

    def read_location(self) -> Location:
        """Parse the `loc(...)` of an op or argument."""
        raise NotImplementedError

    def read_region(self) -> Region:
        """Parse `{ ... }` as the draft's next region."""
        raise NotImplementedError

    def read_statement(self, block: Block) -> None:
        """Parse one op onto the end of the block."""
        raise NotImplementedError

    def ensure_terminator(self, region: Region, name: str) -> None:
        """Give the region a block, and end that with an empty op `name` if nothing else does."""
        raise NotImplementedError
