// RUN: barrierc opt %s --spirv-lower-abi-attrs | filecheck %s
// RUN: barrierc compile %s --target spirv -o %t.spv && spirv-val --target-env vulkan1.1 %t.spv

!buffer = !spirv.ptr<!spirv.struct<(f32, !spirv.array<2 x vector<3xf32>>)>, StorageBuffer>

// CHECK: @k_arg_0 bind(0, 3) : {{.*}}(f32 [0], !spirv.array<2 x vector<3xf32>, stride=16> [16])
// CHECK: @k_arg_1 bind(1, 0) : !spirv.ptr<!spirv.struct<(i32 [0])>, StorageBuffer>
// CHECK: spirv.func @k() "None" {
// CHECK: spirv.INotEqual
// An input that only a callee reads is listed too.
// CHECK: spirv.EntryPoint "GLCompute" @k, @id{{$}}
// CHECK: spirv.ExecutionMode @k "LocalSize", 8, 2, 1
spirv.module Logical GLSL450 attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>
} {
  spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.func @callee() "None" {
    %p = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi32>, Input>
    %v = spirv.Load "Input" %p : vector<3xi32>
    spirv.Return
  }
  spirv.func @k(
      %m: !buffer {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 3)>},
      %flag: i1 {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 0), StorageBuffer>}) "None"
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} {
    %one = spirv.Constant 1 : i32
    %p = spirv.AccessChain %m[%one]
      : !buffer, i32 -> !spirv.ptr<!spirv.array<2 x vector<3xf32>>, StorageBuffer>
    spirv.FunctionCall @callee() : () -> ()
    spirv.Return
  }
}
