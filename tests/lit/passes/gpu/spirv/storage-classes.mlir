// RUN: barrierc opt %s --split-input-file --verify-diagnostics --map-memref-spirv-storage-class \
// RUN:   --verify-each=false | filecheck %s -DGLOBAL=StorageBuffer
// RUN: barrierc opt %s --split-input-file --verify-diagnostics \
// RUN:   --map-memref-spirv-storage-class=client-api=opencl | filecheck %s -DGLOBAL=CrossWorkgroup

// CHECK: memref<4xf32, #spirv.storage_class<[[GLOBAL]]>>
// CHECK-SAME: memref<*xf32, #spirv.storage_class<Workgroup>>
// CHECK-SAME: memref<f32, #spirv.storage_class<Function>>
func.func private @f(memref<4xf32>, memref<*xf32, 3>) -> memref<f32, #gpu.address_space<private>>

// -----

// expected-error @below {{failed to legalize memory space}}
func.func private @f(memref<4xf32, 77>)

// -----

func.func @f(%m: memref<8x8xf16, 3>, %i: index) -> vector<1x2xf16> {
  // expected-error @below {{srcMemref must have a memory space attribute}}
  %a = nvgpu.ldmatrix %m[%i, %i] {transpose = false, numTiles = 1 : i32}
    : memref<8x8xf16, 3> -> vector<1x2xf16>
  return %a : vector<1x2xf16>
}
