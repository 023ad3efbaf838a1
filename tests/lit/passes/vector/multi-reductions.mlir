// RUN: barrierc opt %s --lower-vector-multi-reduction | filecheck %s --check-prefixes=CHECK,ROWS
// RUN: barrierc opt %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction \
// RUN:   | filecheck %s --check-prefixes=CHECK,LANES

// CHECK-LABEL: @columns
// ROWS: %[[FIRST:.*]] = vector.extract %arg0[0]
// ROWS: %[[SUM:.*]] = arith.addi %[[FIRST]], %arg1
// ROWS: %[[SECOND:.*]] = vector.extract %arg0[1]
// ROWS: arith.addi %[[SECOND]], %[[SUM]]
// LANES: vector.transpose %arg0, [1, 0]
// LANES-COUNT-3: vector.reduction <add>, {{.*}} : vector<2xi32> into i32
func.func @columns(%v: vector<2x3xi32>, %acc: vector<3xi32>) -> vector<3xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<2x3xi32> to vector<3xi32>
  return %0 : vector<3xi32>
}

// CHECK-LABEL: @masked_and_scalable
// CHECK: %[[MASK:.*]] = vector.shape_cast %arg2 : vector<2x[4]xi1> to vector<[8]xi1>
// CHECK: %[[ROW:.*]] = vector.shape_cast %arg0 : vector<2x[4]xf32> to vector<[8]xf32>
// CHECK: vector.mask %[[MASK]] { vector.reduction <mul>, %[[ROW]], %arg1
func.func @masked_and_scalable(%v: vector<2x[4]xf32>, %acc: f32, %m: vector<2x[4]xi1>) -> f32 {
  %0 = vector.mask %m {
    vector.multi_reduction <mul>, %v, %acc [0, 1] : vector<2x[4]xf32> to f32
  } : vector<2x[4]xi1> -> f32
  return %0 : f32
}

// CHECK-LABEL: @scalable_rows
// CHECK: vector.multi_reduction
func.func @scalable_rows(%v: vector<[2]x[3]xi32>, %acc: vector<[3]xi32>) -> vector<[3]xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<[2]x[3]xi32> to vector<[3]xi32>
  return %0 : vector<[3]xi32>
}

// CHECK-LABEL: @no_dimension
// CHECK: arith.mulf %arg0, %arg1
gpu.module @kernels {
  gpu.func @no_dimension(%v: vector<2xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
    %0 = vector.multi_reduction <mul>, %v, %acc [] : vector<2xf32> to vector<2xf32>
    gpu.return %0 : vector<2xf32>
  }
}
