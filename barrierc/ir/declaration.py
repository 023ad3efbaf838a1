"""The declaration of an op, from which its syntax, checks and builder are derived."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from barrierc.hints import TYPE_CHECKING, Any, Final, Generic, TypeVar, mypyc_attr
from barrierc.ir.constraints import ONE, Constraint, constraint
from barrierc.ir.terms import Attribute, Type

if TYPE_CHECKING:
    from barrierc.ir.signature import Signature
    from barrierc.ir.symbols import SymbolTables
    from barrierc.ir.tree import Operation

# Effects are bits: what a pass must assume of an op. `interfaces` says what it really does.
PURE: Final = 0
UNSPECULATABLE: Final = 1  # touches no memory, but must not run where it was not written
READS: Final = 2
WRITES: Final = 4
ALLOCATES: Final = 8  # its results
FREES: Final = 16
RECURSIVE: Final = 32  # also does whatever the ops in its regions do
# Talks to other lanes: it is never merged or moved, but it may go if nothing uses it.
CONVERGENT: Final = UNSPECULATABLE | ALLOCATES
ANY_EFFECT: Final = UNSPECULATABLE | READS | WRITES | FREES

OPERAND_SEGMENTS: Final = "operandSegmentSizes"
RESULT_SEGMENTS: Final = "resultSegmentSizes"
OPAQUE_PROPERTIES: Final = ""  # names the whole `<...>` of an unregistered op

V_co = TypeVar("V_co", covariant=True)


def _unchanged(value: Any) -> Any:
    return value


class AttrConstraint(Generic[V_co]):
    """What an op's attribute must be, the Python value behind it, and how formats spell it.

    `barrierc.syntax.kinds` has the usual ones.
    """

    def __init__(
        self,
        summary: str,
        accepts: Callable[[Attribute], bool],
        encode: Callable[[Any], Attribute | None] = _unchanged,
        decode: Callable[[Any], V_co] = _unchanged,
        notation: object = None,
    ) -> None:
        self.summary = summary
        self.accepts = accepts
        self.encode = encode
        self.decode = decode
        self.notation = notation  # None is the attribute's full text
        self.help = ""  # for an attribute that it does not accept
        self.required = True
        self.populated = False
        self.absent: V_co | None = None  # what `get` gives for an attribute that is not there
        self.default_attribute: Attribute | None = None

    def attribute(self, value: Any) -> Attribute | None:
        """The attribute for a Python value. An attribute stands for itself."""
        return value if value is None or isinstance(value, Attribute) else self.encode(value)

    def fault(self, name: str, attribute: Attribute | None) -> str:
        """What is wrong with this attribute, or with its absence; empty if nothing is."""
        if attribute is None:
            return f"requires attribute '{name}'" if self.required else ""
        if self.accepts(attribute):
            return ""
        return f"attribute '{name}' failed to satisfy constraint: {self.summary}"

    def called(self, summary: str) -> AttrConstraint[V_co]:
        copy = AttrConstraint(summary, self.accepts, self.encode, self.decode, self.notation)
        copy.help = self.help
        copy.required = self.required
        copy.populated = self.populated
        copy.absent = self.absent
        copy.default_attribute = self.default_attribute
        return copy

    def spelled(self, notation: object) -> AttrConstraint[V_co]:
        copy = self.called(self.summary)
        copy.notation = notation
        return copy

    def where(self, holds: Callable[[V_co], bool], summary: str) -> AttrConstraint[V_co]:
        """Narrow by a test of the Python value; `summary` continues the present one."""
        copy = self.called(f"{self.summary} {summary}")
        copy.accepts = lambda attribute: self.accepts(attribute) and holds(self.decode(attribute))
        return copy

    def optional(self, default: Any = None) -> AttrConstraint[V_co]:
        """May be absent, and then reads as `default`."""
        copy = self.called(self.summary)
        copy.required = False
        copy.default_attribute = self.attribute(default)
        if copy.default_attribute is not None:
            copy.absent = self.decode(copy.default_attribute)
        return copy

    def default(self, default: Any) -> AttrConstraint[V_co]:
        """Is set to `default` where absent, so that the generic form always shows it."""
        copy = self.optional(default)
        copy.populated = True
        return copy


class RegionConstraint:
    def __init__(
        self, summary: str, fewest: int = 0, most: int | None = None, variadic: bool = False
    ) -> None:
        self.summary = summary
        self.fewest = fewest
        self.most = most
        self.variadic = variadic


ANY_REGION: Final = RegionConstraint("any region")
ONE_BLOCK: Final = RegionConstraint("region with 1 blocks", 1, 1)
AT_MOST_ONE_BLOCK: Final = RegionConstraint("region with at most 1 blocks", 0, 1)


class Successor:
    """`operands` names the group passed to the block.

    Variadic successors share one group, which the dense array `segments` divides among them.
    """

    def __init__(self, operands: str = "", segments: str = "") -> None:
        self.operands = operands
        self.segments = segments
        self.variadic = segments != ""


# When a trait is checked: before the declared constraints, right after them, or last.
STRUCTURE: Final = 0
PREDICATE: Final = 1
BEHAVIOUR: Final = 2


@mypyc_attr(allow_interpreted_subclasses=True)
class Trait:
    """A fact about an op. A subclass may check it, or just carry data for `OpDef.find`.

    The checks raise `Invalid`. A trait that overrides `verify_op` or `verify_regions` is a
    `TreeTrait`.
    """

    def stage(self) -> int:
        return BEHAVIOUR

    def implied_effects(self) -> int | None:
        """For an op that does not state its effects."""
        return None

    def verify(self, op: Signature) -> None:
        """Runs once for all ops of one signature."""

    def infer(
        self, op: OpDef, types: dict[str, list[Type]], properties: Mapping[str, Attribute]
    ) -> None:
        """Add to `types`, which is keyed by operand or result name, what follows from it."""


@mypyc_attr(allow_interpreted_subclasses=True)
class TreeTrait(Trait):
    """A trait that must see each op in its place."""

    def verify_op(self, op: Operation) -> None:
        """Runs before the op's regions are verified."""

    def verify_regions(self, op: Operation) -> None:
        """Runs after them."""


