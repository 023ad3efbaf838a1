// RUN: barrierc opt %s --convert-gpu-to-spirv | filecheck %s

// Logical pointers cannot be cast, so a vector moves lane by lane.
// CHECK: spirv.module @{{.*}} Logical GLSL450
// CHECK-NOT: spirv.Bitcast
// CHECK-COUNT-2: spirv.Load {{.*}} : f32
// CHECK: spirv.CompositeConstruct
// CHECK-NOT: spirv.Bitcast
// CHECK-COUNT-2: spirv.Store {{.*}} : f32
module attributes {gpu.container_module, spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  gpu.module @kernels {
    gpu.func @move(%m: memref<8xf32, #spirv.storage_class<StorageBuffer>>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %from = arith.constant 1 : index
      %to = arith.constant 4 : index
      %v = vector.load %m[%from] : memref<8xf32, #spirv.storage_class<StorageBuffer>>, vector<2xf32>
      vector.store %v, %m[%to] : memref<8xf32, #spirv.storage_class<StorageBuffer>>, vector<2xf32>
      gpu.return
    }
  }
}
