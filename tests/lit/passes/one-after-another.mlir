// RUN: barrierc opt %s --convert-math-to-llvm --cse | filecheck %s
// RUN: barrierc opt %s --convert-math-to-llvm --canonicalize | filecheck %s

// The first op that a pass builds has a new value for one operand and an old one for the other.

// CHECK-LABEL: @log1p
// CHECK-NEXT: %[[ONE:.*]] = llvm.mlir.constant(1.000000e+00 : f32)
// CHECK-NEXT: %[[SUM:.*]] = llvm.fadd %[[ONE]], %arg0
// CHECK-NEXT: llvm.intr.log(%[[SUM]])
func.func @log1p(%x: f32) -> f32 {
  %0 = math.log1p %x : f32
  return %0 : f32
}
