"""Seeded kernels in the gpu, scf, memref and arith dialects, as a tiling compiler writes them."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

GLOBAL = "memref<?x256xf32>"
SHARED = "memref<256xf32, #gpu.address_space<workgroup>>"
FLOAT_OPS = ("arith.addf", "arith.mulf", "arith.subf", "arith.maximumf")


def _step(random: Random, n: int, total: str) -> list[str]:
    """One unrolled step of the inner loop, which leaves the running total in `%total{n}`."""
    return [
        f"%shift{n} = arith.constant {random.randrange(256)} : index",
        f"%moved{n} = arith.addi %thread, %shift{n} : index",
        f"%at{n} = arith.remui %moved{n}, %width : index",
        f"%near{n} = memref.load %tile[%at{n}] : {SHARED}",
        f"%far{n} = memref.load %weights[%row, %at{n}] : {GLOBAL}",
        f"%term{n} = {random.choice(FLOAT_OPS)} %near{n}, %far{n} : f32",
        f"%total{n} = arith.addf {total}, %term{n} : f32",
    ]


def _kernel(random: Random, name: str) -> list[str]:
    steps = random.randrange(4, 24)
    totals = ["%sum", *[f"%total{n}" for n in range(steps)]]
    loop = [
        f"%input = memref.load %inputs[%row, %thread] : {GLOBAL}",
        f"memref.store %input, %tile[%thread] : {SHARED}",
        "gpu.barrier",
        *[line for n in range(steps) for line in _step(random, n, totals[n])],
        "gpu.barrier",
        f"scf.yield {totals[-1]} : f32",
    ]
    body = [
        "%first = arith.constant 0 : index",
        "%one = arith.constant 1 : index",
        "%width = arith.constant 256 : index",
        "%zero = arith.constant 0.0 : f32",
        "%thread = gpu.thread_id x",
        "%block = gpu.block_id x",
        "%result = scf.for %row = %first to %rows step %one iter_args(%sum = %zero) -> f32 {",
        *[f"  {line}" for line in loop],
        "}",
        "%positive = arith.cmpf ogt, %result, %zero : f32",
        "scf.if %positive {",
        f"  memref.store %result, %outputs[%block, %thread] : {GLOBAL}",
        "}",
        "gpu.return",
    ]
    buffers = ", ".join(f"%{each}: {GLOBAL}" for each in ("inputs", "weights", "outputs"))
    head = f"gpu.func @{name}({buffers}, %rows: index) workgroup(%tile: {SHARED}) kernel {{"
    return [head, *[f"  {line}" for line in body], "}"]


def kernels(line_count: int, seed: int) -> Iterator[str]:
    random = Random(seed)
    yield "gpu.module @kernels {\n"
    written = 0
    while written < line_count:
        lines = _kernel(random, f"kernel{written}")
        written += len(lines)
        yield from (f"  {line}\n" for line in lines)
    yield "}\n"
