// RUN: barrierc opt %s --convert-to-llvm --allow-unregistered-dialect --split-input-file | filecheck %s

// The tensor keeps the function as it is, so its return must keep its type too.
// CHECK: func.func @kept(%arg0: tensor<2xi32>, %arg1: index) -> index {
// CHECK-NEXT: {{^ *}}return %arg1 : index
func.func @kept(%t: tensor<2xi32>, %i: index) -> index {
  return %i : index
}

// -----

// LLVM exchanges nothing narrower than a byte.
// CHECK-LABEL: llvm.func @flip
// CHECK: memref.generic_atomic_rmw
func.func @flip(%flag: memref<i1>) {
  %old = memref.generic_atomic_rmw %flag[] : memref<i1> {
  ^bb0(%value: i1):
    %new = arith.xori %value, %value : i1
    memref.atomic_yield %new : i1
  }
  return
}

// -----

// The name that the lowered struct would get is taken, deep in an attribute.
// CHECK: func.func private @clash
"t.note"() {types = [!llvm.struct<"_Converted.node", (f32)>]} : () -> ()
func.func private @clash(!llvm.struct<"node", (index)>)

// -----

// LLVM's powi has one exponent for all lanes.
// CHECK-LABEL: llvm.func @powers
// CHECK: math.fpowi
func.func @powers(%base: vector<4xf32>, %exponent: vector<4xi32>) -> vector<4xf32> {
  %0 = math.fpowi %base, %exponent : vector<4xf32>, vector<4xi32>
  return %0 : vector<4xf32>
}

// -----

// No cast can follow an op that ends its block.
// CHECK-LABEL: @result_of_a_terminator
// CHECK: arith.addi
// CHECK-NEXT: unrealized_conversion_cast %{{.*}}#1 : i64 to index
func.func @result_of_a_terminator() {
  %0:2 = "t.invoke"()[^after] : () -> (index, i64)
^after:
  %1 = arith.addi %0#0, %0#0 : index
  %2 = arith.index_cast %0#1 : i64 to index
  "t.use"(%1, %2) : (index, index) -> ()
  return
}
