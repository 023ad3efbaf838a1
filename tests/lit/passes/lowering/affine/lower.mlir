// RUN: barrierc opt %s --lower-affine --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @loop
// CHECK: %[[END:.*]] = arith.minsi %arg1, %c9
// CHECK: scf.for %[[I:.*]] = %c0 to %[[END]] step %c3 {
// CHECK:   %[[HOLDS:.*]] = arith.cmpi sge
// CHECK:   scf.if %[[HOLDS]] {
// CHECK:     %[[AT:.*]] = arith.muli %[[I]], %c2 overflow<nsw>
// CHECK:     memref.store %arg2, %arg0[%[[AT]]] {alignment = 8 : i64}
func.func @loop(%m: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 0 to min affine_map<()[n] -> (n, 9)>()[%n] step 3 {
    affine.if affine_set<(i) : (i >= 1)>(%i) {
      affine.store %x, %m[%i * 2] {alignment = 8} : memref<?xf32>
    }
  }
  return
}

// Upstream allows "maxs" only on si8 and the like, which it then cannot lower.
// CHECK-LABEL: @reduction
// CHECK: %[[LEAST:.*]] = arith.constant -128 : i8
// CHECK: scf.parallel (%{{.*}}) = (%c0) to (%c4) step (%c1) init (%[[LEAST]]) -> i8 {
// CHECK:   %[[V:.*]] = memref.load
// CHECK:   scf.reduce(%[[V]] : i8) {
// CHECK:     arith.maxsi
func.func @reduction(%m: memref<4xi8>) -> i8 {
  %0 = affine.parallel (%i) = (0) to (4) reduce ("maxs") -> i8 {
    %v = affine.load %m[%i] : memref<4xi8>
    affine.yield %v : i8
  }
  return %0 : i8
}

// -----

func.func @negative_divisor(%i: index) -> index {
  // expected-error @+1 {{division by non-positive value is not supported}}
  %0 = affine.apply affine_map<(i) -> (i floordiv -2)>(%i)
  return %0 : index
}
