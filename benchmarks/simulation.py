"""Kernels that both barrierc and Oclgrind run: one source, compiled as CUDA and as OpenCL."""

from __future__ import annotations

import json
import subprocess
from pathlib import Path
from typing import NamedTuple

CUDA = """
#define KERNEL extern "C" __attribute__((global))
#define GLOBAL
#define SHARED __attribute__((shared))
#define THREAD(axis, number) __nvvm_read_ptx_sreg_tid_##axis()
#define GROUP(axis, number) __nvvm_read_ptx_sreg_ctaid_##axis()
#define BARRIER() __syncthreads()
"""
OPENCL = """
#define KERNEL __kernel
#define GLOBAL __global
#define SHARED __local
#define THREAD(axis, number) (int)get_local_id(number)
#define GROUP(axis, number) (int)get_group_id(number)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
"""
CLANG = "-O2 -S -emit-llvm --cuda-device-only --cuda-gpu-arch=sm_80 -nocudainc -nocudalib"

MATMUL = """
KERNEL void work(GLOBAL const float *a, GLOBAL const float *b, GLOBAL float *c, int n, int k) {
  SHARED float as[32][32], bs[32][32];
  int x = THREAD(x, 0), y = THREAD(y, 1);
  int column = GROUP(x, 0) * 32 + x, row = GROUP(y, 1) * 32 + y;
  float sum = 0;
  for (int first = 0; first < k; first += 32) {
    as[y][x] = a[row * k + first + x];
    bs[y][x] = b[(first + y) * n + column];
    BARRIER();
    for (int i = 0; i < 32; i++) sum += as[y][i] * bs[i][x];
    BARRIER();
  }
  c[row * n + column] = sum;
}
"""
REDUCTION = """
KERNEL void work(GLOBAL const float *in, GLOBAL float *out) {
  SHARED float sums[256];
  int t = THREAD(x, 0);
  sums[t] = in[GROUP(x, 0) * 256 + t];
  BARRIER();
  for (int step = 128; step > 0; step /= 2) {
    if (t < step) sums[t] += sums[t + step];
    BARRIER();
  }
  if (t == 0) out[GROUP(x, 0)] = sums[0];
}
"""
SCAN = """
KERNEL void work(GLOBAL const float *in, GLOBAL float *out) {
  SHARED float sums[256];
  int t = THREAD(x, 0), at = GROUP(x, 0) * 256 + t;
  sums[t] = in[at];
  BARRIER();
  for (int step = 1; step < 256; step *= 2) {
    float before = t >= step ? sums[t - step] : 0;
    BARRIER();
    sums[t] += before;
    BARRIER();
  }
  out[at] = sums[t];
}
"""


class Problem(NamedTuple):
    """`buffers` has the floats of each, and the integer arguments follow them."""

    source: str
    block: tuple[int, int, int]
    grid: tuple[int, int, int]
    buffers: list[int]
    integers: list[int] = []


def matmul(m: int, n: int, k: int) -> Problem:
    return Problem(MATMUL, (32, 32, 1), (n // 32, m // 32, 1), [m * k, k * n, m * n], [n, k])


def reduction(count: int) -> Problem:
    return Problem(REDUCTION, (256, 1, 1), (count // 256, 1, 1), [count, count // 256])


def scan(count: int) -> Problem:
    return Problem(SCAN, (256, 1, 1), (count // 256, 1, 1), [count, count])


def write_for_barrierc(problem: Problem, stem: Path, clang: str) -> list[str]:
    """Gives the arguments that follow the subcommand."""
    source, ir, launch = [stem.with_suffix(suffix) for suffix in (".cu", ".ll", ".json")]
    source.write_text(CUDA + problem.source)
    subprocess.run([clang, *CLANG.split(), "-w", source, "-o", ir], check=True)
    arguments = [*[{"bytes": 4 * count} for count in problem.buffers], *problem.integers]
    sizes = {"block": problem.block, "grid": problem.grid}
    launch.write_text(json.dumps({**sizes, "arguments": arguments}))
    return [str(ir), "--launch", str(launch)]


def write_for_oclgrind(problem: Problem, stem: Path) -> str:
    source, simulation = stem.with_suffix(".cl"), stem.with_suffix(".sim")
    source.write_text(OPENCL + problem.source)
    threads = [size * count for size, count in zip(problem.block, problem.grid)]
    lines = [str(source), "work", *[" ".join(map(str, each)) for each in (threads, problem.block)]]
    lines += [f"<size={4 * count} float fill=0>" for count in problem.buffers]
    lines += [f"<size=4 int> {number}" for number in problem.integers]
    simulation.write_text("\n".join(lines) + "\n")
    return str(simulation)
