// RUN: barrierc opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @read_past_other_write
// CHECK-NEXT: return %arg1
func.func @read_past_other_write(%t: tensor<8xi8>, %v: vector<3xi8>, %w: vector<3xi8>, %pad: i8) -> vector<3xi8> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %0 = vector.transfer_write %v, %t[%c1] : vector<3xi8>, tensor<8xi8>
  %1 = vector.transfer_write %w, %0[%c4] : vector<3xi8>, tensor<8xi8>
  %2 = vector.transfer_read %1[%c1], %pad : tensor<8xi8>, vector<3xi8>
  return %2 : vector<3xi8>
}

// CHECK-LABEL: @overlap_and_overhang
// CHECK-COUNT-2: vector.transfer_read
func.func @overlap_and_overhang(%t: tensor<8xi8>, %v: vector<3xi8>, %i: index, %pad: i8) -> (vector<3xi8>, vector<3xi8>) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = vector.transfer_write %v, %t[%c1] : vector<3xi8>, tensor<8xi8>
  %1 = vector.transfer_write %v, %0[%c3] : vector<3xi8>, tensor<8xi8>
  %2 = vector.transfer_read %1[%c1], %pad : tensor<8xi8>, vector<3xi8>
  %3 = vector.transfer_write %v, %t[%i] : vector<3xi8>, tensor<8xi8>
  %4 = vector.transfer_read %3[%i], %pad : tensor<8xi8>, vector<3xi8>
  return %2, %4 : vector<3xi8>, vector<3xi8>
}

// CHECK-LABEL: @read_rearranged
// CHECK-NEXT: %[[MANY:.*]] = vector.broadcast %arg1 : vector<2x3xi8> to vector<5x2x3xi8>
// CHECK-NEXT: vector.transpose %[[MANY]], [2, 1, 0]
func.func @read_rearranged(%t: tensor<4x4xi8>, %v: vector<2x3xi8>, %pad: i8) -> vector<3x2x5xi8> {
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_write %v, %t[%c1, %c1] : vector<2x3xi8>, tensor<4x4xi8>
  %1 = vector.transfer_read %0[%c1, %c1], %pad {permutation_map = affine_map<(i, j) -> (j, i, 0)>}
    : tensor<4x4xi8>, vector<3x2x5xi8>
  return %1 : vector<3x2x5xi8>
}

// CHECK-LABEL: @put_back_and_copy
// CHECK-NEXT: return %arg0, %arg0
func.func @put_back_and_copy(%t: tensor<4xi8>, %other: tensor<4xi8>, %i: index, %pad: i8) -> (tensor<4xi8>, tensor<4xi8>) {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_read %t[%i], %pad : tensor<4xi8>, vector<2xi8>
  %1 = vector.transfer_write %0, %t[%i] : vector<2xi8>, tensor<4xi8>
  %2 = vector.transfer_read %t[%c0], %pad : tensor<4xi8>, vector<4xi8>
  %3 = vector.transfer_write %2, %other[%c0] : vector<4xi8>, tensor<4xi8>
  return %1, %3 : tensor<4xi8>, tensor<4xi8>
}

// A masked write leaves some of the earlier one.
// CHECK-LABEL: @overwritten
// CHECK-NEXT: %[[KEPT:.*]] = vector.transfer_write %arg2, %arg0[%arg3] :
// CHECK-NEXT: vector.transfer_write %arg1, %[[KEPT]][%arg3], %arg4 :
func.func @overwritten(%t: tensor<8xi8>, %v: vector<2xi8>, %w: vector<2xi8>, %i: index, %k: vector<2xi1>) -> tensor<8xi8> {
  %0 = vector.transfer_write %v, %t[%i] : vector<2xi8>, tensor<8xi8>
  %1 = vector.transfer_write %w, %0[%i] : vector<2xi8>, tensor<8xi8>
  %2 = vector.transfer_write %v, %1[%i], %k : vector<2xi8>, tensor<8xi8>
  return %2 : tensor<8xi8>
}
