// RUN: barrierc opt %s --expand-strided-metadata --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @row
// CHECK: %[[OFFSET:.*]] = affine.apply affine_map<()[s0] -> (s0 * 8 + 1)>()[%arg1]
// CHECK: memref.reinterpret_cast %base_buffer to offset: [%[[OFFSET]]], sizes: [3], strides: [2]
func.func @row(%m: memref<4x8xf32>, %i: index) -> memref<3xf32, strided<[2], offset: ?>> {
  %0 = memref.subview %m[%i, 1] [1, 3] [1, 2] : memref<4x8xf32> to memref<3xf32, strided<[2], offset: ?>>
  return %0 : memref<3xf32, strided<[2], offset: ?>>
}

// CHECK-LABEL: @split
// CHECK: %[[STRIDE:.*]] = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%arg1]
// CHECK: sizes: [2, %arg1, 4], strides: [%[[STRIDE]], 4, 1]
func.func @split(%m: memref<?xf32>, %n: index) -> memref<2x?x4xf32> {
  %0 = memref.expand_shape %m [[0, 1, 2]] output_shape [2, %n, 4] : memref<?xf32> into memref<2x?x4xf32>
  return %0 : memref<2x?x4xf32>
}

// CHECK-LABEL: @size_of_merged_allocation
// CHECK-NEXT: %[[SIZE:.*]] = affine.apply affine_map<()[s0] -> (s0 * 3)>()[%arg0]
// CHECK-NEXT: return %[[SIZE]]
func.func @size_of_merged_allocation(%n: index) -> index {
  %m = memref.alloc(%n) : memref<?x3xf32>
  %0 = memref.collapse_shape %m [[0, 1]] : memref<?x3xf32> into memref<?xf32>
  %1:4 = memref.extract_strided_metadata %0 : memref<?xf32> -> memref<f32>, index, index, index
  return %1#2 : index
}

// A negative offset is valid only as a value.
// CHECK-LABEL: @negative_offset
// CHECK: memref.reinterpret_cast %{{.*}} to offset: [%c-3], sizes: [2]
func.func @negative_offset(%m: memref<8xf32>) -> memref<2xf32, strided<[1], offset: ?>> {
  %at = arith.constant -3 : index
  %0 = memref.subview %m[%at] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: ?>>
  return %0 : memref<2xf32, strided<[1], offset: ?>>
}

// `strided<[1]>` is the identity map, so the expansion has no layout.
// CHECK-LABEL: @spelled_identity
// CHECK: sizes: [2, 4], strides: [4, 1] : memref<f32> to memref<2x4xf32>
func.func @spelled_identity(%m: memref<8xf32, strided<[1]>>) -> memref<2x4xf32> {
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 4]
    : memref<8xf32, strided<[1]>> into memref<2x4xf32>
  return %0 : memref<2x4xf32>
}

// The least index is the number that marks a dynamic entry, so it has to stay a value.
// CHECK-LABEL: @least_stride
// CHECK: strides: [%c-9223372036854775808]
func.func @least_stride(%m: memref<8xf32>) -> memref<1xf32, strided<[?]>> {
  %step = arith.constant -9223372036854775808 : index
  %0 = memref.subview %m[0] [1] [%step] : memref<8xf32> to memref<1xf32, strided<[?]>>
  return %0 : memref<1xf32, strided<[?]>>
}
