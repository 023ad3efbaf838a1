// RUN: barrierc opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @extract_inserted
// CHECK-NEXT: %[[OLD:.*]] = vector.extract %arg0[1, 0]
// CHECK-NEXT: return %arg1, %[[OLD]]
func.func @extract_inserted(%v: vector<2x3xf32>, %a: f32) -> (f32, f32) {
  %c2 = arith.constant 2 : index
  %0 = vector.insert %a, %v[0, %c2] : f32 into vector<2x3xf32>
  %1 = vector.transpose %0, [1, 0] : vector<2x3xf32> to vector<3x2xf32>
  %2 = vector.extract %1[2, 0] : f32 from vector<3x2xf32>
  %3 = vector.extract %1[0, 1] : f32 from vector<3x2xf32>
  return %2, %3 : f32, f32
}

// CHECK-LABEL: @extract_rearranged
// CHECK-NEXT: %[[LANE:.*]] = vector.extract %arg0[5]
// CHECK-NEXT: return %[[LANE]]
func.func @extract_rearranged(%v: vector<8xf32>) -> f32 {
  %0 = vector.extract_strided_slice %v {offsets = [2], sizes = [4], strides = [1]}
    : vector<8xf32> to vector<4xf32>
  %1 = vector.shuffle %0, %0 [1, 0, 7, 2] : vector<4xf32>, vector<4xf32>
  %2 = vector.shape_cast %1 : vector<4xf32> to vector<2x2xf32>
  %3 = vector.broadcast %2 : vector<2x2xf32> to vector<3x2x2xf32>
  %4 = vector.extract %3[2, 1, 0] : f32 from vector<3x2x2xf32>
  return %4 : f32
}

// CHECK-LABEL: @constants
// CHECK-DAG: dense<[7, 2, 1]> : vector<3xi8>
// CHECK-DAG: dense<1799> : vector<1xi16>
// CHECK-DAG: ub.poison : i8
// CHECK-NOT: vector.
func.func @constants(%v: vector<2xi8>) -> (vector<3xi8>, vector<1xi16>, i8) {
  %c7 = arith.constant 7 : i8
  %0 = arith.constant dense<[1, 2]> : vector<2xi8>
  %1 = vector.broadcast %c7 : i8 to vector<2xi8>
  %2 = vector.shuffle %0, %1 [2, 1, 0] : vector<2xi8>, vector<2xi8>
  %3 = vector.bitcast %1 : vector<2xi8> to vector<1xi16>
  %4 = vector.extract %v[-1] : i8 from vector<2xi8>
  return %2, %3, %4 : vector<3xi8>, vector<1xi16>, i8
}

// CHECK-LABEL: @every_lane
// CHECK-NEXT: vector.from_elements %arg2, %arg1 : vector<2xf32>
func.func @every_lane(%v: vector<2xf32>, %a: f32, %b: f32) -> vector<2xf32> {
  %0 = vector.insert %a, %v[1] : f32 into vector<2xf32>
  %1 = vector.insert %b, %0[0] : f32 into vector<2xf32>
  return %1 : vector<2xf32>
}

// CHECK-LABEL: @round_trips
// CHECK-NEXT: return %arg0
func.func @round_trips(%v: vector<2x2xf32>) -> vector<2x2xf32> {
  %0:4 = vector.to_elements %v : vector<2x2xf32>
  %1 = vector.from_elements %0#0, %0#1, %0#2, %0#3 : vector<2x2xf32>
  %2 = vector.transpose %1, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %3 = vector.transpose %2, [1, 0] : vector<2x2xf32> to vector<2x2xf32>
  %even, %odd = vector.deinterleave %3 : vector<2x2xf32> -> vector<2x1xf32>
  %4 = vector.interleave %even, %odd : vector<2x1xf32> -> vector<2x2xf32>
  return %4 : vector<2x2xf32>
}

