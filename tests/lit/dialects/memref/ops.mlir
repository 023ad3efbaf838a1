// RUN: barrierc opt %s --verify-roundtrip | filecheck %s

// CHECK: memref.global "private" constant @table : memref<2xi8> = dense<[1, 2]> {alignment = 8 : i64}
memref.global "private" constant @table : memref<2xi8> = dense<[1, 2]> {alignment = 8}
// CHECK: memref.global @scratch : memref<4xf32, 3> = uninitialized
memref.global @scratch : memref<4xf32, 3> = uninitialized

// CHECK-LABEL: @access
func.func @access(%i: index, %x: f32) {
  // CHECK: %alloc = memref.alloc(%arg0) {alignment = 64 : i64} : memref<?xf32>
  %m = memref.alloc(%i) {alignment = 64} : memref<?xf32>
  // CHECK: memref.load %alloc[%arg0] {nontemporal = true} : memref<?xf32>
  %0 = memref.load %m[%i] {nontemporal = true} : memref<?xf32>
  // CHECK: memref.store %arg1, %alloc[%arg0] : memref<?xf32>
  memref.store %x, %m[%i] : memref<?xf32>
  // CHECK: memref.prefetch %alloc[%arg0], read, locality<1>, instr : memref<?xf32>
  memref.prefetch %m[%i], read, locality<1>, instr : memref<?xf32>
  // CHECK: memref.atomic_rmw maxnumf %arg1, %alloc[%arg0] : (f32, memref<?xf32>) -> f32
  %1 = memref.atomic_rmw maxnumf %x, %m[%i] : (f32, memref<?xf32>) -> f32
  // CHECK: memref.generic_atomic_rmw %alloc[%arg0] : memref<?xf32> {
  %2 = memref.generic_atomic_rmw %m[%i] : memref<?xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  }
  // CHECK: memref.alloca_scope -> (index) {
  %3 = memref.alloca_scope -> index {
    // CHECK: %alloca = memref.alloca() : memref<4xf32>
    %s = memref.alloca() : memref<4xf32>
    // CHECK: memref.copy %alloc, %alloca : memref<?xf32> to memref<4xf32>
    memref.copy %m, %s : memref<?xf32> to memref<4xf32>
    // CHECK: %dim = memref.dim %alloc, %arg0
    %d = memref.dim %m, %i : memref<?xf32>
    memref.alloca_scope.return %d : index
  }
  // CHECK: %[[BIGGER:.*]] = memref.realloc %alloc(%arg0) : memref<?xf32> to memref<?xf32>
  %4 = memref.realloc %m(%i) : memref<?xf32> to memref<?xf32>
  // CHECK: memref.dealloc %[[BIGGER]]
  memref.dealloc %4 : memref<?xf32>
  return
}

// CHECK-LABEL: @views
func.func @views(%m: memref<4x6xf32>, %i: index, %shape: memref<1xindex>) {
  // CHECK: %subview = memref.subview %arg0[%arg1, 0] [1, 3] [1, 2]
  %0 = memref.subview %m[%i, 0] [1, 3] [1, 2] : memref<4x6xf32> to memref<3xf32, strided<[2], offset: ?>>
  // CHECK: %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [2], sizes: [%arg1], strides: [1]
  %1 = memref.reinterpret_cast %m to offset: [2], sizes: [%i], strides: [1]
      : memref<4x6xf32> to memref<?xf32, strided<[1], offset: 2>>
  // CHECK: %expand_shape = memref.expand_shape %arg0 {{\[\[}}0], [1, 2]] output_shape [4, 2, 3]
  %2 = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
  // CHECK: %collapse_shape = memref.collapse_shape %arg0 {{\[\[}}0, 1]]
  %3 = memref.collapse_shape %m [[0, 1]] : memref<4x6xf32> into memref<24xf32>
  // CHECK: %reshape = memref.reshape %arg0(%arg2)
  %4 = memref.reshape %m(%shape) : (memref<4x6xf32>, memref<1xindex>) -> memref<?xf32>
  // CHECK: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0)
  %5 = memref.transpose %m (i, j) -> (j, i) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
  // CHECK: %cast = memref.cast %arg0 : memref<4x6xf32> to memref<*xf32>
  %6 = memref.cast %m : memref<4x6xf32> to memref<*xf32>
  // CHECK: memref.rank %cast
  %7 = memref.rank %6 : memref<*xf32>
  // CHECK: %memspacecast = memref.memory_space_cast %arg0
  %8 = memref.memory_space_cast %m : memref<4x6xf32> to memref<4x6xf32, 1>
  // CHECK: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0
  %9:6 = memref.extract_strided_metadata %m : memref<4x6xf32> -> memref<f32>, index, index, index, index, index
  // CHECK: %intptr = memref.extract_aligned_pointer_as_index %arg0
  %10 = memref.extract_aligned_pointer_as_index %m : memref<4x6xf32> -> index
  // CHECK: %assume_align = memref.assume_alignment %arg0, 16
  %11 = memref.assume_alignment %m, 16 : memref<4x6xf32>
  // CHECK: memref.distinct_objects %arg0, %arg2 : memref<4x6xf32>, memref<1xindex>
  %12:2 = memref.distinct_objects %m, %shape : memref<4x6xf32>, memref<1xindex>
  // CHECK: %[[BYTES:.*]] = memref.get_global @table : memref<2xi8>
  %bytes = memref.get_global @table : memref<2xi8>
  // CHECK: %view = memref.view %[[BYTES]][%arg1][] : memref<2xi8> to memref<f16>
  %13 = memref.view %bytes[%i][] : memref<2xi8> to memref<f16>
  return
}
