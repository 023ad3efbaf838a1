"""The names that annotations need, without importing `typing`, which is a tenth of a small run.

Type checkers and mypyc see the real ones. What `opt` and `translate` load takes them from here.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import (
        Any,
        BinaryIO,
        ClassVar,
        Final,
        Generic,
        Literal,
        NamedTuple,
        NoReturn,
        Protocol,
        Self,
        TypeVar,
        cast,
    )

    from mypy_extensions import i64, mypyc_attr
else:
    from collections import namedtuple

    class Generic:
        __slots__ = ()

        def __class_getitem__(cls, arguments):
            return cls

    class _NamedTupleType(type):
        def __new__(cls, name, bases, members):
            if not bases:
                return super().__new__(cls, name, bases, members)
            fields = type(name, (), members).__annotations__
            defaults = [members.pop(field) for field in fields if field in members]
            record = namedtuple(name, fields, defaults=defaults, module=members["__module__"])
            return type(name, (record,), {**members, "__slots__": ()})

    class NamedTuple(metaclass=_NamedTupleType):
        pass

    Any = BinaryIO = ClassVar = Final = Literal = NoReturn = Protocol = Self = Generic
    i64 = int

    def TypeVar(name, *constraints, **options):
        return Any

    def cast(type, value):
        return value

    def mypyc_attr(**options):
        return lambda cls: cls


__all__ = [
    "TYPE_CHECKING",
    "Any",
    "BinaryIO",
    "ClassVar",
    "Final",
    "Generic",
    "Literal",
    "NamedTuple",
    "NoReturn",
    "Protocol",
    "Self",
    "TypeVar",
    "cast",
    "i64",
    "mypyc_attr",
]
