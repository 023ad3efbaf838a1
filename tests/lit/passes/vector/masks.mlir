// RUN: barrierc opt %s --lower-vector-mask | filecheck %s

// CHECK-LABEL: @copy
// CHECK: %[[TILE:.*]] = vector.transfer_read %arg0[%arg1, %arg1], %arg3, %arg2
// CHECK-NEXT: vector.transfer_write %[[TILE]], %arg0[%arg1, %arg1], %arg2
func.func @copy(%a: memref<?x?xf32>, %i: index, %m: vector<2x4xi1>, %pad: f32) {
  %0 = vector.mask %m {
    vector.transfer_read %a[%i, %i], %pad : memref<?x?xf32>, vector<2x4xf32>
  } : vector<2x4xi1> -> vector<2x4xf32>
  vector.mask %m { vector.transfer_write %0, %a[%i, %i] : vector<2x4xf32>, memref<?x?xf32> } : vector<2x4xi1>
  return
}

// CHECK-LABEL: @passthru
// CHECK: %[[TILE:.*]] = vector.transfer_read
// CHECK: %[[LANES:.*]] = vector.transpose %arg2, [1, 0]
// CHECK: arith.select %[[LANES]], %[[TILE]], %arg4
func.func @passthru(%a: memref<?x?xf32>, %i: index, %m: vector<2x4xi1>, %pad: f32, %old: vector<4x2xf32>)
    -> vector<4x2xf32> {
  %0 = vector.mask %m, %old {
    vector.transfer_read %a[%i, %i], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<?x?xf32>, vector<4x2xf32>
  } : vector<2x4xi1> -> vector<4x2xf32>
  return %0 : vector<4x2xf32>
}

// CHECK-LABEL: @two_masks
// CHECK: %[[BOTH:.*]] = arith.andi %arg3, %arg4
// CHECK: vector.gather %arg0[%arg1] [%arg2], %[[BOTH]], %arg5
func.func @two_masks(%a: memref<?xf32>, %i: index, %at: vector<4xi32>, %outer: vector<4xi1>,
                     %own: vector<4xi1>, %old: vector<4xf32>) -> vector<4xf32> {
  %0 = vector.mask %outer {
    vector.gather %a[%i] [%at], %own, %old
      : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  } : vector<4xi1> -> vector<4xf32>
  return %0 : vector<4xf32>
}
