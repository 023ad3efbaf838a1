// RUN: barrierc opt %s --loop-invariant-code-motion | filecheck %s

// The division might trap, and the load might see the store.
// CHECK-LABEL: @nest
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divui
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.store
func.func @nest(%a: index, %n: index, %m: memref<?xindex>) {
  scf.for %i = %a to %n step %a {
    scf.for %j = %a to %n step %a {
      %0 = arith.muli %a, %n : index
      %1 = arith.addi %0, %i : index
      %2 = arith.divui %a, %n : index
      %3 = memref.load %m[%2] : memref<?xindex>
      memref.store %3, %m[%1] : memref<?xindex>
    }
  }
  return
}
