"""Building, simplifying and lowering an affine expression all keep its value."""

import operator
import random
import re

import pytest

import barrierc
from barrierc.ir.builtin.affine import affine_map, strided_map
from barrierc.ir.builtin.affine_expressions import combine, constant, dim, symbol
from barrierc.ir.builtin.shaped import DYNAMIC

OPERATORS = {
    "+": operator.add,
    "*": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
}


def random_expression(chance, inputs, depth):
    """An expression of d0, d1 and s0, with its value at `inputs`. The symbol is positive."""
    if depth == 0:
        number = chance.randint(-9, 9)
        leaves = [dim(0), dim(1), symbol(0), constant(number)]
        return chance.choice(list(zip(leaves, [*inputs, number], strict=True)))
    name = chance.choice(["+", "+", *OPERATORS])
    left, a = random_expression(chance, inputs, depth - 1)
    if name == "+":
        right, b = random_expression(chance, inputs, chance.randrange(depth))
    else:
        number = chance.choice([1, 2, 3, 4, 8] + [-1, -4] * (name == "*"))
        right, b = chance.choice([(constant(number), number)] * 3 + [(symbol(0), inputs[2])])
    return combine(name, left, right), OPERATORS[name](a, b)


def random_cases(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        inputs = [chance.randint(-40, 40), chance.randint(-40, 40), chance.randint(1, 9)]
        expression, value = random_expression(chance, inputs, 4)
        yield affine_map(2, 1, [expression]), inputs, value


def test_simplifying_keeps_the_value():
    for map, inputs, value in random_cases(1, 1000):
        assert map.evaluate(inputs) == map.simplified().evaluate(inputs) == [value], map


def test_printing_reads_back():
    for map, inputs, value in random_cases(2, 200):
        module = barrierc.parse(f"module attributes {{t.map = {map}}} {{}}")
        assert module.attribute("t.map").evaluate(inputs) == [value], map


def lowered_results(body, count, inputs):
    """Lower with unknown inputs, and only then make them constants and fold."""
    types = ", ".join(["index"] * count)
    results = ", ".join(f"%r#{at}" for at in range(count))
    head = "func.func @f(%arg0: index, %arg1: index, %arg2: index)"
    module = barrierc.parse(f"{head} -> ({types}) {{ {body}\n return {results} : {types} }}")
    barrierc.run_passes(module, "lower-affine")
    given = "".join(f"%arg{at} = arith.constant {x} : index\n" for at, x in enumerate(inputs))
    text = re.sub(r"@f\(.*?\)(.*\n)", rf"@f()\1{given}", barrierc.to_text(module))
    assert "affine" not in text
    module = barrierc.parse(text)
    barrierc.run_passes(module, "canonicalize")
    return [each.op.attribute("value").value for each in module.walk()[-1].operands]


def test_lowering_keeps_the_value():
    for map, inputs, value in random_cases(3, 60):
        body = f"%r = affine.apply {map}(%arg0, %arg1)[%arg2]"
        assert lowered_results(body, 1, inputs) == [value], map


@pytest.mark.parametrize("index", [-25, -1, 0, 7, 24, 100])
def test_lowered_digits(index):
    body = "%r:3 = affine.delinearize_index %arg0 into (%arg1, 4) : index, index, index"
    assert lowered_results(body, 3, [index, 3, 0]) == [index // 12, index // 4 % 3, index % 4]


def test_lowered_linear_index():
    body = "%r = affine.linearize_index [%arg0, %arg1, %arg2] by (9, %arg0, 4) : index"
    assert lowered_results(body, 1, [5, 2, 3]) == [(5 * 5 + 2) * 4 + 3]


@pytest.mark.parametrize("layout", [((8, 1), 3), ((DYNAMIC, 2), DYNAMIC), ((), 5)])
def test_a_strided_map_gives_its_strides_back(layout):
    assert strided_map(*layout).strides_and_offset((4,) * len(layout[0])) == layout
