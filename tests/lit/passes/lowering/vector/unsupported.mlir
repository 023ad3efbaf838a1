// RUN: not barrierc compile %s --target host 2>&1 | filecheck %s
// RUN: barrierc opt %s --convert-vector-to-llvm | filecheck %s --check-prefix=LEFT

// CHECK: multi-dimensional transfers are not supported yet
// LEFT: vector.transfer_read
// LEFT: vector.multi_reduction
func.func @total(%m: memref<8x8xf32>, %i: index, %zero: f32) -> f32 {
  %0 = vector.transfer_read %m[%i, %i], %zero : memref<8x8xf32>, vector<2x4xf32>
  %1 = vector.multi_reduction <add>, %0, %zero [0, 1] : vector<2x4xf32> to f32
  return %1 : f32
}
