"""A small and a large input for each pass: `python -m benchmarks.run 'pass-*'`.

An input repeats a step inside one function, where anything worse than linear shows. In a step, `$N`
is its number, `$P` the one before, and `$R` a random number. The last `%x$N` is returned.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from random import Random
from string import Template
from typing import NamedTuple

SIZES = {"small": 200, "large": 40_000}  # in lines
# On these inputs mlir-opt's time grows with the square, and the large size would take it minutes.
SHORTENED = dict.fromkeys(("atomics", "poisons", "tiles"), 8_000)


class Steps(NamedTuple):
    type: str
    step: str
    parameters: str = ""
    before: str = ""  # other functions
    dialect: str = "func"  # empty if `before` and `after` make the function
    after: str = ""

    def lines(self, count: int, seed: int) -> Iterator[str]:
        random, step = Random(seed), Template(self.step)
        steps = max(1, count // self.step.count("\n"))
        yield self.before
        if self.dialect:
            yield f"{self.dialect}.func @f(%x0: {self.type}{self.parameters}) -> {self.type} {{"
        for number in range(1, steps + 1):
            yield step.substitute(N=number, P=number - 1, R=random.randrange(2, 100))
        if self.dialect:
            yield f"\n{self.dialect}.return %x{steps} : {self.type}\n}}"
        yield f"\n{self.after}"


PARALLEL = """
        %x$N = arith.addi %x$P, %x0 : index
        scf.parallel (%i) = (%x0) to (%x$N) step (%s) {
          memref.store %i, %m[%i] : memref<?xindex>
        }"""
MAPPING = (
    " {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d) -> (d), bound = (d) -> (d)>]}"
)
FAT_TYPES = """!fat = memref<?xf16, #amdgpu.address_space<fat_raw_buffer>>
    !base = memref<f16, #amdgpu.address_space<fat_raw_buffer>>"""

VULKAN = "#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>"

