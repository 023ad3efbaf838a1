"""The integer and float tables, against the host's arithmetic and against their definitions."""

import operator
import random
from fractions import Fraction
from itertools import product

import pytest

from barrierc.ir.builtin.floats import FORMATS
from barrierc.semantics import integers, softfloat

NIBBLES = range(-8, 8)
HOST = {
    "fadd": operator.add,
    "fsub": operator.sub,
    "fmul": operator.mul,
    "fdiv": operator.truediv,
}


@pytest.mark.parametrize(("quotient", "remainder"), [("sdiv", "srem"), ("udiv", "urem")])
def test_quotient_and_remainder_rebuild_the_dividend(quotient, remainder):
    for a, b in product(NIBBLES, NIBBLES):
        whole = integers.BINARY[quotient](a, b, 4)
        if b == 0 or (a, b, quotient) == (-8, -1, "sdiv"):
            assert whole is None
        else:
            assert (whole * b + integers.BINARY[remainder](a, b, 4) - a) % 16 == 0


def test_swapped_and_negated_predicates():
    for (predicate, holds), a, b in product(integers.COMPARISONS.items(), NIBBLES, NIBBLES):
        assert integers.COMPARISONS[integers.SWAPPED[predicate]](b, a, 4) == holds(a, b, 4)
        assert integers.COMPARISONS[integers.NEGATED[predicate]](a, b, 4) != holds(a, b, 4)


@pytest.mark.parametrize("name", HOST)
@pytest.mark.parametrize("type_name", ["f16", "f32", "f64"])
def test_arithmetic_rounds_as_the_host_does_and_directed_modes_bracket_it(name, type_name):
    format, chance = FORMATS[type_name], random.Random(name + type_name)
    for _ in range(200):
        a, b = chance.getrandbits(format.width), chance.getrandbits(format.width)
        if not (format.is_finite(a) and format.is_finite(b)) or softfloat.is_zero(format, b):
            continue
        x, y = format.decode(a), format.decode(b)
        nearest, down, up = (
            softfloat.BINARY[name](format, a, b, mode)
            for mode in (softfloat.NEAREST_EVEN, softfloat.DOWNWARD, softfloat.UPWARD)
        )
        assert nearest == format.encode(HOST[name](x, y))
        assert format.decode(down) <= HOST[name](Fraction(x), Fraction(y)) <= format.decode(up)
        assert nearest in (down, up)
        assert abs(down - up) in (0, 1, format.sign_bit)
