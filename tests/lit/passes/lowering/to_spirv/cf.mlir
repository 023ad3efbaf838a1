// RUN: barrierc opt %s --convert-cf-to-spirv --convert-ub-to-spirv --reconcile-unrealized-casts \
// RUN:   | filecheck %s

// CHECK-LABEL: @branches
func.func @branches(%c: i1) {
  // CHECK-NEXT: %[[ANY:.*]] = spirv.Undef : i32
  %any = ub.poison : index
  // CHECK-NEXT: spirv.BranchConditional %arg0 [9, 1], ^bb1(%[[ANY]] : i32), ^bb2
  cf.cond_br %c weights([9, 1]), ^again(%any : index), ^never
// CHECK-NEXT: ^bb1(%[[I:.*]]: i32):
^again(%i: index):
  // CHECK-NEXT: spirv.Branch ^bb1(%[[I]] : i32)
  cf.br ^again(%i : index)
^never:
  // CHECK: spirv.Unreachable
  ub.unreachable
}

// CHECK-LABEL: @never_called
func.func @never_called() {
  // CHECK-NEXT: ub.unreachable
  ub.unreachable
}
