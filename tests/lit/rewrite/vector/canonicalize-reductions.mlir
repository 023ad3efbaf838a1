// RUN: barrierc opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @unit_dimension
// CHECK-NEXT: %[[ROW:.*]] = vector.shape_cast %arg0 : vector<3x1xi8> to vector<3xi8>
// CHECK-NEXT: arith.maxui %arg1, %[[ROW]]
func.func @unit_dimension(%v: vector<3x1xi8>, %acc: vector<3xi8>) -> vector<3xi8> {
  %0 = vector.multi_reduction <maxui>, %v, %acc [1] : vector<3x1xi8> to vector<3xi8>
  return %0 : vector<3xi8>
}

// The accumulator counts even if no dimension is reduced, and is all that a masked lane gives.
// CHECK-LABEL: @no_dimension
// CHECK-NEXT: %[[PRODUCT:.*]] = arith.mulf %arg1, %arg0
// CHECK-NEXT: arith.select %arg2, %[[PRODUCT]], %arg1
func.func @no_dimension(%v: vector<2xf32>, %acc: vector<2xf32>, %k: vector<2xi1>) -> vector<2xf32> {
  %0 = vector.mask %k {
    vector.multi_reduction <mul>, %v, %acc [] : vector<2xf32> to vector<2xf32>
  } : vector<2xi1> -> vector<2xf32>
  return %0 : vector<2xf32>
}

// Without an accumulator the mask has to stay: a masked lane gives the neutral value.
// CHECK-LABEL: @masked_lane
// CHECK-NEXT: %[[SET:.*]] = vector.extract %arg2[0]
// CHECK-NEXT: %[[LANE:.*]] = vector.extract %arg0[0]
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[LANE]], %arg1
// CHECK-NEXT: arith.select %[[SET]], %[[SUM]], %arg1
// CHECK-NEXT: vector.mask %arg2 { vector.reduction <add>, %arg0 :
func.func @masked_lane(%v: vector<1xi8>, %acc: i8, %k: vector<1xi1>) -> (i8, i8) {
  %0 = vector.mask %k { vector.reduction <add>, %v, %acc : vector<1xi8> into i8 } : vector<1xi1> -> i8
  %1 = vector.mask %k { vector.reduction <add>, %v : vector<1xi8> into i8 } : vector<1xi1> -> i8
  return %0, %1 : i8, i8
}

#maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>]
// CHECK-LABEL: @added_to_contraction
// CHECK: %[[DOT:.*]] = vector.contract {{.*}}<add>} %arg0, %arg0, %arg1 :
// CHECK-NEXT: %[[MOST:.*]] = vector.contract {{.*}}<maxsi>} %arg0, %arg0, %c0_i8 :
// CHECK-NEXT: %[[SUM:.*]] = arith.addi %[[MOST]], %arg1
// CHECK-NEXT: return %[[DOT]], %[[SUM]]
func.func @added_to_contraction(%v: vector<4xi8>, %x: i8) -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %0 = vector.contract {indexing_maps = #maps, iterator_types = ["reduction"]}
    %v, %v, %zero : vector<4xi8>, vector<4xi8> into i8
  %1 = arith.addi %x, %0 : i8
  %2 = vector.contract {indexing_maps = #maps, iterator_types = ["reduction"], kind = #vector.kind<maxsi>}
    %v, %v, %zero : vector<4xi8>, vector<4xi8> into i8
  %3 = arith.addi %2, %x : i8
  return %1, %3 : i8, i8
}

// CHECK-LABEL: @scalable_lanes
// CHECK-NEXT: vector.reduction <add>
func.func @scalable_lanes(%v: vector<[1]xi8>) -> i8 {
  %0 = vector.reduction <add>, %v : vector<[1]xi8> into i8
  return %0 : i8
}
