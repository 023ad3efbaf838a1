// `compile` refuses an atomic that the chip lacks, and names the pass that stands in for it.
// RUN: not barrierc compile %s 2>&1 | filecheck %s --check-prefix=LACKS
// RUN: not barrierc compile %s --target gfx908 2>&1 | filecheck %s --check-prefix=RESULT
// RUN: not barrierc compile %s --target gfx942 2>&1 | filecheck %s --check-prefix=TYPE
// RUN: barrierc compile %s --target gfx1200 | filecheck %s --check-prefix=HAS
// RUN: barrierc opt %s --amdgpu-emulate-atomics=chipset=gfx1030 | barrierc compile | filecheck %s

// CHECK: fadd <2 x half>
// CHECK: @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i32
// HAS: @llvm.amdgcn.raw.ptr.buffer.atomic.fadd.v2f16
// HAS: @llvm.amdgcn.raw.ptr.buffer.atomic.fmax.f32
gpu.module @m [#rocdl.target<chip = "gfx1030">] {
  gpu.func @k(%m: memref<8xf16>, %n: memref<8xf32>, %x: vector<2xf16>, %y: f32, %i: i32) kernel {
    // LACKS: compiled-atomics.mlir:{{[0-9]+}}:12: error: 'amdgpu.raw_buffer_atomic_fadd' op is not supported on gfx1030 with 'vector<2xf16>'
    // LACKS: help: --amdgpu-emulate-atomics=chipset=gfx1030 turns it into a loop
    // RESULT: compiled-atomics.mlir:{{[0-9]+}}:12: error: 'amdgpu.raw_buffer_atomic_fadd' op gives no result on gfx908
    %old = amdgpu.raw_buffer_atomic_fadd %x -> %m[%i] : vector<2xf16> -> memref<8xf16>, i32
    amdgpu.raw_buffer_store %old -> %m[%i] : vector<2xf16> -> memref<8xf16>, i32
    // TYPE: compiled-atomics.mlir:{{[0-9]+}}:12: error: 'amdgpu.raw_buffer_atomic_fmax' op is not supported on gfx942 with 'f32'
    %max = amdgpu.raw_buffer_atomic_fmax %y -> %n[%i] : f32 -> memref<8xf32>, i32
    gpu.return
  }
}
