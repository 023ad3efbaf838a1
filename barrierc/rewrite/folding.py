"""Runs an op's folder, and turns the attributes that it gives into constant ops."""

from __future__ import annotations

from collections.abc import Callable

from barrierc.hints import Final, TypeVar
from barrierc.ir.builder import Builder
from barrierc.ir.declaration import COMMUTATIVE, OpDef
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.dialect import find_dialect
from barrierc.ir.terms import Attribute, Type
from barrierc.ir.traits import Constant
from barrierc.ir.tree import Operation, Value
from barrierc.rewrite.canonical import load_dialect

Folded = list[Value | Attribute]

F = TypeVar("F", bound=Callable[..., object])

FEW: Final = 8
_MAKERS: Final[dict[object, set[str]]] = {None: set()}  # by folder or rule


def shallow(*makers: str) -> Callable[[F], F]:
    """Promise that a folder or rule goes by the op's signature and operands, not its place or uses.

    Of the ops that define those, it may look at constants and those named in `makers`. Where it
    once finds nothing to do, it is not asked about the next op that it would see alike.
    """

    def register(function: F) -> F:
        _MAKERS[function] = set(makers)
        return function

    return register


class FruitlessCases:
    """Where a `shallow` function has found nothing to do. For any other, there are none."""

    def __init__(self, function: object) -> None:
        self.makers = _MAKERS.get(function)
        self.cases: set[object] = set()

    def include(self, op: Operation) -> bool:
        return self.makers is not None and _case_of(op, self.makers) in self.cases

    def add(self, op: Operation) -> None:
        case = None if self.makers is None else _case_of(op, self.makers)
        if case is not None:
            self.cases.add(case)


class Folding:
    """How ops of one kind fold."""

    def __init__(self, definition: OpDef) -> None:
        load_dialect(definition.dialect)
        self.constant = definition.find(Constant)
        self.commutative = definition.has(COMMUTATIVE)
        self.fruitless = FruitlessCases(definition.fold)
        self.possible = self.constant is None and (self.commutative or definition.fold is not None)


_FOLDINGS: Final[dict[OpDef, Folding]] = {}
_CONSTANT_TRAITS: Final[dict[OpDef, Constant | None]] = {}


def folding_of(definition: OpDef) -> Folding:
    found = _FOLDINGS.get(definition)
    if found is None:
        found = _FOLDINGS[definition] = Folding(definition)
    return found


def _constant_of(value: Value) -> Attribute | None:
    op = value.op
    if op is None or op.signature.operand_types:
        return None
    definition = op.signature.definition
    if definition not in _CONSTANT_TRAITS:
        _CONSTANT_TRAITS[definition] = definition.find(Constant)
    trait = _CONSTANT_TRAITS[definition]
    return None if trait is None else trait.value_of(op.signature)


def _case_of(op: Operation, makers: set[str]) -> object:
    """All that a shallow function can tell of the op; None if it may tell more, or too much."""
    count = op.operand_count()
    if count > FEW:
        return None
    case: object = op.signature
    for at in range(count):
        operand = op.operand_at(at)
        for earlier in range(at):
            if op.operand_at(earlier) is operand:
                return None
        maker = operand.op
        if maker is not None:
            signature = maker.signature
            if len(makers) and signature.name in makers:
                return None
            if not signature.operand_types:  # as any constant
                case = (case, at, signature)
    return case


def may_fold(op: Operation, folding: Folding) -> bool:
    """False only where `fold` is known to find nothing."""
    return folding.possible and not folding.fruitless.include(op)


def fold(op: Operation, folding: Folding) -> Folded | None:
    """What replaces each result; an empty list if the op changed in place; else None."""
    if not may_fold(op, folding):
        return None
    constants = [_constant_of(op.operand_at(at)) for at in range(op.operand_count())]
    folder = op.signature.definition.fold
    try:
        folded: object = None if folder is None else folder(op, constants)
    except Invalid as fault:
        raise op.locate(fault) from None
    if folded is None:
        if folding.commutative and _move_constants_last(op, constants):
            return []
        folding.fruitless.add(op)
        return None
    if folded is op:
        return []
    replacements: Folded = []
    for each in folded if isinstance(folded, (list, tuple)) else [folded]:
        assert isinstance(each, (Value, Attribute))
        if isinstance(each, Value) and each.op is op:
            return None  # in a graph region or dead code, an op may use its own result
        replacements.append(each)
    return replacements


def _move_constants_last(op: Operation, constants: list[Attribute | None]) -> bool:
    for at in range(1, len(constants)):
        if constants[at] is None and constants[at - 1] is not None:
            pairs = list(zip(op.operands, constants, strict=True))
            op.set_operands(
                [value for value, constant in pairs if constant is None]
                + [value for value, constant in pairs if constant is not None]
            )
            return True
    return False


def materialize(
    builder: Builder, dialect_name: str, attribute: Attribute, type: Type
) -> Operation | None:
    """The constant op that this dialect uses for an attribute, if it has one."""
    dialect = find_dialect(dialect_name)
    if dialect is None or dialect.materialize is None:
        return None
    made: object = dialect.materialize(builder, attribute, type)
    if isinstance(made, Value):
        return made.op
    return made if isinstance(made, Operation) else None


def folded_values(builder: Builder, op: Operation, folded: Folded) -> list[Value] | None:
    """Values for what `fold` gave, inserted by `builder`; None if some constant has no op."""
    detached = Builder(op.location)
    constants: list[Operation] = []
    values: list[Value] = []
    for result, each in zip(op.results, folded, strict=True):
        if isinstance(each, Value):
            values.append(each)
            continue
        constant = materialize(detached, op.signature.definition.dialect, each, result.type)
        if constant is None:
            return None
        constants.append(constant)
        values.append(constant.results[0])
    for constant in constants:
        builder.insert(constant)
    return values


def fold_fully(builder: Builder, op: Operation) -> list[Value] | None:
    """Fold until nothing changes in place. Gives what `fold` does, but as values."""
    folding = folding_of(op.signature.definition)
    folded = fold(op, folding)
    if folded is None:
        return None
    while not folded:
        folded = fold(op, folding)
        if folded is None:
            return []
    return folded_values(builder, op, folded)
