// RUN: barrierc opt --split-input-file --no-implicit-module %s | barrierc translate --split-input-file --no-implicit-module --test-spirv-roundtrip | filecheck %s

// What is too young for the spirv-val of some distributions.

spirv.module Logical Vulkan requires #spirv.vce<v1.6, [Shader, Linkage, VulkanMemoryModel, ReplicatedCompositesEXT, CooperativeMatrixKHR, TensorsARM, BFloat16TypeKHR, CacheControlsINTEL], [SPV_EXT_replicated_composites, SPV_KHR_cooperative_matrix, SPV_ARM_tensors, SPV_KHR_bfloat16, SPV_INTEL_cache_controls]> {
  // CHECK: spirv.EXT.SpecConstantCompositeReplicate @gains (@gain) : vector<4xbf16>
  spirv.SpecConstant @gain = 2.0 : bf16
  spirv.EXT.SpecConstantCompositeReplicate @gains (@gain) : vector<4xbf16>
  spirv.func @rows() -> !spirv.array<2 x vector<3xi32>> "None" {
    // CHECK: spirv.Variable {cache_control_load_intel = [#spirv.cache_control_load_intel<cache_level = 1, load_cache_control = Streaming>]}
    %0 = spirv.Variable {cache_control_load_intel = [#spirv.cache_control_load_intel<cache_level = 1, load_cache_control = Streaming>]} : !spirv.ptr<f32, Function>
    // CHECK: spirv.KHR.CooperativeMatrixLength : !spirv.coopmatrix<4x8xf32, Subgroup, MatrixB>
    %1 = spirv.KHR.CooperativeMatrixLength : !spirv.coopmatrix<4x8xf32, Subgroup, MatrixB>
    // CHECK: spirv.EXT.ConstantCompositeReplicate [9 : i32] : !spirv.array<2 x vector<3xi32>>
    %2 = spirv.EXT.ConstantCompositeReplicate [9 : i32] : !spirv.array<2 x vector<3xi32>>
    spirv.ReturnValue %2 : !spirv.array<2 x vector<3xi32>>
  }
  spirv.func @table() -> !spirv.arm.tensor<2x2xi32> "None" {
    // CHECK: spirv.Constant dense<[{{.}}1, 2], [3, 4]]> : !spirv.arm.tensor<2x2xi32>
    %0 = spirv.Constant dense<[[1, 2], [3, 4]]> : !spirv.arm.tensor<2x2xi32>
    spirv.ReturnValue %0 : !spirv.arm.tensor<2x2xi32>
  }
}

// -----

spirv.module Physical64 OpenCL requires #spirv.vce<v1.0, [Kernel, Addresses, Linkage, MaskedGatherScatterINTEL], [SPV_INTEL_masked_gather_scatter]> {
  // CHECK: spirv.func @gathers(%{{.*}}: !spirv.ptr<vector<2x!spirv.ptr<f32, CrossWorkgroup>>, Function>)
  spirv.func @gathers(%places: !spirv.ptr<vector<2x!spirv.ptr<f32, CrossWorkgroup>>, Function>) "None" {
    spirv.Return
  }
}
