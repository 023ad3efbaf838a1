// RUN: barrierc opt %s --math-expand-ops | filecheck %s
// RUN: not barrierc opt %s --convert-math-to-libm 2>&1 | filecheck %s --check-prefix=LIBM

// Neither C's `fmaf` nor a product and a sum would round in this mode.
// CHECK: math.fma %arg0, %arg0, %arg0 upward : f32
// CHECK-NOT: math.fma
// LIBM: error: failed to legalize operation 'math.fma'
// LIBM: help: the library's functions take no rounding mode
func.func @f(%x: f32) -> (f32, f32) {
  %0 = math.fma %x, %x, %x upward : f32
  %1 = math.fma %x, %x, %x : f32
  return %0, %1 : f32, f32
}
