"""`printf` in its spellings: the op, C's, CUDA's `vprintf`, and the messages of AMD's OCKL."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterable
from typing import Final

import numpy as np

from barrierc.ir.builtin.attributes import wrap_signed
from barrierc.ir.builtin.shaped import element_of
from barrierc.ir.builtin.types import FloatType
from barrierc.ir.tree import Operation, Value
from barrierc.simulator.faults import Unsupported
from barrierc.simulator.models import model
from barrierc.simulator.models.host.output import Thread, decoded, emit, float_text
from barrierc.simulator.runtime.compiler import Compiler, Register
from barrierc.simulator.values.numbers import Array, uniform
from barrierc.simulator.values.unknown import elementwise

_CONVERSION: Final = re.compile(
    r"%(?P<flags>[-+ #0]*)(?P<width>\*|\d*)(?:\.(?P<precision>\*|\d*))?"
    r"(?P<length>hh|h|ll|[ljztL]|)(?P<kind>[a-zA-Z%])"
)
_VECTOR: Final = re.compile(r"(%[-+ #.\d]*)v([234])(l?[a-zA-Z])")
_BITS: Final = {"hh": 8, "h": 16, "": 32}  # any other length has 64
_WIDEST_FIELD: Final = 1 << 16

# Gives the next argument, which has this many bytes: its bits, or a string that came in its place.
Take = Callable[[int], int | str]


def _integer_text(number: int, kind: str, flags: str, width: int, precision: int | None) -> str:
    """Python's `%` differs from C's in the prefixes, and where a precision is given."""
    digits = format(abs(number), kind if kind in "oxX" else "d") if number or precision != 0 else ""
    digits, prefix = digits.zfill(precision or 0), ""
    if kind in "di":
        prefix = "-" if number < 0 else "+" if "+" in flags else " " * (" " in flags)
    elif "#" in flags and kind == "o":
        digits = digits if digits.startswith("0") else f"0{digits}"
    elif "#" in flags and kind != "u" and number:
        prefix = f"0{kind}"
    is_filled = "0" in flags and "-" not in flags and precision is None
    return prefix + (digits.zfill(width - len(prefix)) if is_filled else digits)


def _float_text(number: float, kind: str, flags: str, width: int, precision: int | None) -> str:
    if kind in "aA":
        if precision is not None:
            raise Unsupported("a precision for '%a' is not modelled")
        text = re.sub(r"\.?0*p", "p", number.hex())
        return text.upper() if kind == "A" else text
    width *= bool(np.isfinite(number))  # which alone may be filled with zeros
    return float_text(
        number, f"%{flags}{width or ''}.{6 if precision is None else precision}{kind}"
    )


def formatted(thread: Thread, format: str, take: Take) -> str:
    def number(stated: str) -> int:
        value = wrap_signed(int(take(4)), 32) if stated == "*" else int(stated or 0)
        if abs(value) > _WIDEST_FIELD:
            raise Unsupported(f"a field of more than {_WIDEST_FIELD} characters is not modelled")
        return value

    def convert(match: re.Match[str]) -> str:
        kind, flags, width = match["kind"], match["flags"], number(match["width"])
        if width < 0:
            flags, width = flags + "-", -width
        precision = None if match["precision"] is None else number(match["precision"])
        precision = None if precision is None or precision < 0 else precision
        if kind in "diuoxX":
            bits = _BITS.get(match["length"], 64)
            value = int(take(max(bits // 8, 4))) % (1 << bits)
            value = wrap_signed(value, bits) if kind in "di" else value
            text = _integer_text(value, kind, flags, width, precision)
        elif kind in "aAeEfFgG":
            (real,) = struct.unpack("<d", struct.pack("<Q", take(8)))
            text = _float_text(real, kind, flags, width, precision)
        elif kind == "s":
            given = take(8)
            text = (given if isinstance(given, str) else thread.string(given))[:precision]
        elif kind == "c":
            text = decoded(bytes([int(take(4)) % 256]))
        elif kind == "p":
            text = hex(address) if (address := int(take(8))) else "(nil)"
        elif kind == "%":
            return kind
        else:
            raise Unsupported(f"'{match[0]}' in a format is not modelled")
        return text.ljust(width) if "-" in flags else text.rjust(width)

    return _CONVERSION.sub(convert, format)


def _from_list(arguments: Iterable[int | str]) -> Take:
    remaining = iter(arguments)

    def take(size: int) -> int | str:
        for argument in remaining:
            return argument
        raise Unsupported("this format wants more arguments than it is given")

    return take


def _words(c: Compiler, values: Iterable[Value]) -> list[Register]:
    """In 64 bits each, with floats promoted to doubles."""
    promote = elementwise(lambda array: array.astype(np.float64).view(np.uint64))
    return [
        c.pure(promote, each)
        if isinstance(element_of(each.type), FloatType)
        else c.index(each, False)
        for each in values
    ]


def _define_if_wanted(op: Operation, c: Compiler, length: Register) -> None:
    if op.results:
        c.define(length)


@model("gpu.printf")
def printf_op(op: Operation, c: Compiler) -> None:
    def text_of(thread: Thread, *words: Array) -> str:
        return formatted(thread, op.get("format"), _from_list([int(each[0]) for each in words]))

    emit(c, text_of, *_words(c, op.operands))


@model("spirv.NonSemantic.DebugPrintf")
def debug_printf(op: Operation, c: Compiler) -> None:
    """`%v2f` stands for the lanes of a vector."""
    format = _VECTOR.sub(
        lambda each: ", ".join([each[1] + each[3]] * int(each[2])), op.get("format")
    )

    def text_of(thread: Thread, *words: Array) -> str:
        numbers = [int(lane) for each in words for lane in each.flat]
        return formatted(thread, format, _from_list(numbers))

    emit(c, text_of, *_words(c, op.operands))


@model("@printf spirv.CL.printf")
def printf(op: Operation, c: Compiler) -> None:
    def text_of(thread: Thread, *words: Array) -> str:
        format, *arguments = [int(each[0]) for each in words]
        return formatted(thread, thread.string(format), _from_list(arguments))

    _define_if_wanted(op, c, emit(c, text_of, *_words(c, op.operands)))


@model("@puts")
def puts(op: Operation, c: Compiler) -> None:
    length = emit(c, lambda thread, text: f"{thread.string(int(text[0]))}\n", op.operands[0])
    _define_if_wanted(op, c, length)


@model("@putchar")
def putchar(op: Operation, c: Compiler) -> None:
    emit(c, lambda _, code: decoded(bytes([int(code[0]) % 256])), op.operands[0])
    _define_if_wanted(op, c, c.register(op.operands[0]))


@model("@vprintf")
def vprintf(op: Operation, c: Compiler) -> None:
    """The arguments lie in a buffer, each aligned to its size."""

    def text_of(thread: Thread, format: Array, arguments: Array) -> str:
        end = int(arguments[0])

        def take(size: int) -> int:
            nonlocal end
            end += -end % size + size
            return int.from_bytes(thread.read(end - size, size), "little")

        return formatted(thread, thread.string(int(format[0])), take)

    _define_if_wanted(op, c, emit(c, text_of, *op.operands))


def _append(thread: Thread, parts: Iterable[int | str], is_last: Array) -> str:
    """A message is a format and then its arguments. It is printed when its last part comes."""
    messages: dict[int, list[int | str]] = thread.lanes.workgroup.state(_append, dict)
    number = int(thread.threads[0])
    messages.setdefault(number, []).extend(parts)
    if not is_last[0]:
        return ""
    format, *arguments = messages.pop(number)
    return formatted(thread, str(format), _from_list(arguments))


@model("@__ockl_printf_begin")
def begin_message(op: Operation, c: Compiler) -> None:
    c.define(uniform(0))


@model("@__ockl_printf_append_string_n")
def append_string(op: Operation, c: Compiler) -> None:
    def text_of(thread: Thread, pointer: Array, length: Array, is_last: Array) -> str:
        return _append(thread, [thread.string(int(pointer[0]))[: int(length[0])]], is_last)

    emit(c, text_of, *op.operands[1:])
    c.define(op.operands[0])


@model("@__ockl_printf_append_args")
def append_arguments(op: Operation, c: Compiler) -> None:
    def text_of(thread: Thread, count: Array, *words: Array) -> str:
        return _append(thread, [int(each[0]) for each in words[: int(count[0])]], words[-1])

    emit(c, text_of, *op.operands[1:])
    c.define(op.operands[0])
