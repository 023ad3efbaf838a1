// RUN: barrierc opt %s --convert-vector-to-llvm | filecheck %s
// RUN: barrierc opt %s --convert-vector-to-llvm=vector-transpose-lowering=shuffle1d \
// RUN:   | filecheck %s --check-prefix=SHUFFLE
// RUN: barrierc opt %s --convert-vector-to-llvm=vector-transpose-lowering=llvmintr \
// RUN:   | filecheck %s --check-prefix=MATRIX

// CHECK-COUNT-6: llvm.insertelement
// SHUFFLE: llvm.shufflevector {{.*}} [0, 3, 1, 4, 2, 5]
// MATRIX: llvm.intr.matrix.transpose %{{.*}} {columns = 2 : i32, rows = 3 : i32}
func.func @transpose(%v: vector<2x3xf32>) -> vector<3x2xf32> {
  %0 = vector.transpose %v, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  return %0 : vector<3x2xf32>
}
