// RUN: barrierc translate -no-implicit-module -test-spirv-roundtrip %s | filecheck %s
// RUN: barrierc translate -no-implicit-module -serialize-spirv -deserialize-spirv %s | filecheck %s
// RUN: rm -rf %t && mkdir %t
// RUN: barrierc translate -serialize-spirv -spirv-save-validation-files-with-prefix=%t/module %s -o %t/out
// RUN: cmp %t/out %t/module0.spv
// RUN: barrierc translate -deserialize-spirv %t/out | filecheck %s
// RUN: not barrierc opt %t/out 2>&1 | filecheck %s --check-prefix=BINARY

// CHECK:  spirv.func @f() "None"
// BINARY: error: the input is a SPIR-V binary, not MLIR text
// BINARY: help: read it with 'barrierc translate --deserialize-spirv'
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @f() "None" {
    spirv.Return
  }
}
