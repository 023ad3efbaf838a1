// RUN: barrierc opt --spirv-update-vce --split-input-file --verify-diagnostics %s | filecheck %s

// CHECK: requires #spirv.vce<v1.1, [NamedBarrier, Int8, Addresses, Kernel], []>
spirv.module Physical64 OpenCL attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.4, [Addresses, Linkage, NamedBarrier, Int8, Int16], []>, api=OpenCL, Intel:DiscreteGPU:7, #spirv.resource_limits<subgroup_size = 16>>} {
  spirv.func @f(%count: i32, %byte: i8) "None" {
    %0 = spirv.NamedBarrierInitialize %count : i32 -> !spirv.named_barrier
    spirv.Return
  }
}

// -----

// Memory of narrow numbers needs less than arithmetic on them.
// CHECK: requires #spirv.vce<v1.0, [StorageBuffer16BitAccess, Shader, Matrix], [SPV_KHR_16bit_storage, SPV_KHR_storage_buffer_storage_class]>
spirv.module Logical GLSL450 attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader, Linkage, StorageBuffer16BitAccess], []>, #spirv.resource_limits<>>} {
  spirv.GlobalVariable @halves : !spirv.ptr<!spirv.struct<(f16 [0])>, StorageBuffer>
}

// -----

spirv.module Physical64 OpenCL attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Addresses, NamedBarrier], []>, #spirv.resource_limits<>>} {
  spirv.func @f(%count: i32) "None" {
    // expected-error @+1 {{'spirv.NamedBarrierInitialize' requires min version v1.1 but target environment allows up to v1.0}}
    %0 = spirv.NamedBarrierInitialize %count : i32 -> !spirv.named_barrier
    spirv.Return
  }
}

// -----

// expected-error @+1 {{missing 'spirv.target_env' attribute}}
spirv.module Logical GLSL450 {
}
