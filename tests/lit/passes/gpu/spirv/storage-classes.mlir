// RUN: barrierc opt %s --split-input-file --verify-diagnostics --map-memref-spirv-storage-class \
// RUN:   | filecheck %s -DGLOBAL=StorageBuffer
// RUN: barrierc opt %s --split-input-file --verify-diagnostics \
// RUN:   --map-memref-spirv-storage-class=client-api=opencl | filecheck %s -DGLOBAL=CrossWorkgroup

// CHECK: memref<4xf32, #spirv.storage_class<[[GLOBAL]]>>
// CHECK-SAME: memref<*xf32, #spirv.storage_class<Workgroup>>
// CHECK-SAME: memref<f32, #spirv.storage_class<Function>>
func.func private @f(memref<4xf32>, memref<*xf32, 3>) -> memref<f32, #gpu.address_space<private>>

// -----

// expected-error @below {{failed to legalize memory space}}
func.func private @f(memref<4xf32, 77>)
