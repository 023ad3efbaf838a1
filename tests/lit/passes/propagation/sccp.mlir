// RUN: barrierc opt %s --split-input-file --sccp | filecheck %s

// The value stays 1 only because the branch that would change it is never taken.
// CHECK-LABEL: func.func @loop
// CHECK: %[[ONE:.*]] = arith.constant 1 : i32
// CHECK: return %[[ONE]]
func.func @loop(%again: i1, %other: i32) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  %same = arith.cmpi eq, %x, %one : i32
  cf.cond_br %same, ^tail(%x : i32), ^change
^change:
  cf.br ^tail(%other : i32)
^tail(%y: i32):
  cf.cond_br %again, ^head(%y : i32), ^end
^end:
  return %y : i32
}

// -----

// CHECK-LABEL: func.func private @square
// CHECK: arith.constant 49
func.func private @square(%x: i32) -> i32 {
  %0 = arith.muli %x, %x : i32
  return %0 : i32
}
// CHECK-LABEL: func.func @through_calls
// CHECK: %[[SQUARE:.*]] = arith.constant 49
// CHECK: return %[[SQUARE]]
func.func @through_calls(%c: i1) -> i32 {
  %seven = arith.constant 7 : i32
  %0 = scf.if %c -> i32 {
    scf.yield %seven : i32
  } else {
    %again = arith.constant 7 : i32
    scf.yield %again : i32
  }
  %1 = call @square(%0) : (i32) -> i32
  return %1 : i32
}

// -----

llvm.func weak @replaceable() -> i32 {
  %0 = llvm.mlir.constant(1 : i32) : i32
  llvm.return %0 : i32
}
// CHECK-LABEL: llvm.func @linked
// CHECK-NEXT: %[[RESULT:.*]] = llvm.call
// CHECK-NEXT: llvm.return %[[RESULT]]
llvm.func @linked() -> i32 {
  %0 = llvm.call @replaceable() : () -> i32
  llvm.return %0 : i32
}

// -----

// CHECK-LABEL: func.func @poison
// CHECK-NEXT: %[[POISON:.*]] = ub.poison
// CHECK: return %[[POISON]]
func.func @poison() -> i32 {
  %0 = ub.poison : i32
  cf.br ^end(%0 : i32)
^end(%x: i32):
  return %x : i32
}
