// RUN: barrierc opt %s --convert-vector-to-scf | filecheck %s --check-prefixes=CHECK,LOOP
// RUN: barrierc opt %s --convert-vector-to-scf='full-unroll lower-tensors lower-scalable' \
// RUN:   | filecheck %s --check-prefixes=CHECK,FLAT

// CHECK-LABEL: @tile
// LOOP: %[[BUFFER:.*]] = memref.alloca() : memref<vector<2x4xf32>>
// LOOP: %[[ROWS:.*]] = vector.type_cast %[[BUFFER]]
// LOOP: scf.for %[[R:.*]] = %c0 to %c2
// LOOP:   scf.if
// LOOP:     %[[ROW:.*]] = vector.transfer_read {{.*}} vector<4xf32>
// LOOP:     memref.store %[[ROW]], %[[ROWS]][%[[R]]]
// FLAT-NOT: memref.alloca
// FLAT: vector.insert {{.*}} [0] : vector<4xf32> into vector<2x4xf32>
// FLAT: vector.insert {{.*}} [1] : vector<4xf32> into vector<2x4xf32>
// CHECK: vector.transpose {{.*}} [1, 0] : vector<2x4xf32> to vector<4x2xf32>
func.func @tile(%m: memref<?x?xf32>, %i: index, %pad: f32) -> vector<4x2xf32> {
  %0 = vector.transfer_read %m[%i, %i], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
    : memref<?x?xf32>, vector<4x2xf32>
  return %0 : vector<4x2xf32>
}

// CHECK-LABEL: @column
// CHECK: scf.for %[[LANE:.*]] = %c0 to %c4
// CHECK:   %[[X:.*]] = memref.load
// CHECK:   vector.insert %[[X]], %{{.*}} [%[[LANE]]]
func.func @column(%m: memref<8xf32, strided<[3]>>, %i: index, %pad: f32) -> vector<4xf32> {
  %0 = vector.transfer_read %m[%i], %pad : memref<8xf32, strided<[3]>>, vector<4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: @tensor
// LOOP: vector.transfer_write {{.*}} : vector<2x4xf32>
// FLAT: %[[FIRST:.*]] = vector.transfer_write {{.*}} : vector<4xf32>
// FLAT: vector.transfer_write %{{.*}}, %[[FIRST]]
func.func @tensor(%t: tensor<8x8xf32>, %v: vector<2x4xf32>, %i: index) -> tensor<8x8xf32> {
  %0 = vector.transfer_write %v, %t[%i, %i] {in_bounds = [true, true]}
    : vector<2x4xf32>, tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// CHECK-LABEL: @scalable
// LOOP: vector.transfer_write {{.*}} : vector<[4]x2xf32>
// FLAT: scf.for
// FLAT:   %[[PAIR:.*]] = vector.from_elements
// FLAT:   vector.transfer_write %[[PAIR]]
func.func @scalable(%m: memref<?x?xf32>, %v: vector<2x[4]xf32>, %i: index) {
  %0 = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
  vector.transfer_write %0, %m[%i, %i] {in_bounds = [true, true]}
    : vector<[4]x2xf32>, memref<?x?xf32>
  return
}

// CHECK-LABEL: @print
// CHECK: arith.extui {{.*}} to vector<2x3xi8>
// CHECK: vector.print punctuation <open>
// CHECK: scf.for
// CHECK:   scf.for
// CHECK:     vector.print %{{.*}} : i8 punctuation <no_punctuation>
func.func @print(%v: vector<2x3xi1>) {
  vector.print %v : vector<2x3xi1>
  return
}

// CHECK-LABEL: @print_no_bits
// CHECK: vector.print %{{.*}} : i0 punctuation <no_punctuation>
func.func @print_no_bits(%v: vector<2xi0>) {
  vector.print %v : vector<2xi0>
  return
}
