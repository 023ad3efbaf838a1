// RUN: barrierc opt %s --convert-math-to-nvvm | filecheck %s

// The library has one function, whose exponent is an i32.
// CHECK: %[[WIDE:.*]] = llvm.sext %arg1 : i16 to i32
// CHECK: llvm.call @__nv_powif(%arg0, %[[WIDE]]) : (f32, i32) -> f32
func.func @power(%base: f32, %exponent: i16) -> f32 {
  %0 = math.fpowi %base, %exponent : f32, i16
  return %0 : f32
}
