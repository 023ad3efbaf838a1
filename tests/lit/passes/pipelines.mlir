// RUN: barrierc opt %s --pass-pipeline='builtin.module(func.func(cse))' | filecheck %s
// RUN: barrierc opt %s --pass-pipeline='any(any(canonicalize{top-down=0 max-iterations=3}))' \
// RUN:   | filecheck %s --check-prefix=ANY

// CHECK-LABEL: @outer
// CHECK-NEXT: return
// ANY-NOT: arith.constant
func.func @outer() {
  %0 = arith.constant 1 : i32
  return
}

// A nested pipeline reaches only the ops directly inside its parent.
// CHECK-LABEL: @inner
// CHECK-NEXT: arith.constant
module {
  func.func @inner() {
    %0 = arith.constant 1 : i32
    return
  }
}
