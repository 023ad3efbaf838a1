// RUN: barrierc compile --target spirv %s -o %t.spv
// RUN: barrierc translate --deserialize-spirv %t.spv | filecheck %s
// RUN: sed 's/Workgroup/StorageBuffer/g' %s | barrierc compile --target spirv | barrierc translate --deserialize-spirv | filecheck %s --check-prefix=BUFFER
// RUN: sed 's/GLSL450 {/GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage], []> {/' %s | not barrierc compile --target spirv 2>&1 | filecheck %s --check-prefix=STATED

// CHECK: #spirv.vce<v1.0, [VariablePointers, Shader, Linkage,
// BUFFER: #spirv.vce<v1.0, [VariablePointersStorageBuffer, Shader, Linkage,
// STATED: error: 'spirv.Select' requires at least one capability in [VariablePointers]
!cell = !spirv.ptr<f32, Workgroup>
spirv.module Logical GLSL450 {
  spirv.func @either(%which: i1, %a: !cell, %b: !cell) -> f32 "None" {
    %p = spirv.Select %which, %a, %b : i1, !cell
    %x = spirv.Load "Workgroup" %p : f32
    spirv.ReturnValue %x : f32
  }
}
