// RUN: barrierc opt %s --prepare-for-spirv | filecheck %s

// The variable is the function's own. The memrefs that it holds stay where they are.
// CHECK: memref.load {{.*}} : memref<memref<4xi32, #spirv.storage_class<StorageBuffer>>, #spirv.storage_class<Function>>
// CHECK: return %{{.*}} : memref<4xi32, #spirv.storage_class<StorageBuffer>>
gpu.module @m {
  func.func @f() -> memref<4xi32> {
    %variable = memref.alloca() : memref<memref<4xi32>>
    %held = memref.load %variable[] : memref<memref<4xi32>>
    return %held : memref<4xi32>
  }
}
