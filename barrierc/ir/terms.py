"""The two kinds of term, and the table that keeps one object per distinct term."""

from __future__ import annotations

from typing import Any, Final, TypeVar

from mypy_extensions import mypyc_attr

from barrierc.ir.builtin.spelling import Term


@mypyc_attr(allow_interpreted_subclasses=True)
class Type(Term):
    __slots__ = ()


@mypyc_attr(allow_interpreted_subclasses=True)
class Attribute(Term):
    __slots__ = ()

    def value_type(self) -> Type | None:
        """The type of the value that this attribute denotes, if it denotes one."""
        return None

    def nested_attributes(self) -> list[Attribute]:
        """The attributes that this one holds directly."""
        return []


T = TypeVar("T", bound=Term)

_INTERNED: Final[dict[tuple[Any, ...], Any]] = {}


def intern(cls: type[T], *arguments: Any) -> T:
    """The one `cls(*arguments)`. A constructor that raises `Invalid` refuses the term."""
    key = (cls, arguments)
    term: T | None = _INTERNED.get(key)
    if term is None:
        term = _INTERNED[key] = cls(*arguments)
    return term