INPUTS = {
    "calls": Steps(
        "i32",
        """
        %c$N = arith.constant $R : i32
        %x$N = func.call @g(%x$P, %c$N) : (i32, i32) -> i32""",
        before="""func.func private @g(%a: i32, %b: i32) -> i32 {
          %0 = arith.muli %a, %b : i32
          %1 = arith.xori %0, %a : i32
          return %1 : i32
        }""",
    ),
    "variables": Steps(
        "i32",
        """
        %one$N = llvm.mlir.constant(1 : i32) : i32
        %v$N = llvm.alloca %one$N x i32 : (i32) -> !llvm.ptr
        llvm.store %x$P, %v$N : i32, !llvm.ptr
        llvm.cond_br %c, ^then$N, ^end$N
        ^then$N:
        %a$N = llvm.load %v$N : !llvm.ptr -> i32
        %b$N = llvm.mul %a$N, %a$N : i32
        llvm.store %b$N, %v$N : i32, !llvm.ptr
        llvm.br ^end$N
        ^end$N:
        %x$N = llvm.load %v$N : !llvm.ptr -> i32""",
        ", %c: i1",
        dialect="llvm",
    ),
    "structs": Steps(
        "i32",
        """
        %one$N = llvm.mlir.constant(1 : i32) : i32
        %v$N = llvm.alloca %one$N x !llvm.struct<(f32, i32)> : (i32) -> !llvm.ptr
        %p$N = llvm.getelementptr %v$N[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(f32, i32)>
        llvm.store %x$P, %p$N : i32, !llvm.ptr
        %x$N = llvm.load %p$N : !llvm.ptr -> i32""",
        dialect="llvm",
    ),
    "branches": Steps(
        "i32",
        """
        %k$N = arith.constant $R : i32
        %r$N = arith.remui %x$P, %k$N : i32
        %d$N = arith.addi %k$N, %k$N : i32
        %t$N = arith.cmpi ult, %r$N, %d$N : i32
        cf.cond_br %t$N, ^end$N(%r$N : i32), ^end$N(%d$N : i32)
        ^end$N(%m$N: i32):
        %x$N = arith.xori %m$N, %x0 : i32""",
    ),
    "views": Steps(
        "f32",
        """
        %s$N = memref.subview %m[%i, 0] [8, 64] [1, 1]
          : memref<128x64xf32> to memref<8x64xf32, strided<[64, 1], offset: ?>>
        %a$N = memref.load %s$N[%i, %i] : memref<8x64xf32, strided<[64, 1], offset: ?>>
        %x$N = arith.addf %a$N, %x$P : f32""",
        ", %m: memref<128x64xf32>, %i: index",
    ),
    "reshapes": Steps(
        "f32",
        """
        %s$N = memref.reshape %m(%shape) : (memref<?xf32>, memref<2xindex>) -> memref<?x?xf32>
        %a$N = memref.load %s$N[%i, %i] : memref<?x?xf32>
        %x$N = arith.addf %a$N, %x$P : f32""",
        ", %m: memref<?xf32>, %shape: memref<2xindex>, %i: index",
    ),
    "divisions": Steps(
        "i32",
        """
        %a$N = arith.muli %x$P, %x0 : i32
        %b$N = arith.addi %a$N, %x$P : i32
        %x$N = arith.floordivsi %b$N, %x0 : i32""",
    ),
    "functions": Steps(
        "f32",
        """
        %a$N = math.sinh %x$P : f32
        %b$N = arith.mulf %a$N, %x0 : f32
        %x$N = math.exp2 %b$N : f32""",
    ),
    "integers": Steps(
        "i32",
        """
        %k$N = arith.constant $R : i32
        %a$N = arith.muli %x$P, %k$N : i32
        %t$N = arith.cmpi ult, %a$N, %x0 : i32
        %x$N = arith.select %t$N, %a$N, %x$P : i32""",
    ),
    "index-ops": Steps(
        "index",
        """
        %a$N = index.mul %x$P, %x0
        %x$N = index.maxu %a$N, %x$P""",
    ),
    "poisons": Steps(
        "i32",
        """
        %a$N = ub.poison : i32
        %x$N = arith.select %c, %a$N, %x$P : i32""",
        ", %c: i1",
    ),
    "loops": Steps(
        "i32",
        """
        %x$N = scf.for %i = %x0 to %x$P step %x0 iter_args(%a = %x$P) -> i32 : i32 {
          %b = arith.muli %a, %i : i32
          scf.yield %b : i32
        }""",
    ),
    "lanes": Steps(
        "vector<4xf32>",
        """
        %a$N = vector.extract %x$P[1] : f32 from vector<4xf32>
        %b$N = vector.insert %a$N, %x0[2] : f32 into vector<4xf32>
        %c$N = vector.shuffle %b$N, %x$P [0, 2, 5, 7] : vector<4xf32>, vector<4xf32>
        %x$N = vector.fma %b$N, %c$N, %x$P : vector<4xf32>""",
    ),
    "halves": Steps(
        "bf16",
        """
        %a$N = arith.mulf %x$P, %x0 : bf16
        %x$N = arith.addf %a$N, %x$P : bf16""",
    ),
    "indices": Steps(
        "index",
        """
        %d$N:2 = affine.delinearize_index %x$P into (8, $R) : index, index
        %x$N = affine.linearize_index [%d$N#1, %d$N#0] by (128, 8) : index""",
    ),
    "foralls": Steps(
        "index",
        """
        %x$N = arith.addi %x$P, %x0 : index
        scf.forall (%i, %j) in (%x$N, $R) {
          memref.store %i, %m[%j] : memref<?xindex>
        }""",
        ", %m: memref<?xindex>",
    ),
    "contractions": Steps(
        "vector<2x2xf32>",
        """
        %x$N = vector.contract {
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>,
                           affine_map<(m, n, k) -> (k, n)>,
                           affine_map<(m, n, k) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction"]
        } %x$P, %x0, %x$P
          : vector<2x2xf32>, vector<2x2xf32> into vector<2x2xf32>""",
    ),
    "multi-reductions": Steps(
        "vector<2xf32>",
        """
        %a$N = vector.insert %x$P, %v[1] : vector<2xf32> into vector<2x2xf32>
        %x$N = vector.multi_reduction <add>, %a$N, %x$P [1]
          : vector<2x2xf32> to vector<2xf32>""",
        ", %v: vector<2x2xf32>",
    ),
    "masked-reads": Steps(
        "vector<4xf32>",
        """
        %a$N = vector.mask %k { vector.transfer_read %m[%i], %p : memref<?xf32>, vector<4xf32> }
          : vector<4xi1> -> vector<4xf32>
        %x$N = arith.addf %a$N, %x$P : vector<4xf32>""",
        ", %m: memref<?xf32>, %i: index, %k: vector<4xi1>, %p: f32",
    ),
    "barriers": Steps(
        "f32",
        """
        memref.store %x$P, %m[%i] : memref<?xf32>
        gpu.barrier
        %a$N = memref.load %m[%j] : memref<?xf32>
        gpu.barrier
        %b$N = memref.load %m[%i] : memref<?xf32>
        %x$N = arith.addf %a$N, %b$N : f32
        gpu.barrier""",
        ", %m: memref<?xf32>, %i: index, %j: index",
    ),
    "launches": Steps(
        "index",
        """
        %k$N = arith.constant $R : index
        %x$N = arith.addi %x$P, %k$N : index
        gpu.launch blocks(%a, %b, %c) in (%d = %x$N, %e = %x0, %f = %x0)
                   threads(%g, %h, %i) in (%j = %k$N, %k = %x0, %l = %x0) {
          memref.store %k$N, %m[%a, %g] : memref<?x?xindex>
          gpu.terminator
        }""",
        ", %m: memref<?x?xindex>",
    ),
    "transfers": Steps(
        "index",
        """
        %x$N = arith.addi %x$P, %x0 : index
        %d$N = gpu.alloc (%x$N) : memref<?xf32>
        %t$N = gpu.wait async
        %u$N = gpu.memcpy async [%t$N] %d$N, %m : memref<?xf32>, memref<?xf32>
        gpu.wait [%u$N]
        gpu.dealloc %d$N : memref<?xf32>""",
        ", %m: memref<?xf32>",
    ),
    "ragged-tiles": Steps(
        "vector<4x8xf32>",
        """
        %a$N = vector.transfer_read %m[%i, %j], %pad : memref<?x?xf32>, vector<4x8xf32>
        %b$N = arith.mulf %a$N, %x0 : vector<4x8xf32>
        %x$N = arith.addf %b$N, %x$P : vector<4x8xf32>
        vector.transfer_write %x$N, %m[%j, %i] : vector<4x8xf32>, memref<?x?xf32>""",
        ", %m: memref<?x?xf32>, %i: index, %j: index, %pad: f32",
    ),
    "matrix-tiles": Steps(
        "index",
        """
        %x$N = arith.addi %x$P, %x0 : index
        %a$N = vector.transfer_read %m[%x$P, %x0], %pad {in_bounds = [true, true]} : !m, !v
        %b$N = vector.transfer_read %m[%x0, %x$P], %pad {in_bounds = [true, true]} : !m, !v
        %c$N = vector.transfer_read %m[%x$N, %x0], %pad {in_bounds = [true, true]} : !m, !v
        %d$N = vector.contract #product %a$N, %b$N, %c$N : !v, !v into !v
        vector.transfer_write %d$N, %m[%x$N, %x0] {in_bounds = [true, true]} : !v, !m""",
        ", %m: !m, %pad: f16",
        before="""!m = memref<?x256xf16>
        !v = vector<16x16xf16>
        #product = {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
          affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
          affine_map<(m, n, k) -> (m, n)>]}""",
    ),
    "parallels": Steps("index", PARALLEL, ", %m: memref<?xindex>, %s: index"),
    "mapped-parallels": Steps("index", PARALLEL + MAPPING, ", %m: memref<?xindex>, %s: index"),
    "kernel": Steps(
        "f32",
        """
        %a$N = llvm.fmul %x$P, %x0 : f32
        %x$N = llvm.fadd %a$N, %x$P : f32""",
        before='gpu.module @m [#nvvm.target<chip = "sm_80">] {',
        dialect="llvm",
        after="}",
    ),
    "shader": Steps(
        "f32",
        """
        %t$N = gpu.thread_id x
        %a$N = memref.load %m[%t$N] : memref<?xf32>
        %x$N = arith.addf %a$N, %x$P : f32
        memref.store %x$N, %m[%t$N] : memref<?xf32>""",
        before=f"""gpu.module @m [{VULKAN}] {{
        gpu.func @k(%x0: f32, %m: memref<?xf32>) kernel
          attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<>}} {{""",
        dialect="",
        after="gpu.return } }",
    ),
    "buffers": Steps(
        "i32",
        """
        %a$N = memref.load %m[%i, %j] : !buffer
        %x$N = memref.atomic_rmw addi %x$P, %m[%i, %j] : (i32, !buffer) -> i32
        memref.store %a$N, %m[%i, %j] : !buffer""",
        ", %m: !buffer, %i: index, %j: index",
        before=f"""!buffer = memref<8x8xi32, #spirv.storage_class<StorageBuffer>>
        module attributes {{spirv.target_env = {VULKAN}}} {{""",
        after="}",
    ),
    "entry-point": Steps(
        "f32",
        """
        %x$N = spirv.FAdd %x$P, %x0 : f32""",
        before=f"""spirv.module Logical GLSL450 attributes {{spirv.target_env = {VULKAN}}} {{
        spirv.func @k(
          %x0: f32 {{spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0), Uniform>}})
          "None" attributes {{spirv.entry_point_abi = #spirv.entry_point_abi<>}} {{""",
        dialect="",
        after="spirv.Return } }",
    ),
    "program": Steps(
        "index",
        """
        %x$N = arith.addi %x$P, %x0 : index
        gpu.launch_func @m::@k blocks in (%x$N, %x0, %x0) threads in (%x0, %x0, %x0)
          args(%m : memref<?xindex>)""",
        ", %m: memref<?xindex>",
        before="""module attributes {gpu.container_module} {
        gpu.module @m {
          gpu.func @k(%m: memref<?xindex>) kernel {
            %i = gpu.thread_id x
            memref.store %i, %m[%i] : memref<?xindex>
            gpu.return
          }
        }""",
        after="}",
    ),
    "atomics": Steps(
        "f32",
        """
        %x$N = arith.mulf %x$P, %x0 : f32
        amdgpu.raw_buffer_atomic_fmax %x$N -> %m[%i] : f32 -> memref<?xf32>, i32""",
        ", %m: memref<?xf32>, %i: i32",
    ),
    "fat-buffers": Steps(
        "index",
        """
        %f$N = amdgpu.fat_raw_buffer_cast %m : memref<?xf16> to !fat
        %e$N:4 = memref.extract_strided_metadata %f$N : !fat -> !base, index, index, index
        %x$N = arith.addi %x$P, %e$N#2 : index""",
        ", %m: memref<?xf16>",
        before=FAT_TYPES,
    ),
    "masked-loads": Steps(
        "vector<4xf16>",
        """
        %k$N = arith.constant $R : index
        %i$N = arith.addi %i, %k$N : index
        %x$N = vector.maskedload %m[%i$N], %mask, %x$P
          : !fat, vector<4xi1>, vector<4xf16> into vector<4xf16>""",
        ", %m: !fat, %i: index, %mask: vector<4xi1>",
        before=FAT_TYPES,
    ),
    "tiles": Steps(
        "f32",
        """
        %t$N = memref.alloc() : memref<64x32xf32, 3>
        memref.store %x$P, %t$N[%i, %j] : memref<64x32xf32, 3>
        gpu.barrier
        %x$N = memref.load %t$N[%j, %i] : memref<64x32xf32, 3>""",
        ", %i: index, %j: index",
    ),
    "quotients": Steps(
        "f16",
        """
        %a$N = llvm.fmul %x$P, %x0 : f16
        %b$N = llvm.fadd %a$N, %x$P : f16
        %x$N = llvm.fdiv %b$N, %x0 : f16""",
        dialect="llvm",
    ),
    "edges": Steps(
        "i32",
        """
        %a$N = llvm.mul %x$P, %x0 : i32
        llvm.cond_br %c, ^end$N(%a$N : i32), ^end$N(%x0 : i32)
        ^end$N(%x$N: i32):""",
        ", %c: i1",
        dialect="llvm",
    ),
}

