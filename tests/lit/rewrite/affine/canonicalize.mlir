// RUN: barrierc opt %s --canonicalize --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @compose
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 8 {
// CHECK-NEXT: affine.store %arg2, %arg0[%[[I]] * 2 + symbol(%arg1) + 2, %[[I]]]
func.func @compose(%m: memref<?x?xf32>, %n: index, %x: f32) {
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to %c8 {
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    affine.store %x, %m[%next * 2 + %n, %i mod 8] : memref<?x?xf32>
  }
  return
}

// CHECK-LABEL: @nested_minimum
// CHECK-NEXT: affine.min affine_map<()[s0, s1] -> (16, s1, s0)>()
// CHECK-NEXT: return
func.func @nested_minimum(%a: index, %b: index) -> index {
  %0 = affine.min affine_map<(a) -> (a, 16)>(%a)
  %1 = affine.min affine_map<(a, b) -> (a, b, b)>(%0, %b)
  return %1 : index
}

// CHECK-LABEL: @no_trips
// CHECK-NEXT: return %arg1
func.func @no_trips(%m: memref<4xf32>, %x: f32) -> f32 {
  %0 = affine.for %i = 4 to 4 iter_args(%a = %x) -> f32 {
    %v = affine.load %m[%i] : memref<4xf32>
    affine.yield %v : f32
  }
  return %0 : f32
}

// CHECK-LABEL: @digits
// CHECK-DAG: %[[HIGH:.*]] = arith.constant -2
// CHECK-DAG: %[[LOW:.*]] = arith.constant 3
// CHECK: return %[[HIGH]], %[[LOW]], %arg0
func.func @digits(%i: index) -> (index, index, index) {
  %c = arith.constant -5 : index
  %0:2 = affine.delinearize_index %c into (4) : index, index
  %1:2 = affine.delinearize_index %i into (4) : index, index
  %2 = affine.linearize_index [%1#0, %1#1] by (4) : index
  return %0#0, %0#1, %2 : index, index, index
}

// CHECK-LABEL: @unit_bases
// CHECK: %[[DIGITS:.*]]:2 = affine.delinearize_index %arg0 into (4, 8)
// CHECK-NEXT: return %c0, %[[DIGITS]]#1, %arg1
func.func @unit_bases(%i: index, %j: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %0:3 = affine.delinearize_index %i into (4, 1, 8) : index, index, index
  %1 = affine.linearize_index disjoint [%c0, %i, %j] by (3, 1, 8) : index
  return %0#1, %0#2, %1 : index, index, index
}

// CHECK-LABEL: @last_digit_is_split_alone
// CHECK-NEXT: %[[LOW:.*]]:2 = affine.delinearize_index %arg1 into (3, 5)
// CHECK-NEXT: return %arg0, %[[LOW]]#0, %[[LOW]]#1
func.func @last_digit_is_split_alone(%a: index, %b: index) -> (index, index, index) {
  %0 = affine.linearize_index disjoint [%a, %b] by (7, 15) : index
  %1:3 = affine.delinearize_index %0 into (7, 3, 5) : index, index, index
  return %1#0, %1#1, %1#2 : index, index, index
}

// CHECK-LABEL: @rejoined_digits_stay_whole
// CHECK-NEXT: %[[PARTS:.*]]:2 = affine.delinearize_index %arg0 into (7, 15)
// CHECK-NEXT: affine.linearize_index [%arg1, %[[PARTS]]#1] by (2, 15)
func.func @rejoined_digits_stay_whole(%n: index, %a: index) -> index {
  %0:3 = affine.delinearize_index %n into (7, 3, 5) : index, index, index
  %1 = affine.linearize_index [%a, %0#1, %0#2] by (2, 3, 5) : index
  return %1 : index
}
