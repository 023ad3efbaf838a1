"""The simulator's array arithmetic agrees with the exact scalar arithmetic of the folders."""

import random
from fractions import Fraction

import numpy as np
import pytest

from barrierc.ir.builtin.types import FLOAT_TYPES, integer
from barrierc.semantics import integers, softfloat
from barrierc.semantics.operations import VOCABULARY
from barrierc.simulator.values.arithmetic import arithmetic, comparison
from barrierc.simulator.values.constants import array_of
from barrierc.simulator.values.floats import float_function
from barrierc.simulator.values.integers import integer_function, second_part
from barrierc.simulator.values.numbers import FLOATS, bits_of, float_dtype, signed
from barrierc.simulator.values.rounding import from_integers, rounded
from barrierc.simulator.values.unknown import Unknown, bounds_of, sample_of

WIDTHS = (1, 4, 8, 13, 32, 64, 100)
MODES = ("to_nearest_even", "downward", "upward", "toward_zero")


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def numbers(width, seed, count=150):
    rng, top = random.Random(seed), 1 << width
    edges = [0, 1, 2, 3, width - 1, top - 1, top >> 1, (top >> 1) - 1]
    return [rng.choice([rng.randrange(top), rng.choice(edges)]) % top for _ in range(count)]


def agree(got, expected):
    pairs = zip(got.tolist(), expected, strict=True)
    return [(a, b) for a, b in pairs if b is not None and a != b] == []


@pytest.mark.parametrize("width", WIDTHS)
def test_integer_operations(width):
    a, b, type = numbers(width, 1), numbers(width, 2), integer(width)
    x, y = array_of(a, type), array_of(b, type)
    for name, scalar in integers.BINARY.items():
        assert agree(arithmetic(name, type)(x, y), [scalar(*p, width) for p in zip(a, b)]), name
    for name, scalar in integers.UNARY.items():
        assert agree(arithmetic(name, type)(x), [scalar(p, width) % 2**width for p in a]), name
    for name, scalar in integers.COMPARISONS.items():
        assert agree(comparison(name, type)(x, y), [scalar(*p, width) for p in zip(a, b)]), name
    for name, (_, scalar) in integers.EXTENDED.items():
        assert agree(second_part(name, width)(x, y), [scalar(*p, width) for p in zip(a, b)]), name


@pytest.mark.parametrize(
    "name, operands, expected",
    [
        ("fshl", (0x12345678, 0x9ABCDEF0, 40), 0x3456789A),
        ("fshr", (0x12345678, 0x9ABCDEF0, 0), 0x9ABCDEF0),
        ("bswap", (0x12345678,), 0x78563412),
        ("bitreverse", (6,), 0x60000000),
        ("sbitfield", (0xF0, 4, 4), -1),
        ("ubitfield", (-1, 0, 32), -1),
        ("insertfield", (-1, 0, 8, 8), 0xFFFF00FF),
        ("findsmsb", (-2,), 0),
        ("findlsb", (0,), -1),
        ("sadd.sat", (0x7FFFFFFF, 5), 0x7FFFFFFF),
        ("uadd.sat", (-2, 5), -1),
        ("sshl.sat", (-3, 31), 0x80000000),
        ("udec_wrap", (0, 7), 7),
    ],
)
def test_operations_that_no_folder_has(name, operands, expected):
    got = integer_function(name, 32)(*[array_of([each], integer(32)) for each in operands])
    assert (got.dtype, got.tolist()) == (np.uint32, [expected % 2**32])


def test_every_name_has_a_meaning():
    for group, names in VOCABULARY.items():
        for name in names.split():
            if group in ("integer, unary", "integer, binary", "integer, wider"):
                assert integer_function(name, 32), name
            elif group in ("float, unary", "float, binary", "float, ternary", "across lanes"):
                assert float_function(name, float_dtype("f32")), name


def same_floats(format, got, expected):
    pairs = zip(bits_of(got).tolist(), expected, strict=True)
    return [
        (a, b) for a, b in pairs if a != b and not (format.is_nan(a) and format.is_nan(b))
    ] == []


def moderate(type, seed):
    rng = random.Random(seed)
    values = [
        rng.choice([0.0, 1.0, rng.uniform(-4, 4), rng.uniform(-1e-3, 1e-3)]) for _ in range(200)
    ]
    return [type.format.encode(each) for each in values]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", ["f64", "f32", "f16", "bf16", "f8E5M2", "f8E4M3FN"])
def test_basic_float_operations_round_correctly(name, mode):
    type = FLOAT_TYPES[name]
    format, (a, b, c) = type.format, [moderate(type, seed) for seed in (1, 2, 3)]
    x, y, z = [array_of(each, type) for each in (a, b, c)]
    for operation in ("fadd", "fsub", "fmul", "fdiv")[: 3 if name == "f8E4M3FN" else 4]:
        expected = [softfloat.BINARY[operation](format, p, q, mode) for p, q in zip(a, b)]
        got = float_function(operation, x.dtype, mode)(x, y)
        assert same_floats(format, got, expected), operation
    got = float_function("fma", x.dtype, mode)(x, y, z)
    for result, *bits in zip(got.astype(float), a, b, c):
        p, q, r = [Fraction(format.decode(each)) for each in bits]
        exact = (p * q + r).as_integer_ratio()
        assert result == format.decode(softfloat.rounded(format, exact, mode))


def test_fma_rounds_once():
    a, c = np.array([1 + 2**-12], np.float32), np.array([2.0**-70], np.float32)
    assert float_function("fma", a.dtype)(a, a, c)[0] == 1 + 2**-11 + 2**-23


@pytest.mark.parametrize("name", [each for each in FLOATS if each not in ("f64", "f8E8M0FNU")])
def test_conversions_round_once(name):
    format, double = FLOAT_TYPES[name].format, FLOAT_TYPES["f64"].format
    halfway = 1 + 2.0**-format.precision
    values = [halfway, halfway + 2**-50, halfway - 2**-50, -0.3, 1e-5, 2.9, 0.0]
    for mode in (*MODES, "to_nearest_away"):
        expected = [softfloat.convert(double, double.encode(v), format, mode) for v in values]
        assert same_floats(format, rounded(np.array(values), float_dtype(name), mode), expected), (
            mode
        )


def test_a_long_integer_is_rounded_once():
    just_past_halfway = np.array([2**60 + 2**36 + 1], np.uint64)
    assert from_integers(just_past_halfway, float_dtype("f32"))[0] == 2.0**60 + 2.0**37


@pytest.mark.parametrize(
    "name", "add sub mul shl lshr ashr and or xor udiv sdiv urem srem smod umin smax".split()
)
def test_bounds_hold_every_result(name):
    rng, type = np.random.default_rng(7), integer(8)
    ends = np.sort(rng.integers(-128, 128, (2, 2, 3000)) >> rng.integers(0, 7, (2, 1, 3000)), 1)
    if "sh" in name:
        ends[1] = np.sort(ends[1] & 7, 0)
    operands = [
        Unknown(rng.integers(low, high + 1).astype(np.uint8), 1, (low, high)) for low, high in ends
    ]
    result = arithmetic(name, type)(*operands)
    (low, high), found = bounds_of(result), signed(sample_of(result))
    assert ((low <= found) & (found <= high)).all()
    assert (high - low < 255).any()
