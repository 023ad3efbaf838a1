// RUN: barrierc opt %s --canonicalize | filecheck %s

// 2^24 + 2^16 + 1 rounds to a tie in f32 and then down in bf16, but up in one step.
// CHECK-LABEL: @first_is_inexact
// CHECK-NEXT: arith.sitofp %arg0 : i32 to f32
// CHECK-NEXT: arith.truncf
func.func @first_is_inexact(%n: i32) -> bf16 {
  %wide = arith.sitofp %n : i32 to f32
  %narrow = arith.truncf %wide : f32 to bf16
  return %narrow : bf16
}

// f32 has 24 bits of precision, which a signed i25 fits and an unsigned one does not.
// CHECK-LABEL: @at_the_limit
// CHECK-NEXT: arith.sitofp %arg0 : vector<2xi25> to vector<2xbf16>
// CHECK-NEXT: arith.uitofp %arg0 : vector<2xi25> to vector<2xf32>
// CHECK-NEXT: arith.truncf
func.func @at_the_limit(%n: vector<2xi25>) -> (vector<2xbf16>, vector<2xbf16>) {
  %signed = arith.sitofp %n : vector<2xi25> to vector<2xf32>
  %0 = arith.truncf %signed : vector<2xf32> to vector<2xbf16>
  %unsigned = arith.uitofp %n : vector<2xi25> to vector<2xf32>
  %1 = arith.truncf %unsigned : vector<2xf32> to vector<2xbf16>
  return %0, %1 : vector<2xbf16>, vector<2xbf16>
}
