// RUN: barrierc opt %s --split-input-file --inline | filecheck %s
// RUN: barrierc opt %s --split-input-file --inline=inlining-threshold=0 | filecheck %s --check-prefix=NONE

// Calls of calls are inlined, the result is simplified, and private functions go.
// CHECK-NOT: @twice
// CHECK-LABEL: func.func @nested
// CHECK-NEXT: arith.constant 12
// CHECK-NEXT: return
// NONE: call @four_times
func.func private @twice(%x: i32) -> i32 {
  %0 = arith.addi %x, %x : i32
  return %0 : i32
}
func.func private @four_times(%x: i32) -> i32 {
  %0 = call @twice(%x) : (i32) -> i32
  %1 = call @twice(%0) : (i32) -> i32
  return %1 : i32
}
func.func @nested() -> i32 {
  %c = arith.constant 3 : i32
  %0 = call @four_times(%c) : (i32) -> i32
  return %0 : i32
}

// -----

func.func private @effect()
func.func private @branching(%c: i1) {
  cf.cond_br %c, ^yes, ^no
^yes:
  call @effect() : () -> ()
  return
^no:
  return
}
// A region of one block cannot take branches.
// CHECK-LABEL: func.func @blocks
// CHECK-NEXT: cf.cond_br
// CHECK: scf.if
// CHECK-NEXT: call @branching
func.func @blocks(%c: i1, %d: i1) {
  call @branching(%c) : (i1) -> ()
  scf.if %d {
    func.call @branching(%c) : (i1) -> ()
  }
  return
}

// -----

// CHECK-LABEL: func.func @recursive
// CHECK-NEXT: call @recursive
func.func @recursive() {
  call @recursive() : () -> ()
  return
}

// -----

spirv.module Logical GLSL450 {
  spirv.func @discard() "None" {
    spirv.Kill
  }
  // CHECK-LABEL: spirv.func @shader
  // CHECK-NEXT: spirv.FunctionCall @discard
  spirv.func @shader() "None" {
    spirv.FunctionCall @discard() : () -> ()
    spirv.Return
  }
}
