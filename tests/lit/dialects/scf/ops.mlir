// RUN: barrierc opt %s --verify-roundtrip | filecheck %s

// CHECK-LABEL: @sequential
func.func @sequential(%n: i32, %i: index, %c: i1, %x: f32) {
  // CHECK: scf.for unsigned %arg4 = %arg0 to %arg0 step %arg0 iter_args(%arg5 = %arg3) -> (f32) : i32 {
  %0 = scf.for unsigned %k = %n to %n step %n iter_args(%a = %x) -> f32 : i32 {
    // CHECK: scf.if %arg2 -> (f32) {
    %1 = scf.if %c -> f32 {
      scf.yield %a : f32
    } else {
      scf.yield %x : f32
    }
    scf.yield %1 : f32
  } {note}
  // CHECK: } {note}
  // CHECK: scf.while (%arg4 = %arg3) : (f32) -> i32 {
  // CHECK-NEXT: scf.condition(%arg2) %arg0 : i32
  %2 = scf.while (%a = %x) : (f32) -> i32 {
    scf.condition(%c) %n : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %x : f32
  }
  // CHECK: scf.execute_region -> f32 no_inline {
  %3 = scf.execute_region -> f32 no_inline {
    cf.br ^last
  ^last:
    scf.yield %x : f32
  }
  // CHECK: scf.index_switch %arg1
  // CHECK-NEXT: case -1 {
  // CHECK: default {
  scf.index_switch %i
  case -1 { scf.yield }
  default { }
  return
}

// CHECK-LABEL: @parallel
func.func @parallel(%i: index, %x: f32, %t: tensor<4xf32>) {
  // CHECK: scf.parallel (%arg3) = (%arg0) to (%arg0) step (%arg0) init (%arg1) -> f32 {
  // CHECK-NEXT: scf.reduce(%arg1 : f32) {
  %0 = scf.parallel (%k) = (%i) to (%i) step (%i) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  // CHECK: scf.forall (%arg3, %arg4) in (4, %arg0) {
  // CHECK-NEXT: }
  scf.forall (%a, %b) = (0, 0) to (4, %i) step (1, 1) {
  }
  // CHECK: scf.forall (%arg3) = (1) to (9) step (2) shared_outs(%arg4 = %arg2) -> (tensor<4xf32>) {
  // CHECK-NEXT: scf.forall.in_parallel {
  %1 = scf.forall (%a) = (1) to (9) step (2) shared_outs(%o = %t) -> tensor<4xf32> {
    scf.forall.in_parallel {
    }
  }
  return
}
