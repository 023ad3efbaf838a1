// RUN: barrierc opt %s --convert-math-to-llvm | filecheck %s
// RUN: barrierc opt %s --convert-math-to-llvm | barrierc run - | filecheck %s --check-prefix=RESULT
// RUN: barrierc opt %s --convert-to-llvm --reconcile-unrealized-casts -o %t
// RUN: not barrierc translate %t --mlir-to-llvmir 2>&1 | filecheck %s --check-prefix=REFUSED

func.func @main() {
  %one = arith.constant 1.0 : f32
  %tiny = arith.constant 1.0e-10 : f32
  // CHECK: llvm.intr.experimental.constrained.fma %{{.*}} tonearest ignore : f32
  %near = math.fma %tiny, %tiny, %one to_nearest_even : f32
  // CHECK: llvm.intr.experimental.constrained.fma %{{.*}} upward ignore : f32
  // REFUSED: error: {{.*}}cannot be made to round 'upward' in LLVM IR
  %up = math.fma %tiny, %tiny, %one upward : f32
  %near_bits = arith.bitcast %near : f32 to i32
  %up_bits = arith.bitcast %up : f32 to i32
  // RESULT: 1065353216
  vector.print %near_bits : i32
  // RESULT: 1065353217
  vector.print %up_bits : i32
  return
}
