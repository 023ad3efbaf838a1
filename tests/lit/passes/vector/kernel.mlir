// RUN: barrierc compile %s --target sm_80 | filecheck %s
// RUN: barrierc compile %s --target gfx942 | filecheck %s
// RUN: sed s/f16/f8E4M3FNUZ/g %s | barrierc compile - --target gfx942 | filecheck %s --check-prefix=FP8
// RUN: barrierc opt %s --lower-vector-multi-reduction | barrierc check - --block 32 \
// RUN:   | filecheck %s --check-prefix=CLEAN

// Each thread multiplies two tiles of its own, and keeps each row's largest lane.
// CHECK-COUNT-4: call float @llvm.vector.reduce.fadd.v2f32
// CHECK: call <2 x float> @llvm.maximum.v2f32
// FP8: @llvm.amdgcn.cvt.pk.f32.fp8
// CLEAN: clean
gpu.module @kernels {
  gpu.func @row_maxima(%in: memref<32x4xf16>, %out: memref<32x2xf32>) kernel {
    %c0 = arith.constant 0 : index
    %zeros = arith.constant dense<0.0> : vector<2x2xf32>
    %t = gpu.thread_id x
    %row = vector.load %in[%t, %c0] : memref<32x4xf16>, vector<4xf16>
    %tile = vector.shape_cast %row : vector<4xf16> to vector<2x2xf16>
    %square = vector.contract {
      indexing_maps = [
        affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>
      ],
      iterator_types = ["parallel", "parallel", "reduction"]
    } %tile, %tile, %zeros : vector<2x2xf16>, vector<2x2xf16> into vector<2x2xf32>
    %old = vector.load %out[%t, %c0] : memref<32x2xf32>, vector<2xf32>
    %new = vector.multi_reduction <maximumf>, %square, %old [1] : vector<2x2xf32> to vector<2xf32>
    vector.store %new, %out[%t, %c0] : memref<32x2xf32>, vector<2xf32>
    gpu.return
  }
}
