"""What a conversion aims at: the ops that may remain, and the types that replace others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from barrierc.hints import Final, mypyc_attr
from barrierc.ir.builder import Builder
from barrierc.ir.terms import Type
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.conversion.rewrite_cache import CachedRewrite, record_rewrite
from barrierc.rewrite.patterns import Decline

LEGAL: Final = 0
ILLEGAL: Final = 1
UNKNOWN: Final = 2  # converted where a rule applies; a partial conversion leaves the rest


class Target:
    """Each name is an op's or a dialect's, and an op's own entry wins.

    `legal_if` decides op by op between legal and illegal.
    """

    def __init__(
        self,
        legal: Iterable[str] = (),
        illegal: Iterable[str] = (),
        legal_if: Mapping[str, Callable[[Operation], bool]] | None = None,
    ) -> None:
        self.entries: dict[str, int | Callable[[Operation], bool]] = {}
        self.objections: dict[str, Callable[[Operation], str]] = {}
        self.allow(*legal)
        self.forbid(*illegal)
        self.entries.update(legal_if or {})

    def allow(self, *names: str) -> None:
        self.entries.update(dict.fromkeys(names, LEGAL))

    def forbid(self, *names: str) -> None:
        self.entries.update(dict.fromkeys(names, ILLEGAL))

    def allow_if(self, name: str, is_legal: Callable[[Operation], bool]) -> None:
        self.entries[name] = is_legal

    def allow_unless(self, dialect: str, objection: Callable[[Operation], str]) -> None:
        """`objection` says why an op is illegal, and is empty for a legal one."""
        self.objections[dialect] = objection
        self.allow_if(dialect, lambda op: not objection(op))

    def objection_to(self, op: Operation) -> str:
        objection = self.objections.get(op.signature.definition.dialect)
        return "" if objection is None else objection(op)

    def status(self, op: Operation) -> int:
        definition = op.signature.definition
        entry = self.entries.get(definition.name)
        if entry is None:
            entry = self.entries.get(definition.dialect, UNKNOWN)
        if isinstance(entry, int):
            return entry
        return LEGAL if entry(op) else ILLEGAL


def _last_inserted(b: Builder) -> Operation | None:
    assert b.block is not None
    return b.block.last if b.before is None else b.before.previous


@mypyc_attr(allow_interpreted_subclasses=True)
class TypeConverter:
    """Leaves every type as it is. A subclass overrides `lower`, and perhaps `materialize`."""

    def __init__(self) -> None:
        self.known: dict[Type, list[Type]] = {}
        self.rewrite_cache: dict[object, CachedRewrite | None] = {}  # of what goes by types alone

    def lower(self, type: Type) -> Type | Sequence[Type] | None:
        """The type or types that stand for this one. None or `Decline` says there are none."""
        return type

    def materialize(
        self, b: Builder, inputs: list[Value], types: list[Type], original: Type
    ) -> list[Value] | None:
        """Make values of `types` from `inputs`, which stand for a value of type `original`.

        This is asked of each bridging cast that outlives the conversion. None keeps the cast.
        Like a `uniform` rule, it may go by the types alone.
        """
        return None

    def emit_cached(
        self, key: object, b: Builder, inputs: list[Value], emit: Callable[[], list[Value] | None]
    ) -> list[Value] | None:
        """Have `emit` insert plain ops on `inputs`, or copy those that it did for the same key."""
        cached = self.rewrite_cache.get(key)
        if cached is not None:
            return cached.replay(b, inputs)
        ahead = _last_inserted(b)
        made = emit()
        if made is not None:
            ops: list[Operation] = []
            op = _last_inserted(b)
            while op is not None and op is not ahead:
                ops.append(op)
                op = op.previous
            self.rewrite_cache[key] = record_rewrite(inputs, ops[::-1], made)
        return made

    def expand(self, type: Type) -> list[Type]:
        """What `lower` gives, as a list that must not be changed. Raises `Decline`."""
        found = self.known.get(type)
        if found is None:
            lowered = self.lower(type)
            if lowered is None:
                raise Decline(f"this pass cannot convert the type '{type}'")
            found = self.known[type] = [lowered] if isinstance(lowered, Type) else list(lowered)
        return found

    def convert(self, type: Type) -> Type:
        """The one type that stands for this one. Raises `Decline`."""
        types = self.expand(type)
        if len(types) != 1:
            raise Decline(f"the type '{type}' becomes {len(types)} values where one is needed")
        return types[0]

    def convert_all(self, types: Iterable[Type]) -> list[Type]:
        return [each for type in types for each in self.expand(type)]

    def is_legal(self, type: Type) -> bool:
        try:
            return self.expand(type) == [type]
        except Decline:
            return False

    def has_legal_types(self, op: Operation) -> bool:
        types = op.signature.operand_types + op.signature.result_types
        return all(self.is_legal(type) for type in types)
