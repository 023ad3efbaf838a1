// RUN: barrierc opt %s --canonicalize | filecheck %s

// CHECK: memref.copy %{{.*}}, %arg1 : memref<?xf32> to memref<3xf32>
func.func @unequal(%four: memref<4xf32>, %three: memref<3xf32>) {
  %some = memref.cast %four : memref<4xf32> to memref<?xf32>
  memref.copy %some, %three : memref<?xf32> to memref<3xf32>
  return
}
