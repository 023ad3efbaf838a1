// RUN: barrierc opt %s --amdgpu-resolve-strided-metadata | filecheck %s

#fat = #amdgpu.address_space<fat_raw_buffer>
!row = memref<?xf16, strided<[?], offset: ?>>
!kept = memref<?xf16, strided<[?], offset: ?>, #fat>
!reset = memref<?xf16, strided<[?]>, #fat>

// CHECK-LABEL: func.func @kept
// CHECK-NEXT: %[[FAT:.*]] = amdgpu.fat_raw_buffer_cast
// CHECK-NEXT: %{{.*}}, %offset, %sizes, %strides = memref.extract_strided_metadata %arg0
// CHECK-NEXT: %[[BASE:.*]] = memref.reinterpret_cast %[[FAT]] to offset: [0], sizes: [], strides: []
// CHECK-NEXT: return %[[BASE]], %offset, %strides
func.func @kept(%m: !row) -> (memref<f16, #fat>, index, index) {
  %f = amdgpu.fat_raw_buffer_cast %m : !row to !kept
  %0:4 = memref.extract_strided_metadata %f : !kept -> memref<f16, #fat>, index, index, index
  return %0#0, %0#1, %0#3 : memref<f16, #fat>, index, index
}

// CHECK-LABEL: func.func @reset
// CHECK-NOT: fat_raw_buffer_cast
// CHECK: return %c0, %sizes
func.func @reset(%m: !row) -> (index, index) {
  %f = amdgpu.fat_raw_buffer_cast %m resetOffset : !row to !reset
  %0:4 = memref.extract_strided_metadata %f : !reset -> memref<f16, #fat>, index, index, index
  return %0#1, %0#2 : index, index
}
