// RUN: barrierc opt %s --allow-unregistered-dialect --canonicalize | filecheck %s

// CHECK-LABEL: @constant_size
// CHECK: %[[M:.*]] = memref.alloc(%arg0) : memref<4x?xf32>
// CHECK-NEXT: %[[V:.*]] = memref.load %[[M]][%c1, %c1] : memref<4x?xf32>
// CHECK-NEXT: return %[[V]], %arg0
func.func @constant_size(%n: index) -> (f32, index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %m = memref.alloc(%c4, %n) : memref<?x?xf32>
  %v = memref.load %m[%c1, %c1] : memref<?x?xf32>
  %d = memref.dim %m, %c1 : memref<?x?xf32>
  return %v, %d : f32, index
}

// CHECK-LABEL: @never_read
// CHECK-NEXT: return
func.func @never_read(%x: f32) {
  memref.alloca_scope {
    %m = memref.alloc() : memref<f32>
    memref.store %x, %m[] : memref<f32>
    memref.dealloc %m : memref<f32>
  }
  return
}

// A memref that is stored somewhere may yet be read, and must keep the type that it is stored as.
// CHECK-LABEL: @escapes
// CHECK: memref.store %cast, %arg0[]
func.func @escapes(%slot: memref<memref<?xf32>>) {
  %m = memref.alloc() : memref<4xf32>
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  memref.store %0, %slot[] : memref<memref<?xf32>>
  return
}

// CHECK-LABEL: @constant_slice
// CHECK-NEXT: memref.subview %arg0[2, 0] [1, 8] [1, 1] : memref<4x8xf32> to memref<8xf32, strided<[1], offset: 16>>
func.func @constant_slice(%m: memref<4x8xf32>) {
  %c2 = arith.constant 2 : index
  %0 = memref.cast %m : memref<4x8xf32> to memref<?x8xf32>
  %1 = memref.subview %0[%c2, 0] [1, 8] [1, 1] : memref<?x8xf32> to memref<8xf32, strided<[1], offset: ?>>
  "t.use"(%1) : (memref<8xf32, strided<[1], offset: ?>>) -> ()
  return
}

// CHECK-LABEL: @one_reshape
// CHECK-NEXT: memref.collapse_shape %arg0 {{\[\[}}0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
// CHECK-NEXT: return
func.func @one_reshape(%m: memref<2x3x4xf32>) -> memref<6x4xf32> {
  %0 = memref.collapse_shape %m [[0, 1, 2]] : memref<2x3x4xf32> into memref<24xf32>
  %1 = memref.expand_shape %0 [[0, 1]] output_shape [6, 4] : memref<24xf32> into memref<6x4xf32>
  return %1 : memref<6x4xf32>
}

memref.global "private" constant @sevens : memref<4xi32> = dense<7>

// CHECK-LABEL: @constant_table
// CHECK-NEXT: arith.constant 7 : i32
// CHECK-NEXT: return
func.func @constant_table(%i: index) -> i32 {
  %m = memref.get_global @sevens : memref<4xi32>
  %v = memref.load %m[%i] : memref<4xi32>
  return %v : i32
}
