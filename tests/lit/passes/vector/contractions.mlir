// RUN: barrierc opt %s --convert-vector-to-llvm | filecheck %s --check-prefixes=CHECK,DOT
// RUN: barrierc opt %s --convert-vector-to-llvm=vector-contract-lowering=outerproduct \
// RUN:   | filecheck %s --check-prefixes=CHECK,OUTER
// RUN: barrierc opt %s --convert-vector-to-llvm=vector-contract-lowering=parallelarith \
// RUN:   | filecheck %s --check-prefixes=CHECK,LANES
// RUN: barrierc opt %s --convert-vector-to-llvm=vector-contract-lowering=llvmintr \
// RUN:   | filecheck %s --check-prefixes=CHECK,MATRIX

#dot = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>]
#matmul = {
  indexing_maps = [
    affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>
  ],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// CHECK-LABEL: @scalable_dot
// CHECK: %[[PRODUCTS:.*]] = arith.mulf %arg0, %arg1 fastmath<reassoc> : vector<[4]xf32>
// CHECK: "llvm.intr.vector.reduce.fadd"(%arg2, %[[PRODUCTS]]) <{fastmathFlags = #llvm.fastmath<reassoc>}>
func.func @scalable_dot(%a: vector<[4]xf32>, %b: vector<[4]xf32>, %c: f32) -> f32 {
  %0 = vector.contract {
    indexing_maps = #dot, iterator_types = ["reduction"], fastmath = #arith.fastmath<reassoc>
  } %a, %b, %c : vector<[4]xf32>, vector<[4]xf32> into f32
  return %0 : f32
}

// CHECK-LABEL: @largest_wide_product
// CHECK: arith.extsi %arg0 : vector<4xi8> to vector<4xi32>
// CHECK: arith.extsi %arg1 : vector<4xi8> to vector<4xi32>
// CHECK: llvm.intr.vector.reduce.smax
func.func @largest_wide_product(%a: vector<4xi8>, %b: vector<4xi8>, %c: i32) -> i32 {
  %0 = vector.contract {
    indexing_maps = #dot, iterator_types = ["reduction"], kind = #vector.kind<maxsi>
  } %a, %b, %c : vector<4xi8>, vector<4xi8> into i32
  return %0 : i32
}

// CHECK-LABEL: @one_term
// DOT-COUNT-6: llvm.intr.vector.reduce.fadd
// DOT: arith.addf %{{.*}}, %arg2 : vector<2x3xf32>
// OUTER-COUNT-2: llvm.intr.fmuladd
// LANES-COUNT-2: llvm.intr.fmuladd
// MATRIX: llvm.intr.matrix.multiply {{.*}} {lhs_columns = 1 : i32, lhs_rows = 3 : i32, rhs_columns = 2 : i32}
// CHECK-NOT: llvm.intr
func.func @one_term(%a: vector<2x1xf32>, %b: vector<1x3xf32>, %c: vector<2x3xf32>) -> vector<2x3xf32> {
  %0 = vector.contract #matmul %a, %b, %c : vector<2x1xf32>, vector<1x3xf32> into vector<2x3xf32>
  return %0 : vector<2x3xf32>
}

// The number of rows is not known.
// CHECK-LABEL: @scalable_rows
// CHECK: vector.contract
func.func @scalable_rows(%a: vector<[2]x2xf32>, %b: vector<2x3xf32>, %c: vector<[2]x3xf32>) -> vector<[2]x3xf32> {
  %0 = vector.contract #matmul %a, %b, %c : vector<[2]x2xf32>, vector<2x3xf32> into vector<[2]x3xf32>
  return %0 : vector<[2]x3xf32>
}
