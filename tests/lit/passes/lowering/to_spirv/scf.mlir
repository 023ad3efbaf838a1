// RUN: barrierc opt %s --convert-scf-to-spirv | filecheck %s

// A loop that may run no times gives its initial value.
// CHECK-LABEL: @maybe_empty
func.func @maybe_empty(%n: index, %step: index, %x: f32) -> f32 {
  // CHECK-NEXT: %[[RESULT:.*]] = spirv.Variable : !spirv.ptr<f32, Function>
  // CHECK-NEXT: spirv.Store "Function" %[[RESULT]], %arg2
  // CHECK-NEXT: spirv.mlir.loop control(Unroll) {
  // CHECK-NEXT: spirv.Branch ^bb1(%arg1, %arg2 : i32, f32)
  // CHECK: spirv.ULessThan %{{.*}}, %arg0
  %r = scf.for unsigned %i = %step to %n step %step iter_args(%a = %x) -> f32 {
    // CHECK: %[[B:.*]] = spirv.FMul
    // CHECK-NEXT: spirv.Store "Function" %[[RESULT]], %[[B]]
    %b = arith.mulf %a, %x : f32
    scf.yield %b : f32
  } {spirv.loop_control = #spirv.loop_control<Unroll>}
  // CHECK: spirv.Load "Function" %[[RESULT]]
  return %r : f32
}

// CHECK-LABEL: @choices
func.func @choices(%c: i1, %n: index, %x: f32, %y: f32) -> f32 {
  // CHECK: spirv.Switch %arg1 : i32, [
  // CHECK-NEXT: default: ^bb2,
  // CHECK-NEXT: 7: ^bb1
  %r = scf.index_switch %n -> f32
  case 7 {
    // CHECK: spirv.mlir.selection control(Flatten) {
    // CHECK-NEXT: spirv.BranchConditional %arg0, ^bb1, ^bb2
    %s = scf.if %c -> f32 {
      scf.yield %x : f32
    } else {
      scf.yield %y : f32
    } {spirv.selection_control = #spirv.selection_control<Flatten>}
    scf.yield %s : f32
  }
  default {
    scf.yield %y : f32
  }
  return %r : f32
}

// CHECK-LABEL: @until
func.func @until(%n: index, %m: index) -> index {
  // CHECK: ^bb1(%[[I:.*]]: i32):
  // CHECK: spirv.Store "Function" %{{.*}}, %[[I]]
  // CHECK-NEXT: spirv.BranchConditional %{{.*}}, ^bb2(%[[I]] : i32), ^bb3
  %r = scf.while (%i = %n) : (index) -> index {
    %c = index.cmp slt(%i, %m)
    scf.condition(%c) %i : index
  } do {
  ^body(%i: index):
    %next = index.add %i, %n
    scf.yield %next : index
  }
  return %r : index
}

// The i8 that would hold its result cannot be returned without Int8.
// CHECK-LABEL: func.func @small_float
func.func @small_float(%x: f8E3M4) -> f8E3M4 {
  // CHECK-NEXT: return
  return %x : f8E3M4
}
