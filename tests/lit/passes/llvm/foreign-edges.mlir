// RUN: barrierc opt %s --llvm-legalize-for-export | filecheck %s

// A SPIR-V function can hold no llvm.br, so its edges stay.
// CHECK: spirv.BranchConditional %arg0, ^bb1(%arg1 : i32), ^bb1(%arg2 : i32)
module { spirv.module Logical GLSL450 {
  spirv.func @f(%c: i1, %a: i32, %b: i32) "None" {
    spirv.BranchConditional %c, ^end(%a : i32), ^end(%b : i32)
  ^end(%x: i32):
    spirv.Return
  }
} }

// Nor can an llvm.br pass an index.
// CHECK: cf.cond_br %arg0, ^bb1(%arg1 : index), ^bb1(%arg2 : index)
func.func @g(%c: i1, %a: index, %b: index) {
  cf.cond_br %c, ^end(%a : index), ^end(%b : index)
^end(%x: index):
  return
}
