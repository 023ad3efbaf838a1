// RUN: barrierc opt %s --fold-memref-alias-ops | filecheck %s

// CHECK: #[[MAP:.*]] = affine_map<()[s0] -> (s0 * 2 + 4)>
// CHECK-LABEL: func.func @strided
// CHECK: %[[AT:.*]] = affine.apply #[[MAP]]()[%arg1]
// CHECK: memref.load %arg0[%c3, %[[AT]]]
func.func @strided(%m: memref<8x32xf32>, %i: index) -> f32 {
  %row = memref.subview %m[3, 4] [1, 8] [1, 2]
    : memref<8x32xf32> to memref<8xf32, strided<[2], offset: 100>>
  %0 = memref.load %row[%i] : memref<8xf32, strided<[2], offset: 100>>
  return %0 : f32
}

// A vector may start out of bounds, so its indices promise nothing.
// CHECK-LABEL: func.func @reshaped
// CHECK: affine.linearize_index disjoint [%arg1, %arg1] by (4, 8)
// CHECK: memref.load %arg0
// CHECK: affine.linearize_index [%arg1, %arg1] by (4, 8)
// CHECK: vector.load %arg0
// CHECK: vector.load %expand_shape
func.func @reshaped(%m: memref<32xf32>, %i: index) -> (f32, vector<4xf32>, vector<2x4xf32>) {
  %e = memref.expand_shape %m [[0, 1]] output_shape [4, 8] : memref<32xf32> into memref<4x8xf32>
  %0 = memref.load %e[%i, %i] : memref<4x8xf32>
  %1 = vector.load %e[%i, %i] : memref<4x8xf32>, vector<4xf32>
  %2 = vector.load %e[%i, %i] : memref<4x8xf32>, vector<2x4xf32>
  return %0, %1, %2 : f32, vector<4xf32>, vector<2x4xf32>
}

!tile = memref<4x8xf32, strided<[32, 1], offset: 36>>
// CHECK-LABEL: func.func @transfers
// CHECK: vector.transfer_read %arg0
// CHECK: vector.transfer_read %subview
// CHECK: vector.mask {{.*}} vector.transfer_read %subview
func.func @transfers(%m: memref<8x32xf32>, %i: index, %pad: f32, %mask: vector<4xi1>)
    -> (vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %t = memref.subview %m[1, 4] [4, 8] [1, 1] : memref<8x32xf32> to !tile
  %inside = vector.transfer_read %t[%i, %i], %pad {in_bounds = [true]} : !tile, vector<4xf32>
  %padded = vector.transfer_read %t[%i, %i], %pad : !tile, vector<4xf32>
  %masked = vector.mask %mask {
    vector.transfer_read %t[%i, %i], %pad {in_bounds = [true]} : !tile, vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  return %inside, %padded, %masked : vector<4xf32>, vector<4xf32>, vector<4xf32>
}

// CHECK-LABEL: func.func @collapsed
// CHECK: %[[AT:.*]]:2 = affine.delinearize_index %arg1 into (4, 8)
// CHECK: memref.prefetch %arg0[%[[AT]]#0, %[[AT]]#1]
func.func @collapsed(%m: memref<4x8xf32>, %i: index) {
  %c = memref.collapse_shape %m [[0, 1]] : memref<4x8xf32> into memref<32xf32>
  memref.prefetch %c[%i], read, locality<1>, data : memref<32xf32>
  return
}
