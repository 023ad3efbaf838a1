// RUN: barrierc opt %s --convert-nvgpu-to-nvvm | filecheck %s

// Upstream's verifier takes this op, but its f32 values cannot be stored as f16.
// CHECK-NOT: memref.store
// CHECK: nvgpu.warpgroup.mma.store
// CHECK-NOT: memref.store
!tile = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>
func.func @narrow_store(%tile: !tile, %to: memref<64x64xf16, 3>) {
  nvgpu.warpgroup.mma.store %tile, %to : !tile to memref<64x64xf16, 3>
  return
}
