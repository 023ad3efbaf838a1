// RUN: barrierc run %s | filecheck %s
// RUN: barrierc opt %s --convert-vector-to-llvm | barrierc run - | filecheck %s

// CHECK: ( 10, 11, 13, 16 )
// CHECK-NEXT: 16
func.func @main() {
  %v = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %start = arith.constant dense<10> : vector<i32>
  %sums, %last = vector.scan <add>, %v, %start {inclusive = false, reduction_dim = 0}
    : vector<4xi32>, vector<i32>
  vector.print %sums : vector<4xi32>
  %total = vector.extract %last[] : i32 from vector<i32>
  vector.print %total : i32
  return
}
