"""A dialect's own types and attributes, declared as parameters and a format.

    @declare(llvm, "ptr", format="(`<` $address_space^ `>`)?")
    class PointerType(DialectType):
        address_space: int = parameter(UINT32, default=0)

`PointerType.of(3)` is the interned term. A format may hold literals, `$parameter`, `params`,
`struct(...)`, `qualified(...)`, optional groups and `custom<rule>(...)`.
"""

from __future__ import annotations

from collections.abc import Callable

from barrierc.hints import Any, ClassVar, Self, TypeVar
from barrierc.ir.builtin.shaped import ElementType
from barrierc.ir.builtin.spelling import TermPrinter
from barrierc.ir.constraints import Constraint
from barrierc.ir.declaration import AttrConstraint
from barrierc.ir.dialect import Dialect
from barrierc.ir.terms import Attribute
from barrierc.syntax.core import ATTRIBUTE
from barrierc.syntax.formats.terms import REQUIRED, Parameter, Schema, Stripped
from barrierc.syntax.lalr.driver import Notation


def parameter(
    notation: Notation | AttrConstraint[Any], default: Any = REQUIRED, key: str = ""
) -> Any:
    """A parameter whose values, which must be hashable, are those that `notation` reads.

    For a kind they are attributes. `key` is its name in a `struct(...)`, if not the field's.
    """
    if isinstance(notation, AttrConstraint):
        notation = notation.notation if isinstance(notation.notation, Notation) else ATTRIBUTE
    return Parameter(notation, default, key)


class Parametric:
    """What the types and attributes of dialects have in common."""

    schema: ClassVar[Schema]

    def __init__(self, *values: Any) -> None:
        vars(self).update(zip(self.schema.parameters, values, strict=True))
        self.verify()

    @classmethod
    def of(cls, *values: Any, **named: Any) -> Self:
        term: Self = cls.schema.term(values, named)
        return term

    def replace(self, **changes: Any) -> Self:
        """The term with these parameters changed."""
        return self.of(*[changes.get(name, vars(self)[name]) for name in self.schema.parameters])

    def verify(self) -> None:
        """Raise `Invalid` to refuse the parameters."""

    def spell(self, printer: TermPrinter) -> str:
        return self.schema.full_text(printer, self)

    def spell_stripped(self, printer: TermPrinter) -> str:
        return self.schema.spell(printer, self).lstrip(" ") or self.spell(printer)


class DialectType(Parametric, ElementType):
    @classmethod
    def constraint(cls, summary: str) -> Constraint:
        """Any type of this class. `type($x)` prints it stripped, unless `qualified`."""
        return Constraint(summary, lambda type: isinstance(type, cls), notation=Stripped(cls))


class DialectAttribute(Parametric, Attribute):
    @classmethod
    def kind(cls, summary: str) -> AttrConstraint[Self]:
        """Any attribute of this class. A format prints it stripped, unless `qualified`."""
        return AttrConstraint(
            summary, lambda attribute: isinstance(attribute, cls), notation=Stripped(cls)
        )

    def nested_attributes(self) -> list[Attribute]:
        values = [getattr(self, name) for name in self.schema.parameters]
        groups = [value if isinstance(value, tuple) else (value,) for value in values]
        return [each for group in groups for each in group if isinstance(each, Attribute)]


C = TypeVar("C", bound=type[Parametric])


def declare(
    dialect: Dialect, mnemonic: str, format: str = "", rule: str = "", camel_keys: bool = False
) -> Callable[[C], C]:
    """Register a class of terms. `camel_keys` spells the field `is_local` as `isLocal`.

    Where no format will do, `rule` names a grammar rule whose value is the whole term, and whose
    printer gets `(printer, term)`.
    """

    def register(cls: C) -> C:
        schema = cls.schema = Schema(cls, dialect, mnemonic, format, rule)
        for base in reversed(cls.__mro__[: cls.__mro__.index(Parametric)]):
            schema.add_parameters(vars(base), camel_keys)
        (dialect.types if schema.sigil == "!" else dialect.attributes)[mnemonic] = cls
        return cls

    return register
