"""The float formats round and print correctly."""

import math
import random
import struct

import pytest

from barrierc.ir.builtin.floats import FORMATS

NARROW = [name for name, format in FORMATS.items() if format.width <= 8]


def reads_back(format, bits):
    text = format.spell(bits)
    return int(text, 16) if text.startswith("0x") else format.encode(float(text))


@pytest.mark.parametrize("name", NARROW)
def test_every_narrow_value_survives_decoding_and_printing(name):
    format = FORMATS[name]
    for bits in range(1 << format.width):
        assert reads_back(format, bits) == bits
        assert format.is_nan(bits) or format.encode(format.decode(bits)) == bits


@pytest.mark.parametrize("name", ["bf16", "f16", "tf32", "f32", "f64"])
def test_wide_values_survive_printing(name):
    format, chance = FORMATS[name], random.Random(1)
    for _ in range(500):
        bits = chance.getrandbits(format.width)
        assert reads_back(format, bits) == bits


def test_half_precision_rounds_as_python_does():
    chance = random.Random(2)
    for _ in range(2000):
        value = math.ldexp(chance.randint(-4096, 4096), chance.randint(-30, 3))
        assert FORMATS["f16"].encode(value).to_bytes(2, "little") == struct.pack("<e", value)


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("f32", 0.1, "1.000000e-01"),
        ("f32", math.pi, "3.14159274"),
        ("f32", 123456789.0, "0x4CEB79A3"),
        ("f32", 1e39, "0x7F800000"),
        ("f64", 1e-5 / 3, "3.3333333333333337E-6"),
        ("f80", 0.1, "0.100000000000000005551"),
        ("f4E2M1FN", 1e9, "6.000000e+00"),
        ("f8E4M3FN", 1e9, "0x7F"),
        ("f8E5M2FNUZ", -0.0, "0.000000e+00"),
        ("f8E8M0FNU", 0.0, "5.877470e-39"),
        ("f8E8M0FNU", -1.0, "0xFF"),
    ],
)
def test_spelling(name, value, text):
    assert FORMATS[name].spell(FORMATS[name].encode(value)) == text
