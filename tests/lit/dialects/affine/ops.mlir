// RUN: barrierc opt %s --verify-roundtrip --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @indices
func.func @indices(%i: index, %n: index) {
  // CHECK: affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg0)[%arg1]
  %0 = affine.apply affine_map<(x)[n] -> (x + n)>(%i)[%n]
  // CHECK: affine.min affine_map<(d0) -> (d0, 8)>(%arg0)
  %1 = affine.min affine_map<(x) -> (x, 8)>(%i)
  // CHECK: affine.max affine_map<()[s0] -> (s0, 0)>()[%arg1]
  %2 = affine.max affine_map<()[n] -> (n, 0)>()[%n]
  // CHECK: %3:3 = affine.delinearize_index %arg0 into (%arg1, 4) : index, index, index
  %3:3 = affine.delinearize_index %i into (%n, 4) : index, index, index
  // CHECK: affine.linearize_index disjoint [%3#1, %3#2] by (%arg1, 4) : index
  %4 = affine.linearize_index disjoint [%3#1, %3#2] by (%n, 4) : index
  return
}

// CHECK-LABEL: @loops
func.func @loops(%m: memref<?x8xf32>, %n: index, %x: f32) {
  // CHECK: affine.for %arg3 = 1 to min affine_map<()[s0] -> (s0, 9)>()[%arg1] step 2 iter_args(%arg4 = %arg2) -> (f32) {
  %0 = affine.for %i = 1 to min affine_map<()[n] -> (n, 9)>()[%n] step 2 iter_args(%a = %x) -> f32 {
    // CHECK: affine.load %arg0[-%arg3 + symbol(%arg1), %arg3 mod 8] : memref<?x8xf32>
    %v = affine.load %m[symbol(%n) - %i, %i mod 8] : memref<?x8xf32>
    // CHECK: affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%arg3) {
    affine.if affine_set<(i) : (i >= 3)>(%i) {
      // CHECK: affine.store %arg4, %arg0[%arg3, 0]
      affine.store %a, %m[%i, 0] : memref<?x8xf32>
    } else {
      // CHECK: affine.prefetch %arg0[%arg3 + 1, 0], write, locality<2>, data
      affine.prefetch %m[%i + 1, 0], write, locality<2>, data : memref<?x8xf32>
    }
    affine.yield %v : f32
  }
  // CHECK: affine.parallel (%arg3, %arg4) = (0, max(0, %arg1 - 8)) to (symbol(%arg1), 8) step (1, 4) reduce ("addf") -> (f32) {
  %1 = affine.parallel (%i, %j) = (0, max(0, %n - 8)) to (symbol(%n), 8) step (1, 4) reduce ("addf") -> f32 {
    // CHECK: affine.vector_load %arg0[%arg3, %arg4] : memref<?x8xf32>, vector<4xf32>
    %v = affine.vector_load %m[%i, %j] : memref<?x8xf32>, vector<4xf32>
    // CHECK: affine.vector_store %{{.*}}, %arg0[%arg3, 0] {alignment = 16 : i64}
    affine.vector_store %v, %m[%i, 0] {alignment = 16} : memref<?x8xf32>, vector<4xf32>
    affine.yield %x : f32
  }
  return
}