# Each pass, with any options, and the name of its input.
PASSES = {
    "inline": "calls",
    "mem2reg": "variables",
    "sroa": "structs",
    "sccp": "branches",
    "int-range-optimizations": "branches",
    "fold-memref-alias-ops": "views",
    "arith-expand": "divisions",
    "memref-expand": "reshapes",
    "math-expand-ops": "functions",
    "arith-emulate-unsupported-floats=source-types=bf16": "halves",
    "affine-expand-index-ops": "indices",
    "scf-forall-to-for": "foralls",
    "scf-forall-to-parallel": "foralls",
    "convert-math-to-libm": "functions",
    "amdgpu-emulate-atomics=chipset=gfx942": "atomics",
    "amdgpu-resolve-strided-metadata": "fat-buffers",
    "amdgpu-maskedload-to-load": "masked-loads",
    "nvgpu-optimize-shared-memory": "tiles",
    "llvm-optimize-for-nvvm-target": "quotients",
    "convert-vector-to-llvm": "contractions",
    "lower-vector-multi-reduction": "multi-reductions",
    "lower-vector-mask": "masked-reads",
    "convert-arith-to-spirv": "integers",
    "convert-math-to-spirv": "functions",
    "convert-index-to-spirv": "index-ops",
    "convert-ub-to-spirv": "poisons",
    "convert-cf-to-spirv": "branches",
    "convert-scf-to-spirv": "loops",
    "convert-vector-to-spirv": "lanes",
    "convert-vector-to-scf": "ragged-tiles",
    "convert-vector-to-gpu": "matrix-tiles",
    "convert-func-to-spirv": "calls",
    "convert-memref-to-spirv": "buffers",
    "map-memref-spirv-storage-class": "views",
    "convert-gpu-to-spirv": "shader",
    "spirv-lower-abi-attrs": "entry-point",
    "spirv-attach-target": "shader",
    "gpu-eliminate-barriers": "barriers",
    "gpu-launch-sink-index-computations": "launches",
    "gpu-decompose-memrefs": "launches",
    "gpu-async-region": "transfers",
    "gpu-to-llvm": "transfers",
    "gpu-map-parallel-loops": "parallels",
    "convert-parallel-loops-to-gpu": "mapped-parallels",
    "llvm-request-c-wrappers": "calls",
    "llvm-legalize-for-export": "edges",
    "set-llvm-module-datalayout=data-layout=e": "variables",
    "ensure-debug-info-scope-on-llvm-func": "variables",
    "gpu-module-to-binary=format=isa": "kernel",
    "gpu-lower-to-nvvm-pipeline=cubin-format=isa": "program",
}

PASS_INPUTS: dict[str, Callable[[int, int], Iterator[str]]] = {
    name: steps.lines for name, steps in INPUTS.items()
}


def workloads() -> Iterator[tuple[str, str, int, str]]:
    """The name, the input, its number of lines and the flag of each."""
    for flag, input in PASSES.items():
        for size, lines in SIZES.items():
            name = f"pass-{flag.partition('=')[0]}-{size}"
            yield name, input, min(lines, SHORTENED.get(input, lines)), f"--{flag}"
