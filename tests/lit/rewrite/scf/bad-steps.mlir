// A step that a pass finds to be zero or negative becomes poison, so that the loop still verifies.
// RUN: barrierc opt %s --canonicalize | filecheck %s --check-prefixes=CHECK,FOLDED
// RUN: barrierc opt %s --lower-affine | filecheck %s

// CHECK-LABEL: @applied
// CHECK: %[[STEP:.*]] = ub.poison : index
// CHECK-NEXT: scf.parallel {{.*}} step (%arg1, %[[STEP]])
func.func @applied(%m: memref<?x?xindex>, %n: index, %low: index) {
  %step = affine.apply affine_map<() -> (-2)>()
  scf.parallel (%i, %j) = (%low, %low) to (%n, %n) step (%n, %step) {
    memref.store %i, %m[%i, %j] : memref<?x?xindex>
  }
  return
}

// FOLDED-LABEL: @subtracted
// FOLDED: %[[STEP:.*]] = ub.poison : index
// FOLDED-NEXT: scf.parallel {{.*}} step (%[[STEP]])
func.func @subtracted(%m: memref<?xindex>, %n: index, %low: index) {
  %step = arith.subi %n, %n : index
  scf.parallel (%i) = (%low) to (%n) step (%step) {
    memref.store %i, %m[%i] : memref<?xindex>
  }
  return
}