class Flag(Trait):
    """A trait that is only ever asked about."""

    def __init__(self, name: str) -> None:
        self.name = name


TERMINATOR: Final = Flag("terminator")
NO_TERMINATOR: Final = Flag("its single-block regions need no terminator")
ISOLATED: Final = Flag("its regions use no value from outside")
GRAPH_REGIONS: Final = Flag("its regions may use a value before its definition")
SYMBOL_TABLE: Final = Flag("symbol table")
COMMUTATIVE: Final = Flag("commutative")
EQUAL_OPERAND_GROUPS: Final = Flag("its variadic operand groups have one size")
EQUAL_RESULT_GROUPS: Final = Flag("its variadic result groups have one size")
SEGMENTED_OPERANDS: Final = Flag("records its operand group sizes though it need not")

T = TypeVar("T", bound=Trait)
F = TypeVar("F", bound=Callable[..., Any])


class OpDef:
    """Describes all ops of one name. `Dialect.op` makes it, and explains the arguments."""

    def __init__(
        self,
        name: str,
        summary: str,
        operands: Mapping[str, Type | Constraint],
        attributes: Mapping[str, AttrConstraint[Any]],
        results: Mapping[str, Type | Constraint],
        regions: Mapping[str, RegionConstraint],
        successors: Mapping[str, Successor],
        traits: Sequence[Trait],
        effects: int | None,
        format: str | None = None,
        rule: str = "",
        default_dialect: str = "",
        registered: bool = True,
    ) -> None:
        self.name = name
        self.dialect = name.partition(".")[0]
        self.summary = summary
        self.syntax_error_prefix = f"custom op '{name}' "
        self.operands = {field: constraint(given) for field, given in operands.items()}
        self.attributes = dict(attributes)
        self.results = {field: constraint(given) for field, given in results.items()}
        self.regions = dict(regions)
        self.successors = dict(successors)
        self.traits = list(traits)
        known = _implied_effects(traits) if effects is None else effects
        self.is_classified = known is not None
        self.effects: int = ANY_EFFECT if known is None else known
        self.format = format
        self.rule = rule
        self.default_dialect = default_dialect
        self.registered = registered

        self.operand_names = list(self.operands)
        self.value_groups = [*self.operands, *self.results]
        self.constraints = [*self.operands.values(), *self.results.values()]
        self.fixed_types = _fixed_types(self.operands) + _fixed_types(self.results)
        self.variable_operands = _variable_groups(self.operands)
        self.variable_results = _variable_groups(self.results)
        self.required = [name for name, kind in self.attributes.items() if kind.required]
        self.populated = [name for name, kind in self.attributes.items() if kind.populated]
        # Where the groups lie, by the segment sizes, or where there are none by the value count.
        self.operand_layouts: dict[object, dict[str, tuple[int, int]]] = {}
        self.result_layouts: dict[object, dict[str, tuple[int, int]]] = {}
        self.is_terminator = TERMINATOR in self.traits
        self.is_isolated = ISOLATED in self.traits
        self.segmented_operands = SEGMENTED_OPERANDS in self.traits or (
            self.variable_operands > 1 and EQUAL_OPERAND_GROUPS not in self.traits
        )
        self.segmented_results = (
            self.variable_results > 1 and EQUAL_RESULT_GROUPS not in self.traits
        )

        self.signature_checks: list[Callable[[Signature], None]] = []
        self.op_checks: list[Callable[[Operation], None]] = []
        self.region_checks: list[Callable[[Operation], None]] = []
        self.symbol_checks: list[Callable[[Operation, SymbolTables], None]] = []
        self.infer_results: Callable[[Signature], Sequence[Type]] | None = None
        self.name_results: Callable[[Signature], Sequence[str]] | None = None
        self.name_in_place: Callable[[Operation], str] | None = None
        self.effects_of: Callable[[Operation], int] | None = None
        self.fold: Callable[[Operation, list[Attribute | None]], Any] | None = None

    def has(self, trait: Trait) -> bool:
        return trait in self.traits

    def find(self, cls: type[T]) -> T | None:
        for trait in self.traits:
            if isinstance(trait, cls):
                return trait
        return None

    def owns(self, attribute: str) -> bool:
        """Whether an attribute of this name is a property of the op, not a discardable one."""
        return (
            attribute in self.attributes
            or (self.segmented_operands and attribute == OPERAND_SEGMENTS)
            or (self.segmented_results and attribute == RESULT_SEGMENTS)
            or attribute == OPAQUE_PROPERTIES
        )

    # Decorators that attach behaviour. Each returns its function, so that they stack.

    def verifier(self, check: F) -> F:
        """`check(signature)` raises `Invalid`. It runs once per signature: prefer it."""
        self.signature_checks.append(check)
        return check

    def op_verifier(self, check: F) -> F:
        """`check(op)` may look at the op's parent, operands' definitions and block arguments."""
        self.op_checks.append(check)
        return check

    def region_verifier(self, check: F) -> F:
        """`check(op)` runs once the ops inside have been verified."""
        self.region_checks.append(check)
        return check

    def symbol_verifier(self, check: F) -> F:
        """`check(op, symbol_tables)` runs once the enclosing symbol table has been verified."""
        self.symbol_checks.append(check)
        return check

    def result_inferrer(self, infer: F) -> F:
        """`infer(signature without results)` gives the result types where none are spelled."""
        self.infer_results = infer
        return infer

    def result_namer(self, name: F) -> F:
        """`name(signature)` gives a name for each result, or "" to continue the group before."""
        self.name_results = name
        return name

    def op_namer(self, name: F) -> F:
        """`name(op)` names a single result by more than the signature; "" leaves it a number."""
        self.name_in_place = name
        return name

    def effects_finder(self, find: F) -> F:
        """`find(op)` gives the effects of one op, where they depend on it."""
        self.effects_of = find
        return find

    def folder(self, fold: F) -> F:
        """`fold(op, constant or None per operand)` gives what replaces the op, or None.

        That is a value or an attribute, or a list of them with one per result. A folder that
        changed the op in place returns the op.
        """
        self.fold = fold
        return fold


def _implied_effects(traits: Sequence[Trait]) -> int | None:
    total: int | None = None
    for trait in traits:
        if (effects := trait.implied_effects()) is not None:
            total = effects | (total or 0)
    return total


def _fixed_types(groups: dict[str, Constraint]) -> list[tuple[str, Type]]:
    """The single values that can have only one type, with that type."""
    return [
        (name, group.only)
        for name, group in groups.items()
        if group.only is not None and group.arity == ONE
    ]


def _variable_groups(groups: dict[str, Constraint]) -> int:
    return sum([group.arity != ONE for group in groups.values()])
