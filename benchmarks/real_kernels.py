"""What Triton and clang make of everyday kernels, as MLIR and as LLVM IR.

python -m benchmarks.real_kernels FOLDER
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from unittest.mock import patch

import triton
import triton.language as tl
from triton._C.libtriton import llvm
from triton.backends.compiler import GPUTarget

from benchmarks import simulation

# Release 22 spells this op otherwise, and both tools are to get the same text.
RESPELT = re.compile(r"(?m)^\s*nvvm\.barrier.*\n")


@triton.jit
def add(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


@triton.jit
def softmax(x: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    column = tl.arange(0, BLOCK)
    at = tl.program_id(0) * n + column
    row = tl.load(x + at, column < n, -float("inf")).to(tl.float32)
    powers = tl.exp(row - tl.max(row, 0))
    tl.store(out + at, powers / tl.sum(powers, 0), column < n)


@triton.jit
def scan(x: tl.tensor, out: tl.tensor, BLOCK: tl.constexpr) -> None:
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.cumsum(tl.load(x + at).to(tl.float32), 0))


@triton.jit
def matmul(x: tl.tensor, y: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr) -> None:
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)[:, None]
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)[None, :]
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for first in range(0, n, 32):
        inner = first + tl.arange(0, 32)
        left = tl.load(x + rows * n + inner[None, :])
        total = tl.dot(left, tl.load(y + inner[:, None] * n + columns), total)
    tl.store(out + rows * n + columns, total)


@triton.jit
def attention(
    q: tl.tensor, k: tl.tensor, v: tl.tensor, out: tl.tensor, n: tl.tensor, BLOCK: tl.constexpr
) -> None:
    tile = tl.arange(0, BLOCK)[:, None] * 64 + tl.arange(0, 64)[None, :]
    queries = tl.load(q + tl.program_id(0) * BLOCK * 64 + tile)
    peak, weight = tl.full((BLOCK,), -float("inf"), tl.float32), tl.zeros((BLOCK,), tl.float32)
    total = tl.zeros((BLOCK, 64), tl.float32)
    for first in range(0, n, BLOCK):
        scores = tl.dot(queries, tl.trans(tl.load(k + first * 64 + tile)))
        higher = tl.maximum(peak, tl.max(scores, 1))
        powers, decay = tl.exp2(scores - higher[:, None]), tl.exp2(peak - higher)
        values = tl.load(v + first * 64 + tile)
        total = tl.dot(powers.to(tl.float16), values, total * decay[:, None])
        peak, weight = higher, weight * decay + tl.sum(powers, 1)
    tl.store(out + tl.program_id(0) * BLOCK * 64 + tile, total / weight[:, None])


BLOCKS = {add: [1024], softmax: [1024, 4096], scan: [1024], matmul: [64, 128], attention: [64]}
CHIPS = (80, 90)
CUDA_SOURCES = {
    "matmul": simulation.matmul(32, 32, 32),
    "reduction": simulation.reduction(1 << 10),
    "scan": simulation.scan(1 << 10),
}


def write_triton(kernel: Any, block: int, chip: int, stem: Path) -> None:
    """Triton keeps its LLVM IR, but its last MLIR has to be caught on the way there."""
    types = {"n": "i32", "BLOCK": "constexpr"}
    signature = {name: types.get(name, "*fp16") for name in kernel.arg_names}
    aligned = {(at,): [["tt.divisibility", 16]] for at in range(len(signature) - 1)}
    source = triton.compiler.ASTSource(kernel, signature, {"BLOCK": block}, aligned)
    with patch.object(llvm, "to_module", wraps=llvm.to_module) as to_module:
        compiled = triton.compile(source, target=GPUTarget("cuda", chip, 32))
    stem.with_suffix(".mlir").write_text(RESPELT.sub("", str(to_module.call_args.args[0])))
    stem.with_suffix(".ll").write_text(compiled.asm["llir"])


def write_all(folder: Path) -> None:
    for kernel, blocks in BLOCKS.items():
        for block, chip in [(block, chip) for block in blocks for chip in CHIPS]:
            write_triton(kernel, block, chip, folder / f"{kernel.__name__}-{block}-{chip}")
    for name, problem in CUDA_SOURCES.items():
        command = ["clang++", *simulation.CLANG.split(), "-g", "-w", "-x", "cuda", "-"]
        command += ["-o", str(folder / f"clang-{name}.ll")]
        subprocess.run(command, input=simulation.CUDA + problem.source, text=True, check=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["TRITON_CACHE_DIR"]:
        write_all(Path(sys.argv[1]))
