"""The builtin types. Make them with the functions here, which intern and check them."""

from __future__ import annotations

from collections.abc import Sequence

from barrierc.hints import Final
from barrierc.ir.builtin.floats import FORMATS, FloatFormat
from barrierc.ir.builtin.spelling import TermPrinter, dialect_term_text
from barrierc.ir.diagnostics import Invalid
from barrierc.ir.terms import Type, intern

MAX_INTEGER_WIDTH: Final = (1 << 24) - 1
SIGNLESS: Final = "i"
SIGNED: Final = "si"
UNSIGNED: Final = "ui"


class IntegerType(Type):
    def __init__(self, width: int, signedness: str) -> None:
        if width > MAX_INTEGER_WIDTH:
            raise Invalid(f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits", bare=True)
        self.width = width
        self.signedness = signedness

    def spell(self, printer: TermPrinter) -> str:
        return f"{self.signedness}{self.width}"


class FloatType(Type):
    def __init__(self, name: str, format: FloatFormat) -> None:
        self.name = name
        self.format = format
        self.width = format.width

    def spell(self, printer: TermPrinter) -> str:
        return self.name


class KeywordType(Type):
    """A type that is nothing but its name."""

    def __init__(self, name: str) -> None:
        self.name = name

    def spell(self, printer: TermPrinter) -> str:
        return self.name


class ComplexType(Type):
    def __init__(self, element: Type) -> None:
        if not isinstance(element, (IntegerType, FloatType)):
            raise Invalid("invalid element type for complex", bare=True)
        self.element = element

    def spell(self, printer: TermPrinter) -> str:
        return f"complex<{printer.text(self.element)}>"


class TupleType(Type):
    def __init__(self, elements: tuple[Type, ...]) -> None:
        self.elements = elements

    def spell(self, printer: TermPrinter) -> str:
        return f"tuple<{printer.texts(self.elements)}>"

    def alias(self) -> str:
        return "tuple" if len(self.elements) > 16 else ""


class FunctionType(Type):
    def __init__(self, inputs: tuple[Type, ...], results: tuple[Type, ...]) -> None:
        self.inputs = inputs
        self.results = results

    def spell(self, printer: TermPrinter) -> str:
        return printer.function_type(self.inputs, self.results)


class OpaqueType(Type):
    """A type of a dialect that barrierc does not know."""

    def __init__(self, dialect: str, body: str) -> None:
        self.dialect = dialect
        self.body = body

    def spell(self, printer: TermPrinter) -> str:
        return dialect_term_text("!", self.dialect, self.body)


def integer(width: int, signedness: str = SIGNLESS) -> IntegerType:
    return intern(IntegerType, width, signedness)


def complex_of(element: Type) -> ComplexType:
    return intern(ComplexType, element)


def tuple_of(elements: Sequence[Type]) -> TupleType:
    return intern(TupleType, tuple(elements))


def function_type(inputs: Sequence[Type], results: Sequence[Type]) -> FunctionType:
    return intern(FunctionType, tuple(inputs), tuple(results))


FLOAT_TYPES: Final = {name: FloatType(name, format) for name, format in FORMATS.items()}
INDEX: Final = KeywordType("index")
NONE: Final = KeywordType("none")
TOKEN: Final = KeywordType("token")
I1: Final = integer(1)
I8: Final = integer(8)
I16: Final = integer(16)
I32: Final = integer(32)
I64: Final = integer(64)
I128: Final = integer(128)
BF16: Final = FLOAT_TYPES["bf16"]
F16: Final = FLOAT_TYPES["f16"]
F32: Final = FLOAT_TYPES["f32"]
F64: Final = FLOAT_TYPES["f64"]
INDEX_WIDTH: Final = 64  # of index constants, whatever the target

_SCALARS: Final[dict[str, Type]] = {"index": INDEX, "none": NONE, "token": TOKEN, **FLOAT_TYPES}


def scalar_named(word: str) -> Type | None:
    """The type that a single word such as `i32` or `f8E5M2` names."""
    found = _SCALARS.get(word)
    if found is None:
        signedness = word.rstrip("0123456789")
        digits = word[len(signedness) :]
        if digits and signedness in (SIGNLESS, SIGNED, UNSIGNED):
            if len(digits) > 10:
                raise Invalid("invalid integer width", bare=True)
            found = _SCALARS[word] = integer(int(digits), signedness)
    return found


def is_signless(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.signedness == SIGNLESS


def bit_width(type: Type) -> int:
    """The width of an integer, float or index; 0 for any other type."""
    if isinstance(type, (IntegerType, FloatType)):
        return type.width
    return INDEX_WIDTH if type is INDEX else 0


def quoted_types(types: Sequence[Type]) -> str:
    """Types as a diagnostic lists them."""
    return ", ".join([f"'{type}'" for type in types])
