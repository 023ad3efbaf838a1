// RUN: barrierc opt %s --split-input-file --verify-diagnostics --verify-roundtrip | filecheck %s

// CHECK-LABEL: func.func @branches
// CHECK-NEXT:    cf.assert %arg0, "must hold"
// CHECK-NEXT:    cf.cond_br %arg0 weights([9, 1]), ^bb1, ^bb2(%arg1 : i8)
// CHECK:         cf.switch %arg1 : i8, [
// CHECK-NEXT:      default: ^bb3,
// CHECK-NEXT:      3: ^bb2(%arg1 : i8),
// CHECK-NEXT:      255: ^bb3
// CHECK-NEXT:    ]
// CHECK:         cf.br ^bb3
func.func @branches(%flag: i1, %n: i8) {
  cf.assert %flag, "must hold"
  cf.cond_br %flag weights([9, 1]), ^choose, ^one(%n : i8)
^choose:
  cf.switch %n : i8, [default: ^done, 3: ^one(%n : i8), -1: ^done]
^one(%m: i8):
  cf.br ^done
^done:
  return
}

// -----
func.func @too_few_arguments() {
  // expected-error @+1 {{branch has 0 operands for successor #0, but target block has 1}}
  cf.br ^next
^next(%x: i32):
  return
}
