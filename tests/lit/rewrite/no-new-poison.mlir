// Rewrites that upstream makes although they change what a program computes.
// RUN: barrierc opt %s --canonicalize | filecheck %s

// x + -5 wraps, unsigned, for every x that the original accepts.
// CHECK-LABEL: @offset_below_zero
// CHECK: arith.addi %arg0, %c-5_i32 : i32
func.func @offset_below_zero(%x: i32) -> i32 {
  %c2 = arith.constant 2 : i32
  %c7 = arith.constant 7 : i32
  %0 = arith.subi %x, %c7 overflow<nuw> : i32
  %1 = arith.addi %0, %c2 overflow<nuw> : i32
  return %1 : i32
}

// -100 + 100 + 100 is fine, but -100 + -56 overflows.
// CHECK-LABEL: @offset_that_wraps
// CHECK: arith.addi %arg0, %c-56_i8 : i8
func.func @offset_that_wraps(%x: i8) -> i8 {
  %c = arith.constant 100 : i8
  %0 = arith.addi %x, %c overflow<nsw> : i8
  %1 = arith.addi %0, %c overflow<nsw> : i8
  return %1 : i8
}

// Nothing was promised of the top 32 bits.
// CHECK-LABEL: @promise_about_fewer_bits
// CHECK-NEXT: arith.trunci %arg0 : i64 to i8
func.func @promise_about_fewer_bits(%x: i64) -> i8 {
  %0 = arith.trunci %x : i64 to i32
  %1 = arith.trunci %0 overflow<nuw> : i32 to i8
  return %1 : i8
}

// Rounding downward, 0 - 0 is -0.
// CHECK-LABEL: @zero_downward
// CHECK: arith.subf
func.func @zero_downward(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.subf %x, %zero downward : f32
  return %0 : f32
}

// Unsigned, 1 - 2 is above zero though 1 is not above 2.
// CHECK-LABEL: @unsigned_difference
// CHECK: index.sub
func.func @unsigned_difference(%x: index, %y: index) -> i1 {
  %zero = index.constant 0
  %0 = index.sub %x, %y
  %1 = index.cmp ugt(%0, %zero)
  return %1 : i1
}

// The i16 is never negative, but the i8 may be.
// CHECK-LABEL: @promise_about_more_bits
// CHECK-NEXT: arith.extui %arg0 : i8 to i32
func.func @promise_about_more_bits(%x: i8) -> i32 {
  %0 = arith.extui %x : i8 to i16
  %1 = arith.extui %0 nneg : i16 to i32
  return %1 : i32
}

// -1 * 16 * 8 is fine, but -1 * -128 overflows.
// CHECK-LABEL: @factor_that_wraps
// CHECK: arith.muli %arg0, %c-128_i8 : i8
func.func @factor_that_wraps(%x: i8) -> i8 {
  %c16 = arith.constant 16 : i8
  %c8 = arith.constant 8 : i8
  %0 = arith.muli %x, %c16 overflow<nsw> : i8
  %1 = arith.muli %0, %c8 overflow<nsw> : i8
  return %1 : i8
}
