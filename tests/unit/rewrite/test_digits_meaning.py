"""Chains that split an index and join its digits give the same numbers after --canonicalize."""

import random
from math import prod

import barrierc
from barrierc.dialects.common.mixed import merge

ARGUMENTS = {"%base": 3, "%small": 1, "%large": 29}


def random_chain(rng):
    """Each joining takes some neighbouring digits, often in their own bases."""
    lines, index, kept = [], "%large", []
    for step in range(3):
        bases = rng.choices(["1", "2", "2", "4", "8", "%base"], k=rng.randint(2, 4))
        basis, types = ", ".join(bases[rng.random() < 0.3 :]), ", ".join(["index"] * len(bases))
        split = f"affine.delinearize_index {index} into ({basis}) : {types}"
        lines.append(f"%d{step}:{len(bases)} = {split}")
        pairs = [(f"%d{step}#{at}", base) for at, base in enumerate(bases)]
        kept.append(rng.choice(pairs)[0])
        ends = [[("%small", rng.choice(["2", "4", "8"]))] * rng.randrange(2) for _ in range(2)]
        pairs = ends[0] + pairs[rng.randrange(2) :][: rng.randint(1, 3)] + ends[1]
        digits, basis = (", ".join(column) for column in zip(*pairs, strict=True))
        index, promise = f"%j{step}", rng.choice(["", "disjoint"])
        lines.append(f"{index} = affine.linearize_index {promise} [{digits}] by ({basis}) : index")
    parameters, types = ", ".join(f"{name}: index" for name in ARGUMENTS), ", ".join(["index"] * 4)
    lines.append(f"return {', '.join([*kept, index])} : {types}")
    return "\n".join([f"func.func @f({parameters}) -> ({types}) {{", *lines, "}"])


def results_of(op, known):
    """None where the op breaks a promise about its digits."""
    numbers = [known[each] for each in op.operands]
    if op.name == "arith.constant":
        return [op.get("value").value]
    if op.name == "affine.apply":
        return op.get("map").evaluate(numbers)
    count = len(op.group("multi_index"))
    entries = merge(op.get("static_basis"), op.group("dynamic_basis"))
    basis = [known.get(each, each) for each in entries]
    bases = [1 << 62, *basis][-count:]
    weights = [prod(bases[at + 1 :]) for at in range(count)]
    if op.name == "affine.delinearize_index":
        digits = [numbers[0] // weight % base for weight, base in zip(weights, bases, strict=True)]
        return digits if numbers[0] < prod(bases) else None
    if op.get("disjoint") and any(map(int.__ge__, numbers, bases)):
        return None
    return [sum(map(int.__mul__, numbers, weights))]


def returned(module):
    body = module.regions[0].ops()[0].regions[0].entry
    known = dict(zip(body.arguments, ARGUMENTS.values(), strict=True))
    for op in body.ops()[:-1]:
        results = results_of(op, known)
        if results is None:
            return None
        known.update(zip(op.results, results, strict=True))
    return [known[each] for each in body.terminator().operands]


def test_canonical_chains_give_the_same_numbers():
    compared = 0
    for seed in range(300):
        text = random_chain(random.Random(seed))
        module = barrierc.parse(text)
        expected = returned(module)
        if expected is not None:
            barrierc.run_passes(module, "canonicalize=test-convergence=true")
            assert returned(module) == expected, text
            compared += 1
    assert compared > 30
