// RUN: barrierc opt %s --convert-func-to-llvm | filecheck %s

// The tensor keeps the function as it is, so its return must keep its type too.
// CHECK: func.func @kept(%arg0: tensor<2xi32>, %arg1: index) -> index {
// CHECK-NEXT: {{^ *}}return %arg1 : index
func.func @kept(%t: tensor<2xi32>, %i: index) -> index {
  return %i : index
}
