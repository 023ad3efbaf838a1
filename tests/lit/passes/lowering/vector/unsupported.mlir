// RUN: not barrierc translate %s --mlir-to-llvmir 2>&1 | filecheck %s
// RUN: barrierc opt %s --convert-vector-to-llvm | filecheck %s --check-prefix=LEFT

// CHECK: --convert-vector-to-scf splits it into rows
// LEFT: vector.transfer_read
// LEFT: vector.multi_reduction
func.func @total(%m: memref<8x8xf32>, %i: index, %zero: f32) -> f32 {
  %0 = vector.transfer_read %m[%i, %i], %zero : memref<8x8xf32>, vector<2x4xf32>
  %1 = vector.multi_reduction <add>, %0, %zero [0, 1] : vector<2x4xf32> to f32
  return %1 : f32
}
