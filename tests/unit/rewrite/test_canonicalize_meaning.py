"""Simplifying a random program must keep every result that was not poison."""

import random
from itertools import product

import pytest

import barrierc
from barrierc.dialects.arith import arith
from barrierc.semantics.integers import BINARY, CASTS, COMPARISONS, SIGNED, UNSIGNED
from barrierc.semantics.operations import operation_of, ops_computing

WIDTH = 4
EXACT = {"arith.addi": int.__add__, "arith.subi": int.__sub__, "arith.muli": int.__mul__}
OPS = list(ops_computing(arith, BINARY)) + list(EXACT) * 6
FLAGS = ["", "overflow<nsw>", "overflow<nuw>", "overflow<nsw, nuw>"]


def random_program(chance):
    lines = [f"%k{n} = arith.constant {chance.randint(-8, 7)} : i4" for n in range(3)]
    values = ["%x", "%y"]

    def pick():
        return chance.choice([values[-1], chance.choice(values), f"%k{chance.randrange(3)}"])

    for n in range(6):
        name, shape = chance.choice(OPS), chance.random()
        if shape < 0.15:
            a, b = pick(), pick()
            lines.append(f"%c{n} = arith.cmpi {chance.choice(list(COMPARISONS))}, {a}, {b} : i4")
            lines.append(f"%v{n} = arith.select %c{n}, {chance.choice([a, pick()])}, {b} : i4")
        elif shape < 0.25:
            lines.append(f"%n{n} = arith.trunci {pick()} : i4 to i2")
            lines.append(f"%v{n} = arith.ext{chance.choice('su')}i %n{n} : i2 to i4")
        else:
            flags = chance.choice(FLAGS) if name in EXACT else ""
            lines.append(f"%v{n} = {name} {pick()}, {pick()} {flags} : i4")
        values.append(f"%v{n}")
    lines.append(f"return {', '.join(values[2:])} : {', '.join(['i4'] * 6)}")
    head = f"func.func @f(%x: i4, %y: i4) -> ({', '.join(['i4'] * 6)}) {{"
    return "\n".join([head, *lines, "}"])


def wraps(op, a, b):
    views = [{"nsw": SIGNED, "nuw": UNSIGNED}[flag] for flag in op.get("overflowFlags")]
    exact = [(view, EXACT[op.name](view(a, WIDTH), view(b, WIDTH))) for view in views]
    return any(view(number, WIDTH) != number for view, number in exact)


def step(op, inputs):
    """None is poison."""
    if None in inputs:
        return None
    if not inputs:
        return op.attribute("value").unsigned()
    width = op.operands[0].type.width
    if operation_of(op) in CASTS:
        return UNSIGNED(CASTS[operation_of(op)](*inputs, width), op.result.type.width)
    if operation_of(op) in BINARY:
        return (
            None
            if op.name in EXACT and wraps(op, *inputs)
            else BINARY[operation_of(op)](*inputs, width)
        )
    if len(inputs) == 3:
        return inputs[1] if inputs[0] else inputs[2]
    return int(COMPARISONS[op.get("predicate")](*inputs, width))


def results(module):
    block = module.regions[0].entry.first.regions[0].entry
    found = []
    for arguments in product((0, 1, 2, 7, 8, 9, 15), repeat=2):
        known = dict(zip(block.arguments, arguments, strict=True))
        for op in block.ops()[:-1]:
            known[op.result] = step(op, [known[operand] for operand in op.operands])
        found += [known[operand] for operand in block.last.operands]
    return found


@pytest.mark.parametrize("seed", range(4))
def test_results_are_kept(seed):
    chance = random.Random(seed)
    for _ in range(50):
        text = random_program(chance)
        module = barrierc.parse(text)
        before = results(module)
        barrierc.run_passes(module, "canonicalize=test-convergence", "cse")
        for old, new in zip(before, results(module), strict=True):
            assert old in (None, new), text
