// RUN: barrierc translate --serialize-spirv --split-input-file --verify-diagnostics %s

// expected-error @+1 {{module must have 'vce_triple' attribute}}
spirv.module Logical GLSL450 {
}

// -----

spirv.module Logical Vulkan requires #spirv.vce<v1.5, [Shader, VulkanMemoryModel], []> {
  spirv.func @f(%p: !spirv.ptr<i32, Workgroup>) "None" {
    // expected-error @+1 {{cannot be serialized with 'MakePointerVisible', which needs a further operand}}
    %0 = spirv.Load "Workgroup" %p ["MakePointerVisible|NonPrivatePointer"] : i32
    spirv.Return
  }
}

// -----

spirv.module Logical OpenCL requires #spirv.vce<v1.0, [Kernel], []> {
  spirv.func @f(%c: i1, %a: i32, %b: i32) "None" {
    // expected-error @+1 {{passes different values to one block}}
    spirv.BranchConditional %c, ^next(%a : i32), ^next(%b : i32)
  ^next(%x: i32):
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{unhandled attribute with name : non_writeable}}
  spirv.GlobalVariable @v {non_writeable} : !spirv.ptr<f32, Private>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  // expected-error @+1 {{'spirv.SpecConstantComposite' op leads back to itself}}
  spirv.SpecConstantComposite @a (@a) : !spirv.struct<s, (!spirv.struct<s>)>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{SPIR-V has no scalable vectors such as 'vector<[4]xf32>'}}
  spirv.GlobalVariable @lanes : !spirv.ptr<vector<[4]xf32>, Private>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @cell : !spirv.ptr<f32, Private>
  // expected-error @+1 {{names 'cell', which is not a function}}
  spirv.ExecutionMode @cell "LocalSize", 1, 1, 1
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{expected integer attribute for MatrixStride}}
  spirv.GlobalVariable @wide : !spirv.ptr<!spirv.struct<(f32 [0, MatrixStride=4294967312])>, Private>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @empty() "None" {
    // expected-error @+1 {{cannot be serialized with the empty type}}
    %0 = spirv.Constant dense<1.0> : !spirv.coopmatrix<0x8xf32, Subgroup, MatrixA>
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.func @shared_id() -> f32 "None" {
    // expected-warning @+1 {{'relaxed_precision' is left out: 'spirv.Undef' has no id of its own}}
    %0 = spirv.Undef {relaxed_precision} : f32
    spirv.ReturnValue %0 : f32
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{has an extent that does not fit 32 bits}}
  spirv.GlobalVariable @long : !spirv.ptr<!spirv.arm.tensor<4294967297xi8>, UniformConstant>
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  // expected-error @+1 {{unhandled type in serialization}}
  spirv.GlobalVariable @pairs : !spirv.ptr<!spirv.coopmatrix<8x8xvector<2xf16>, Subgroup, MatrixA>, Private>
}
