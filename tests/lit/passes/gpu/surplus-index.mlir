// The verifier lets a matrix load have any number of indices, and none may be dropped.
// RUN: not barrierc opt %s --convert-gpu-to-nvvm 2>&1 | filecheck %s
// RUN: not barrierc check %s --block 32 2>&1 | filecheck %s
// RUN: not barrierc opt %s --convert-gpu-to-spirv 2>&1 | filecheck %s --check-prefix=SPIRV

// CHECK: 2 indices are too many for 'memref<256xf16>'
// SPIRV: needs one index for each dimension
module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.3, [Shader, Float16, StorageBuffer16BitAccess, CooperativeMatrixKHR],
             [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k(%m: memref<256xf16>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [32, 1, 1]>} {
      %i = arith.constant 0 : index
      %tile = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index}
          : memref<256xf16> -> !gpu.mma_matrix<16x16xf16, "COp">
      gpu.subgroup_mma_store_matrix %tile, %m[%i] {leadDimension = 16 : index}
          : !gpu.mma_matrix<16x16xf16, "COp">, memref<256xf16>
      gpu.return
    }
  }
}
