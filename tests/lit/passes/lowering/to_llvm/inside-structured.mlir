// An op that lowers to branches waits until its region may have several blocks.
// RUN: barrierc opt %s --convert-to-llvm | filecheck %s
// RUN: barrierc opt %s --convert-scf-to-cf --convert-to-llvm | filecheck %s --check-prefix=FLAT

// CHECK: scf.if
// CHECK-NEXT: memref.generic_atomic_rmw
// CHECK: cf.assert
// FLAT: llvm.cmpxchg
// FLAT: llvm.call @abort
func.func @guarded(%m: memref<i32>, %go: i1, %ok: i1) {
  scf.if %go {
    %old = memref.generic_atomic_rmw %m[] : memref<i32> {
    ^bb0(%x: i32):
      %twice = arith.addi %x, %x : i32
      memref.atomic_yield %twice : i32
    }
    cf.assert %ok, "still fine"
  }
  return
}
