"""A SPIR-V module of compute shaders: unrolled arithmetic on a buffer, in loops and branches."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

BUFFER = "!spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>"
ELEMENT = "!spirv.ptr<f32, StorageBuffer>"
FLOAT_OPS = ("FAdd", "FMul", "FMul", "FSub", "GL.FMax")
STEPS_PER_LOOP = 40


def _step(random: Random, at: int) -> Iterator[str]:
    """Combine an element with the running value, and now and then store that."""
    yield f"%offset{at} = spirv.Constant {random.randrange(512)} : i32"
    yield f"%index{at} = spirv.IAdd %i, %offset{at} : i32"
    yield f"%p{at} = spirv.AccessChain %data[%zero, %index{at}] : {BUFFER}, i32, i32 -> {ELEMENT}"
    yield f'%x{at} = spirv.Load "StorageBuffer" %p{at} : f32'
    yield f"%sum{at + 1} = spirv.{random.choice(FLOAT_OPS)} %sum{at}, %x{at} : f32"
    if random.random() < 0.25:
        yield f'spirv.Store "StorageBuffer" %p{at}, %sum{at + 1} : f32'


def _loop(random: Random) -> Iterator[str]:
    last = STEPS_PER_LOOP
    yield "spirv.mlir.loop {\nspirv.Branch ^header(%zero, %start : i32, f32)"
    yield "^header(%i: i32, %sum0: f32): %more = spirv.ULessThan %i, %count : i32"
    yield "spirv.BranchConditional %more, ^body, ^merge\n^body:"
    for at in range(last):
        yield from _step(random, at)
    yield f"%is_low = spirv.FOrdLessThan %sum{last}, %start : f32"
    yield "spirv.mlir.selection {\nspirv.BranchConditional %is_low, ^then, ^joined"
    yield '^then: spirv.Store "StorageBuffer" %p0, %start : f32'
    yield "spirv.Branch ^joined\n^joined: spirv.mlir.merge\n}"
    yield "spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory>"
    yield "spirv.Branch ^continue\n^continue:"
    yield f"spirv.Branch ^header(%index0, %sum{last} : i32, f32)\n^merge: spirv.mlir.merge\n}}"


def shaders(ops: int, seed: int) -> Iterator[str]:
    random = Random(seed)
    yield "spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {\n"
    yield f"spirv.GlobalVariable @data bind(0, 0) : {BUFFER}\n"
    while ops > 0:
        lines = [
            f'spirv.func @f{ops}(%count: i32, %start: f32) "None" {{',
            f"%data = spirv.mlir.addressof @data : {BUFFER}",
            "%zero = spirv.Constant 0 : i32",
            *[line for _ in range(random.randint(1, 4)) for line in _loop(random)],
            "spirv.Return\n}",
        ]
        ops -= len(lines)
        yield "\n".join(lines) + "\n"
    yield "}\n"
