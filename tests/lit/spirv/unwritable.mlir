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