// CHECK-LABEL: @masks
// CHECK-NEXT: vector.constant_mask [2] : vector<4xi1>
func.func @masks() -> vector<4xi1> {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %0 = vector.create_mask %c2, %c9 : vector<4x3xi1>
  %1 = vector.transpose %0, [1, 0] : vector<4x3xi1> to vector<3x4xi1>
  %2 = vector.extract %1[1] : vector<4xi1> from vector<3x4xi1>
  return %2 : vector<4xi1>
}

// CHECK-LABEL: @accesses
// CHECK: %[[LOADED:.*]] = vector.load %arg0[%c0] : memref<8xf32>
// CHECK-NEXT: vector.transfer_write %[[LOADED]], %arg0[%c0] {in_bounds = [true]}
// CHECK-NEXT: return
func.func @accesses(%m: memref<8xf32>, %v: vector<4xf32>) {
  %c0 = arith.constant 0 : index
  %all = vector.constant_mask [4] : vector<4xi1>
  %none = vector.constant_mask [0] : vector<4xi1>
  %lanes = vector.step : vector<4xindex>
  %cast = memref.cast %m : memref<8xf32> to memref<?xf32>
  %0 = vector.gather %cast[%c0][%lanes], %all, %v
    : memref<?xf32>, vector<4xindex>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.transfer_write %0, %cast[%c0], %all : vector<4xf32>, memref<?xf32>
  vector.maskedstore %m[%c0], %none, %v : memref<8xf32>, vector<4xi1>, vector<4xf32>
  return
}

// CHECK-LABEL: @compared_lane_numbers
// CHECK-DAG: %[[YES:.*]] = arith.constant dense<true>
// CHECK-DAG: %[[NO:.*]] = arith.constant dense<false>
// CHECK: %[[MAYBE:.*]] = arith.cmpi eq
// CHECK-NEXT: return %[[YES]], %[[NO]], %[[MAYBE]]
func.func @compared_lane_numbers() -> (vector<5xi1>, vector<5xi1>, vector<5xi1>) {
  %lanes = vector.step : vector<5xindex>
  %two = arith.constant dense<2> : vector<5xindex>
  %four = arith.constant dense<4> : vector<5xindex>
  %0 = arith.cmpi ule, %lanes, %four : vector<5xindex>
  %1 = arith.cmpi ult, %four, %lanes : vector<5xindex>
  %2 = arith.cmpi eq, %lanes, %two : vector<5xindex>
  return %0, %1, %2 : vector<5xi1>, vector<5xi1>, vector<5xi1>
}

// CHECK-LABEL: @row_of_one_lane
// CHECK-NEXT: vector.broadcast %arg0 : i8 to vector<1xi8>
func.func @row_of_one_lane(%x: i8, %v: vector<3x1xi8>) -> vector<1xi8> {
  %0 = vector.insert %x, %v[2, 0] : i8 into vector<3x1xi8>
  %1 = vector.extract %0[2] : vector<1xi8> from vector<3x1xi8>
  return %1 : vector<1xi8>
}

// CHECK-LABEL: @one_lane_has_no_direction
// CHECK-NEXT: vector.transfer_read {{.*}} {in_bounds = [true]} :
func.func @one_lane_has_no_direction(%m: memref<8x8xi8>, %i: index, %pad: i8) -> vector<1xi8> {
  %0 = vector.transfer_read %m[%i, %i], %pad
    {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : memref<8x8xi8>, vector<1xi8>
  return %0 : vector<1xi8>
}

// From 128 on, offsets of 8 bits lead backwards.
// CHECK-LABEL: @offsets_wrap
// CHECK: vector.gather
func.func @offsets_wrap(%m: memref<?xi8>, %i: index, %k: vector<200xi1>, %v: vector<200xi8>) -> vector<200xi8> {
  %0 = vector.step : vector<200xi8>
  %1 = vector.gather %m[%i][%0], %k, %v
    : memref<?xi8>, vector<200xi8>, vector<200xi1>, vector<200xi8> into vector<200xi8>
  return %1 : vector<200xi8>
}
