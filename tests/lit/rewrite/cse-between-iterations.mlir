// RUN: barrierc opt %s --canonicalize=cse-between-iterations | FileCheck %s
// RUN: barrierc opt %s --canonicalize | FileCheck %s --check-prefix=WITHOUT

// The difference folds only once its operands are one value.

// CHECK: %[[ZERO:.*]] = arith.constant 0 : i32
// CHECK-NEXT: return %[[ZERO]]
// WITHOUT: arith.subi
func.func @twice(%a: i32, %b: i32) -> i32 {
  %x = arith.muli %a, %b : i32
  %y = arith.muli %a, %b : i32
  %difference = arith.subi %x, %y : i32
  return %difference : i32
}
