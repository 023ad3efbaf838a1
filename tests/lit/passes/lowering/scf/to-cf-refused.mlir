// RUN: not barrierc opt %s --convert-scf-to-cf --verify-each=false 2>&1 | filecheck %s

// CHECK: :6:3: error: 'affine.for' op expects region #0 to have 0 or 1 blocks
// CHECK: help: lower 'affine.for' before the scf ops in it
func.func @branch_in_a_loop(%flag: i1, %m: memref<4xi1>) {
  affine.for %i = 0 to 4 {
    scf.if %flag {
      memref.store %flag, %m[%i] : memref<4xi1>
    }
  }
  return
}
