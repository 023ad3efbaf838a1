"""Every result lies in the range that the rules give, checked against the exact arithmetic."""

import random
from itertools import product

import pytest

from barrierc.semantics import integers, ranges

WIDTH = 4


def holds(range, number):
    unsigned = integers.UNSIGNED(number, range.width)
    signed = integers.SIGNED(number, range.width)
    return (
        range.unsigned[0] <= unsigned <= range.unsigned[1]
        and range.signed[0] <= signed <= range.signed[1]
    )


def random_range(chance):
    """A range, and the numbers in it."""
    signed = chance.random() < 0.5
    least, most = integers.bounds(signed, WIDTH)
    low = chance.randint(least, most)
    high = min(most, low + chance.choice([0, 0, 1, 2, 4, 15]))
    return ranges.between(low, high, WIDTH, signed), range(low, high + 1)


def pairs():
    chance = random.Random(1)
    return [(random_range(chance), random_range(chance)) for _ in range(400)]


@pytest.mark.parametrize("operation", sorted(ranges.BINARY_OPERATIONS))
def test_binary_operations(operation):
    for (left, firsts), (right, seconds) in pairs():
        found = ranges.binary(operation, left, right)
        for a, b in product(firsts, seconds):
            result = integers.BINARY[operation](a, b, WIDTH)
            assert result is None or holds(found, result), (left, right, a, b)


@pytest.mark.parametrize("operation", ["add", "sub", "mul"])
@pytest.mark.parametrize("signed", [False, True])
def test_operations_that_promise_not_to_wrap(operation, signed):
    view, (least, most) = (integers.UNSIGNED, integers.SIGNED)[signed], integers.bounds(signed, 4)
    for (left, firsts), (right, seconds) in pairs():
        found = ranges.binary(operation, left, right, ["nsw" if signed else "nuw"])
        for a, b in product(firsts, seconds):
            wide = integers.BINARY[operation](view(a, WIDTH), view(b, WIDTH), 64)
            exact = integers.SIGNED(wide, 64)
            assert not least <= exact <= most or holds(found, exact), (left, right, a, b)


@pytest.mark.parametrize("predicate", sorted(integers.COMPARISONS))
def test_comparisons(predicate):
    for (left, firsts), (right, seconds) in pairs():
        found = ranges.compare(predicate, left, right)
        for a, b in product(firsts, seconds):
            assert holds(found, integers.COMPARISONS[predicate](a, b, WIDTH)), (left, right, a, b)


@pytest.mark.parametrize("operation, width", [("sext", 6), ("zext", 6), ("trunc", 2), ("sext", 3)])
def test_casts(operation, width):
    for (source, numbers), _ in pairs():
        found = ranges.cast(operation, source, width)
        assert all(holds(found, integers.CASTS[operation](each, WIDTH)) for each in numbers)
