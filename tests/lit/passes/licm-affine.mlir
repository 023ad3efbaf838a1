// RUN: barrierc opt %s --loop-invariant-code-motion | filecheck %s

// CHECK-LABEL: @divisions
// CHECK-NEXT: arith.constant 4
// CHECK-NEXT: affine.apply {{.*}} {by = "literal"}
// CHECK-NEXT: affine.apply {{.*}} {by = "constant"}
// CHECK-NEXT: affine.delinearize_index {{.*}} {by = "inner constant"}
// CHECK-NEXT: scf.for
// CHECK-NEXT: affine.apply {{.*}} {by = "unknown"}
// CHECK-NEXT: affine.min
// CHECK-NEXT: affine.max
// CHECK-NEXT: affine.delinearize_index {{.*}} {by = "unknown"}
// CHECK-NEXT: affine.for
// CHECK: affine.if
// CHECK: affine.parallel
func.func @divisions(%a: index, %d: index, %n: index) {
  %four = arith.constant 4 : index
  scf.for %i = %a to %n step %four {
    %0 = affine.apply affine_map<()[a] -> (a mod 3)>()[%a] {by = "literal"}
    %1 = affine.apply affine_map<()[a, d] -> (a floordiv d)>()[%a, %four] {by = "constant"}
    %2 = affine.apply affine_map<()[a, d] -> (a mod d + 1)>()[%a, %d] {by = "unknown"}
    %3 = affine.min affine_map<()[a, d] -> (8, a ceildiv d)>()[%a, %d]
    %4 = affine.max affine_map<()[a, d] -> (a floordiv (d + 1), 0)>()[%a, %d]
    %5:2 = affine.delinearize_index %a into (%d, %four) {by = "inner constant"} : index, index
    %6:2 = affine.delinearize_index %a into (4, %d) {by = "unknown"} : index, index
    affine.for %j = 0 to affine_map<()[a, d] -> (a floordiv d)>()[%a, %d] {
    }
    affine.if affine_set<()[a, d] : (a mod d == 0)>()[%a, %d] {
    }
    affine.parallel (%j) = (0) to (symbol(%a) ceildiv symbol(%d)) {
    }
  }
  return
}
