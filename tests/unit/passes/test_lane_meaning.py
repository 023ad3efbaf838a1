"""Lowered shuffles and reductions, run lane by lane, give what the gpu ops promise."""

from random import Random

import numpy as np
import pytest
from lanes import run_block

import barrierc

NVIDIA = ("convert-gpu-to-nvvm=", 32)
WAVE64 = ("convert-gpu-to-rocdl=chipset=gfx942", 64)
WAVE32 = ("convert-gpu-to-rocdl=chipset=gfx1100", 32)
SOURCES = {
    "xor": lambda lane, offset: lane ^ offset,
    "up": lambda lane, offset: lane - offset,
    "down": lambda lane, offset: lane + offset,
    "idx": lambda lane, offset: offset,
}


def lower(text, flag):
    module = barrierc.parse(text)
    barrierc.run_passes(module, flag, "reconcile-unrealized-casts")
    return module


def run(body, results, threads, machine, options=""):
    """Each thread's `%x`, and what it returns."""
    flag, lanes = machine
    text = f"""gpu.module @m {{
      gpu.func @f(%x: i32) -> ({results})
          attributes {{known_block_size = array<i32: {threads}, 1, 1>}} {{
        {body}
      }}
    }}"""
    inputs = Random(threads).sample(range(1 << 16), threads)
    return inputs, run_block(lower(text, f"{flag} {options}"), [[x] for x in inputs], lanes)


@pytest.mark.parametrize("mode", SOURCES)
@pytest.mark.parametrize(
    ("machine", "options", "width"),
    [
        *[(NVIDIA, "", width) for width in (8, 23, 32)],
        *[(WAVE64, "", width) for width in (8, 32, 64)],
        *[(WAVE64, mode, width) for width in (3, 23, 48, 64) for mode in ("", "standalone")],
    ],
)
def test_shuffle(mode, machine, options, width):
    for offset in (0, 1, 2, 5, 16, 31):
        body = f"""
          %offset = arith.constant {offset} : i32
          %width = arith.constant {width} : i32
          %value, %valid = gpu.shuffle {mode} %x, %offset, %width : i32
          gpu.return %value, %valid : i32, i1"""
        inputs, results = run(body, "i32, i1", machine[1], machine, options)
        for lane, result in enumerate(results[:width]):
            source = SOURCES[mode](lane, offset)
            assert result[1,] == (0 <= source < width), (offset, lane)
            assert not result[1,] or result[0,] == inputs[source], (offset, lane)


@pytest.mark.parametrize("machine", [NVIDIA, WAVE64, WAVE32])
@pytest.mark.parametrize("threads", [1, 3, 8, 23, 32, 33, 64, 96, 100, 224, 256])
def test_all_reduce(machine, threads):
    body = "%sum = gpu.all_reduce add %x uniform {} : (i32) -> i32\n gpu.return %sum : i32"
    inputs, results = run(body, "i32", threads, machine)
    assert results == [sum(inputs)] * threads


@pytest.mark.parametrize("machine", [NVIDIA, WAVE64])
def test_all_reduce_in_a_loop(machine):
    """A fast wave starts the second round while a slow one has yet to read the first sum."""
    body = """
      %true = arith.constant true
      %false = arith.constant false
      cf.br ^round(%x, %true : i32, i1)
    ^round(%term: i32, %again: i1):
      %sum = gpu.all_reduce add %term uniform {} : (i32) -> i32
      cf.cond_br %again, ^round(%sum, %false : i32, i1), ^end
    ^end:
      gpu.return %sum : i32"""
    inputs, results = run(body, "i32", 128, machine)
    assert results == [sum(inputs) * 128] * 128


@pytest.mark.parametrize("machine", [NVIDIA, WAVE64, WAVE32])
@pytest.mark.parametrize(("size", "stride"), [(0, 1), (4, 1), (4, 2), (2, 16)])
def test_subgroup_reduce(machine, size, stride):
    cluster = f"cluster(size = {size}, stride = {stride})" if size else ""
    body = f"%sum = gpu.subgroup_reduce add %x uniform {cluster} : (i32) -> i32"
    inputs, results = run(f"{body}\n gpu.return %sum : i32", "i32", 128, machine, "standalone")
    span = size * stride or machine[1]
    for thread, result in enumerate(results):
        start = thread - thread % span
        assert result == sum(inputs[start + thread % stride : start + span : stride])


@pytest.mark.parametrize("target", ["sm_70", "gfx942", "gfx1100"])
@pytest.mark.parametrize(("size", "stride"), [(0, 1), (4, 1), (4, 2)])
@pytest.mark.parametrize("threads", [1, 45, 64, 99])
def test_subgroup_reduce_where_lanes_are_missing(barrierc_cli, target, size, stride, threads):
    cluster = f"cluster(size = {size}, stride = {stride})" if size else ""
    text = f"""gpu.module @m {{ gpu.func @k(%p: !llvm.ptr) kernel {{
      %t = gpu.thread_id x
      %i = arith.index_cast %t : index to i32
      %own = llvm.getelementptr %p[%i] : (!llvm.ptr, i32) -> !llvm.ptr, f32
      %x = llvm.load %own : !llvm.ptr -> f32
      %sum = gpu.subgroup_reduce add %x {cluster} : (f32) -> f32
      llvm.store %sum, %own : f32, !llvm.ptr
      gpu.return
    }} }}"""
    compiled = barrierc_cli("compile", "--target", target, stdin=text).stdout
    inputs = np.arange(1, threads + 1, dtype=np.float32) ** 2
    results = inputs.copy()
    barrierc.run(barrierc.parse_llvmir(compiled), results, block=[threads])
    span = size * stride or (64 if target == "gfx942" else 32)
    for thread, result in enumerate(results):
        start = thread - thread % span
        assert result == sum(inputs[start + thread % stride : start + span : stride])


@pytest.mark.parametrize("machine", [NVIDIA, WAVE64])
def test_rotate(machine):
    body = "%value, %valid = gpu.rotate %x, 3, 16 : i32\n gpu.return %value : i32"
    inputs, results = run(body, "i32", machine[1], machine, "standalone")
    assert results[:16] == inputs[3:16] + inputs[:3]
