// RUN: barrierc compile %s | filecheck %s

// The chip has no such instruction, which is no reason to refuse the op.
// CHECK: fadd <2 x half>
// CHECK: @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i32
gpu.module @m [#rocdl.target<chip = "gfx1030">] {
  gpu.func @k(%m: memref<8xf16>, %x: vector<2xf16>, %i: i32) kernel {
    %old = amdgpu.raw_buffer_atomic_fadd %x -> %m[%i] : vector<2xf16> -> memref<8xf16>, i32
    gpu.return
  }
}
