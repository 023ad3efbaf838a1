// RUN: barrierc opt %s -cse -mlir-print-ir-before=cse -mlir-print-ir-after-all -o %t 2>&1 | filecheck %s
// RUN: barrierc opt %s -cse -cse -mlir-print-ir-after-all -mlir-print-ir-after-change -o %t 2>&1 | filecheck %s --check-prefix=CHANGE
// RUN: barrierc opt %s -p 'builtin.module(func.func(cse))' -mlir-print-ir-before-all -mlir-print-ir-module-scope -o %t 2>&1 | filecheck %s --check-prefix=SCOPE
// RUN: barrierc opt %s -cse -mlir-timing -o %t 2>&1 | filecheck %s --check-prefix=TIME

// CHECK:      IR Dump Before cse
// CHECK:      arith.constant
// CHECK-NEXT: arith.constant
// CHECK:      IR Dump After cse
// CHECK:      arith.constant
// CHECK-NEXT: return

// CHANGE:     IR Dump After cse
// CHANGE-NOT: IR Dump

// SCOPE:      IR Dump Before cse
// SCOPE-NEXT: module {

// TIME:      Execution time report
// TIME:      Parser
// TIME:      cse
// TIME-NEXT: Output
// TIME:      (100.0%) Total
func.func @f() -> (i32, i32) {
  %a = arith.constant 1 : i32
  %b = arith.constant 1 : i32
  return %a, %b : i32, i32
}
