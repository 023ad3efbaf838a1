"""The two kinds of term, and the table that keeps one object per distinct term."""

from __future__ import annotations

from collections.abc import MutableMapping
from functools import cache

from barrierc.hints import Any, Final, TypeVar, mypyc_attr
from barrierc.ir.builtin.spelling import Term


@mypyc_attr(allow_interpreted_subclasses=True)
class Type(Term):
    pass


@mypyc_attr(allow_interpreted_subclasses=True)
class Attribute(Term):
    def value_type(self) -> Type | None:
        """The type of the value that this attribute denotes, if it denotes one."""
        return None

    def nested_attributes(self) -> list[Attribute]:
        """The attributes that this one holds directly."""
        return []


T = TypeVar("T", bound=Term)

LARGE: Final = 1024  # elements, characters or bytes

_INTERNED: Final[dict[tuple[Any, ...], Any]] = {}


@cache
def weakly_interned() -> MutableMapping[object, Any]:
    """The large terms, and the signatures that hold them. They go when their last op does."""
    from weakref import WeakValueDictionary  # few runs need it

    return WeakValueDictionary()


def intern(cls: type[T], *arguments: Any) -> T:
    """The one `cls(*arguments)`. A constructor that raises `Invalid` refuses the term."""
    key = (cls, arguments)
    term: T | None = _INTERNED.get(key)
    if term is None:
        term = cls(*arguments)
        if _is_large(arguments):
            term.is_large = True
            shared: T = weakly_interned().setdefault(key, term)
            return shared
        _INTERNED[key] = term
    return term


def _is_large(part: object) -> bool:
    if isinstance(part, tuple):
        return len(part) > LARGE or any(_is_large(each) for each in part)
    if isinstance(part, (str, bytes)):
        return len(part) > LARGE
    return isinstance(part, Term) and part.is_large
