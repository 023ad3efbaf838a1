"""Inputs that are large in one way only: a constant, a branch, a chain, a count of modules."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random

BYTES_PER_LAYER = 1 << 22


def weights(megabytes: int, seed: int) -> Iterator[str]:
    """A quantized model's layers, in this much text."""
    random, type = Random(seed), f"memref<{BYTES_PER_LAYER // 1024}x1024xi8>"
    for layer in range(megabytes * 2**20 // (2 * BYTES_PER_LAYER)):
        digits = random.randbytes(BYTES_PER_LAYER).hex().upper()
        yield f'memref.global "private" constant @w{layer} : {type} = dense<"0x{digits}">\n'


def switch(case_count: int, seed: int) -> Iterator[str]:
    """An interpreter's dispatch: each case has a block, and many blocks do the same."""
    random = Random(seed)
    yield "func.func @dispatch(%code: i32, %a: i32, %b: i32) -> i32 {\n"
    yield "  cf.switch %code : i32, [\n    default: ^end(%a : i32)"
    for case in range(case_count):
        yield f",\n    {case}: ^case{case}(%{random.choice('ab')} : i32)"
    yield "\n  ]\n"
    for case in range(case_count):
        yield f"^case{case}(%x{case}: i32):\n"
        yield f"  %c{case} = arith.constant {case + 2} : i32\n"
        operation = random.choice(["addi", "muli", "xori"])
        yield f"  %y{case} = arith.{operation} %x{case}, %c{case} : i32\n"
        yield f"  cf.br ^end(%y{case} : i32)\n"
    yield "^end(%result: i32):\n  return %result : i32\n}\n"


def unrolled(op_count: int, seed: int) -> Iterator[str]:
    """Unrolled loops: each step derives its index from the last, and fills one more lane."""
    random, lanes = Random(seed), 64
    type = f"vector<{lanes}xf32>"
    for function in range(op_count // (3 * lanes)):
        width, stride = random.randrange(2, 65), random.choice([1, 2, 4, 32])
        yield f"func.func @gather{function}(%m: memref<?xf32>, %base: index) -> {type} {{\n"
        yield f"  %v0 = arith.constant dense<0.0> : {type}\n"
        yield f"  %i0 = affine.apply affine_map<()[s] -> (s * {width})>()[%base]\n"
        for at in range(lanes):
            yield f"  %x{at} = memref.load %m[%i{at}] : memref<?xf32>\n"
            yield f"  %v{at + 1} = vector.insert %x{at}, %v{at}[{at}] : f32 into {type}\n"
            yield f"  %i{at + 1} = affine.apply affine_map<(d) -> (d + {stride})>(%i{at})\n"
        yield f"  return %v{lanes} : {type}\n}}\n"


def small_modules(count: int, seed: int) -> Iterator[str]:
    """One elementwise kernel to a module, as outlining leaves them."""
    random = Random(seed)
    yield "module attributes {gpu.container_module} {\n"
    for number in range(count):
        type = f"memref<{random.choice(['?', '1024', '4096'])}xf32>"
        yield f"""gpu.module @module{number} {{
  gpu.func @kernel{number}(%x: {type}, %y: {type}, %n: index) kernel {{
    %block = gpu.block_id x
    %size = gpu.block_dim x
    %thread = gpu.thread_id x
    %start = arith.muli %block, %size : index
    %i = arith.addi %start, %thread : index
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {{
      %k = arith.constant {random.randrange(100)}.5 : f32
      %a = memref.load %x[%i] : {type}
      %b = arith.{random.choice(["addf", "mulf", "subf"])} %a, %k : f32
      %c = math.{random.choice(["exp", "sqrt", "tanh"])} %b : f32
      memref.store %c, %y[%i] : {type}
    }}
    gpu.return
  }}
}}
"""
    yield "}\n"


EXTREMES: dict[str, Callable[[int, int], Iterator[str]]] = {
    "weights": weights,
    "switch": switch,
    "unrolled": unrolled,
    "modules": small_modules,
}
