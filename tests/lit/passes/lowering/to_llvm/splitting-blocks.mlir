// RUN: not barrierc opt %s --split-input-file --allow-unregistered-dialect --convert-scf-to-cf --convert-to-llvm > %t 2> %t.errors
// RUN: filecheck %s < %t
// RUN: filecheck %s --check-prefix=ERROR < %t.errors

// Three lowerings cut up one block.
// CHECK-LABEL: @between_assertions
// CHECK: llvm.cond_br %arg0
// CHECK: llvm.intr.stacksave
// CHECK: llvm.intr.stackrestore
// CHECK: llvm.cond_br %arg1
func.func @between_assertions(%first: i1, %second: i1) {
  cf.assert %first, "first"
  memref.alloca_scope {
    "toy.work"() : () -> ()
  }
  cf.assert %second, "second"
  return
}

// -----

// A region of several blocks needs a terminator in each, which these have not got.
func.func @conditional(%flag: i1) {
  "toy.region"() ({
    // ERROR: error: 'scf.if' op cannot become branches in a block that has no terminator
    scf.if %flag {
      "toy.work"() : () -> ()
    }
  }) : () -> ()
  return
}

// -----

// CHECK-LABEL: @scope
// CHECK: memref.alloca_scope
func.func @scope() {
  "toy.region"() ({
    memref.alloca_scope {
      "toy.work"() : () -> ()
    }
  }) : () -> ()
  return
}
