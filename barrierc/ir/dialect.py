"""Dialects, and the lookup that loads one when its name first appears."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module

from barrierc.bundle import bundled
from barrierc.hints import Any, Final, TypeVar
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import (
    ANY_EFFECT,
    AttrConstraint,
    OpDef,
    RegionConstraint,
    Successor,
    Trait,
)
from barrierc.ir.diagnostics import suggestion
from barrierc.ir.terms import Type

PACKAGE: Final = "barrierc.dialects"
TOPICS_KEY: Final = "topics of "  # and a dialect's name, in the bundle

# Upstream's other dialects.
ABSENT_DIALECTS: Final = (
    "acc amx arm_neon arm_sme arm_sve async bufferization complex emitc irdl linalg ml_program mpi "
    "omp pdl pdl_interp ptr quant shape shard smt sparse_tensor tensor test tosa transform wasmssa "
    "x86 x86vector xegpu xevm"
).split()

V = TypeVar("V")
F = TypeVar("F", bound=Callable[..., Any])

_DIALECTS: Final[dict[str, Dialect]] = {}
_OPS: Final[dict[str, OpDef]] = {}
_INTERNAL_OPS: Final[dict[str, OpDef]] = {}
_UNREGISTERED: Final[dict[str, OpDef]] = {}
_NAMES: Final[list[str]] = []


class Dialect:
    """`topics` are the dialect's submodules that declare things, the most used first.

    A file pays only for those that it needs: the wheel's bundle knows where each name is declared,
    and without one they load in turn until the name is found.
    `argument_topic` holds the verifier of argument attributes, and loads when one is met.
    Only barrierc's own code can name the ops of an `internal` dialect.
    """

    def __init__(
        self,
        name: str,
        topics: Sequence[str] = (),
        argument_topic: str = "",
        internal: bool = False,
    ) -> None:
        self.name = name
        self.internal = internal
        self.unloaded_topics = list(topics)
        self.topic_of: dict[str, str] = bundled(TOPICS_KEY + name) or {}  # by op or mnemonic
        self.argument_topic = argument_topic
        self.ops: dict[str, OpDef] = {}
        self.types: dict[str, Any] = {}  # by mnemonic; `barrierc.syntax.parametric` fills these
        self.attributes: dict[str, Any] = {}
        self.absent_ops: dict[str, str] = {}  # full name or prefix -> help: renamed, out of scope
        self.materialize: Callable[..., Any] | None = None
        self.verify_attribute: Callable[..., None] | None = None
        self.verify_argument_attribute: Callable[..., None] | None = None
        if not internal:
            _DIALECTS[name] = self

    def op(
        self,
        name: str,
        summary: str,
        *,
        operands: Mapping[str, Type | Constraint] | None = None,
        attributes: Mapping[str, AttrConstraint[Any]] | None = None,
        results: Mapping[str, Type | Constraint] | None = None,
        regions: Mapping[str, RegionConstraint] | None = None,
        successors: Mapping[str, Successor] | None = None,
        traits: Sequence[Trait] = (),
        effects: int | None = None,
        format: str | None = None,
        rule: str = "",
        default_dialect: str = "",
    ) -> OpDef:
        """Declare an op.

        `format` is in upstream's `assemblyFormat` language. Where no format can state the
        syntax, `rule` names a rule of the dialect's grammar; with neither, the op has only the
        generic form. Ops directly inside this one may omit the prefix `default_dialect`.
        `effects` follow from the traits unless given.
        """
        definition = OpDef(
            f"{self.name}.{name}",
            summary,
            operands or {},
            attributes or {},
            results or {},
            regions or {},
            successors or {},
            traits,
            effects,
            format,
            rule,
            default_dialect,
        )
        registry = _INTERNAL_OPS if self.internal else _OPS
        self.ops[definition.name] = registry[definition.name] = definition
        return definition

    def lookup(self, table: Mapping[str, V], key: str) -> V | None:
        """Find `key` in a table that this dialect's topics fill."""
        if key not in table and key in self.topic_of:
            self.load_topic(self.topic_of[key])
        while key not in table and self.unloaded_topics:
            self._load_next_topic()
        return table.get(key)

    def load_all(self) -> Dialect:
        while self.unloaded_topics:
            self._load_next_topic()
        return self

    def load_topic(self, topic: str) -> None:
        """Load one topic out of turn, if the dialect has it."""
        if topic in self.unloaded_topics:
            self.unloaded_topics.remove(topic)
            import_module(f"{PACKAGE}.{self.name}.{topic}")

    def _load_next_topic(self) -> None:
        self.load_topic(self.unloaded_topics[0])

    def materializer(self, materialize: F) -> F:
        """`materialize(builder, attribute, type)` makes a constant for a fold, or gives None."""
        self.materialize = materialize
        return materialize

    def attribute_verifier(self, check: F) -> F:
        """`check(op, name, attribute)` sees each discardable attribute named `dialect.*`."""
        self.verify_attribute = check
        return check

    def argument_attribute_verifier(self, check: F) -> F:
        """`check(function, name, attribute, type, is_result)`, likewise."""
        self.verify_argument_attribute = check
        return check

    def argument_verifier(self) -> Callable[..., None] | None:
        if self.verify_argument_attribute is None and self.argument_topic:
            import_module(f"{PACKAGE}.{self.name}.{self.argument_topic}")
        return self.verify_argument_attribute


def dialect_names() -> list[str]:
    """Every module of the dialects package, except `common`, which holds what they share."""
    if not _NAMES:
        folder = import_module(PACKAGE).__path__[0]
        names = {entry.partition(".")[0] for entry in os.listdir(folder)}
        _NAMES.extend(sorted([name for name in names - {"common"} if name[:1].isalpha()]))
    return _NAMES


def find_dialect(name: str) -> Dialect | None:
    if name not in _DIALECTS and name in dialect_names():
        import_module(f"{PACKAGE}.{name}")
    return _DIALECTS.get(name)


def advice_on_dialect(name: str) -> str:
    """A help line for a name that is no dialect's; empty if nothing comes near."""
    if name in ABSENT_DIALECTS:
        return (
            f"barrierc leaves out upstream's {name} dialect; with --allow-unregistered-dialect "
            "it reads the generic form, as 'mlir-opt --mlir-print-op-generic' prints it"
        )
    return suggestion(name, dialect_names())


def all_dialects() -> list[Dialect]:
    found = [find_dialect(name) for name in dialect_names()]
    return [dialect.load_all() for dialect in found if dialect is not None]


def find_op(name: str) -> OpDef | None:
    definition = _OPS.get(name)
    if definition is None:
        dialect = find_dialect(name.partition(".")[0])
        if dialect is not None:
            return dialect.lookup(dialect.ops, name)
    return definition


def op_named(name: str) -> OpDef:
    """The declaration of an op that barrierc's own code names."""
    definition = find_op(name) or _INTERNAL_OPS.get(name)
    if definition is None:
        raise LookupError(f"no op is declared as {name}")
    return definition


def unregistered_op(name: str) -> OpDef:
    if name not in _UNREGISTERED:
        _UNREGISTERED[name] = OpDef(name, "", {}, {}, {}, {}, {}, (), ANY_EFFECT, registered=False)
    return _UNREGISTERED[name]
