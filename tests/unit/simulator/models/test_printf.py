"""`gpu.printf` formats as the C library of this machine does."""

import ctypes
import random
import struct
import sys

import pytest

import barrierc

INTEGERS = [0, 1, -1, 7, 255, -128, 123456789, -(2**31), 2**40 + 5]
FLOATS = [0.0, -0.0, 1.5, -2.25e-7, 1e21, 123456.789, float("inf"), float("nan")]


def conversions(seed):
    """Each with its argument, for C and for MLIR."""
    pick = random.Random(seed).choice
    for _ in range(300):
        flags = pick(["", "", "-", "+", "0", " ", "#", "-0", "+0", "#0"])
        field = f"%{flags}{pick(['', '', '3', '12'])}{pick(['', '', '.0', '.', '.2', '.9'])}"
        if pick([True, False]):
            length, number = pick(["", "hh", "h", "l", "ll", "z"]), pick(INTEGERS)
            yield f"{field}{length}{pick('diuoxX')}", ctypes.c_int64(number), f"{number}", "i64"
        else:
            number = pick(FLOATS)
            bits = f"0x{struct.pack('>d', number).hex()}"
            yield f"{field}{pick('eEfFgG')}", ctypes.c_double(number), bits, "f64"


@pytest.mark.skipif(sys.platform != "linux", reason="calls the C library's snprintf")
def test_random_conversions():
    lines, expected, text = [], [], ctypes.create_string_buffer(128)
    for at, (format, argument, literal, type) in enumerate(conversions(0)):
        ctypes.CDLL(None).snprintf(text, len(text), format.encode(), argument)
        expected.append(f"{format} [{text.value.decode()}]")
        lines.append(f"%v{at} = arith.constant {literal} : {type}")
        lines.append(f'gpu.printf "%{format} [{format}]\\n", %v{at} : {type}')
    module = barrierc.parse("\n".join(["func.func @main() {", *lines, "return }"]))
    assert barrierc.run(module).splitlines() == expected
