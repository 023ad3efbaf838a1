"""Transfers and prints do the same after --convert-vector-to-scf as before."""

from random import Random

import numpy as np
import pytest

import barrierc

WAYS = ["", "=full-unroll", "=full-unroll target-rank=0", "=target-rank=2"]


def vector(shape, element):
    return f"vector<{''.join(f'{size}x' for size in shape)}{element}>"


def random_mask(random, shape):
    bits = np.array([random.random() < 0.7 for _ in range(np.prod(shape))]).reshape(shape)
    return f"arith.constant dense<{str(bits.tolist()).lower()}> : {vector(shape, 'i1')}"


def random_transfer(random, extents, is_read):
    """A function that transfers a vector to or from `%m`, and prints it."""
    rank = len(extents)
    axes = random.sample(range(rank), random.randint(1, rank))
    for _ in range(is_read * random.choice([0, 0, 1, 2])):
        axes.insert(random.randint(0, len(axes)), None)
    if is_read and random.random() < 0.1:
        axes = [None] * len(axes)
    shape = [random.randint(1, 3) for _ in axes]
    starts = [random.randrange(extent) for extent in extents]
    fits = [
        axis is None or (starts[axis] + size <= extents[axis] and random.random() < 0.5)
        for axis, size in zip(axes, shape)
    ]
    memory = f"memref<{''.join(f'{extent}x' for extent in extents)}i32>"
    seen = f"memref<{'?x' * rank}i32>"
    type, wider = vector(shape, "i32"), vector([2, *shape], "i32")
    dims = ", ".join(f"d{axis}" for axis in range(rank))
    results = ", ".join("0" if axis is None else f"d{axis}" for axis in axes)
    address = f"%m[{', '.join(f'%i{axis}' for axis in range(rank))}]"
    mask_shape = [shape[axes.index(axis)] for axis in range(rank) if axis in axes] or [1]
    rest = (
        f"{', %mask' * (random.random() < 0.6)} {{in_bounds = {str(fits).lower()}, "
        f"permutation_map = affine_map<({dims}) -> ({results})>}}"
    )
    lanes = -np.arange(1, 2 * np.prod(shape) + 1).reshape(2, *shape)
    if is_read:
        action = f"""%v = vector.transfer_read {address}, %pad{rest} : {seen}, {type}
          %all = vector.insert %v, %other[1] : {type} into {wider}
          vector.print %all : {wider}"""
    else:
        action = f"""%v = vector.extract %other[1] : {type} from {wider}
          vector.transfer_write %v, {address}{rest} : {type}, {seen}"""
    indices = "".join(f", %i{axis}: index" for axis in range(rank))
    return f"""
        func.func @transfer(%m: {seen}{indices}) {{
          %pad = arith.constant 777 : i32
          %mask = {random_mask(random, mask_shape)}
          %other = arith.constant dense<{lanes.tolist()}> : {wider}
          {action}
          return
        }}
        func.func @main(%memory: {memory}) {{
          %m = memref.cast %memory : {memory} to {seen}
          {" ".join(f"%i{at} = arith.constant {start} : index" for at, start in enumerate(starts))}
          call @transfer({address.replace("[", ", ")[:-1]}) : ({seen}{", index" * rank}) -> ()
          return
        }}"""


def outcome(module, extents):
    memory = np.arange(np.prod(extents), dtype=np.int32).reshape(extents)
    return barrierc.run(module, memory), memory.tolist()


@pytest.mark.parametrize("seed", range(120))
def test_random_transfers(seed):
    random = Random(seed)
    extents = [random.randint(1, 4) for _ in range(random.randint(1, 4))]
    module = barrierc.parse(random_transfer(random, extents, is_read=seed % 3 > 0))
    expected, way = outcome(module, extents), random.choice(WAYS)
    barrierc.run_passes(module, f"convert-vector-to-scf{way}")
    left = [op for op in module.walk() if op.name.startswith("vector.transfer")]
    assert all(len(op.get("in_bounds")) <= 1 + way.endswith("2") for op in left)
    assert outcome(module, extents) == expected


@pytest.mark.parametrize("element", ["i1", "i3", "i32", "f32", "index"])
@pytest.mark.parametrize("shape", [(), (3,), (2, 1, 2)])
def test_prints(shape, element):
    lanes = (np.arange(np.prod(shape, dtype=int)).reshape(shape) + 1) % 2
    lanes = lanes.astype(float) if element == "f32" else lanes * (-3 if element == "i3" else 1)
    type = vector(shape, element)
    module = barrierc.parse(f"""func.func @main() {{
        %v = arith.constant dense<{lanes.tolist()}> : {type}
        vector.print %v : {type}
        return }}""")
    expected = barrierc.run(module)
    barrierc.run_passes(module, "convert-vector-to-scf")
    assert "punctuation <open>" in barrierc.to_text(module)
    assert barrierc.run(module) == expected
