// RUN: barrierc opt %s | barrierc opt | FileCheck %s

// Decimal literals keep all the bits, and all the range, of floats wider than f64.

// CHECK: a = 1.000000e-01 : f128
// CHECK-SAME: b = -1.00000000000000000011 : f80
// CHECK-SAME: c = 1.000000e+400 : f128
// CHECK-SAME: d = dense<[1.000000e-4000, -0.000000e+00]> : tensor<2xf80>
// CHECK-SAME: e = 0x7FFF0000000000000000000000000000 : f128
func.func private @literals() attributes {
  a = 0.1 : f128,
  b = -1.0000000000000000001 : f80,
  c = 1.E400 : f128,
  d = dense<[1.0e-4000, -1.0e-99999999999]> : tensor<2xf80>,
  e = 1.0e99999999999 : f128
}
