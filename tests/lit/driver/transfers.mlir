// RUN: barrierc compile %s --target sm_80 --emit llvm | filecheck %s
// RUN: barrierc compile %s --target gfx942 --emit llvm | filecheck %s

// A tile is moved in registers, with no stack buffer.
// CHECK: define {{.*}} @transpose
// CHECK-NOT: alloca
// CHECK-COUNT-2: @llvm.masked.load.v4f32
// CHECK-COUNT-4: @llvm.masked.store.v2f32
gpu.module @kernels {
  gpu.func @transpose(%from: memref<?x?xf32>, %to: memref<?x?xf32>, %i: index) kernel {
    %zero = arith.constant 0.0 : f32
    %0 = vector.transfer_read %from[%i, %i], %zero : memref<?x?xf32>, vector<2x4xf32>
    vector.transfer_write %0, %to[%i, %i] {permutation_map = affine_map<(i, j) -> (j, i)>}
      : vector<2x4xf32>, memref<?x?xf32>
    gpu.return
  }
}
