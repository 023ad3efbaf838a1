// One kernel serves three vendors.
// RUN: barrierc compile %s --module portable --target sm_90 -o %t.ll
// RUN: barrierc compile %s --module portable --target gfx942 -o %t.ll
// RUN: barrierc compile %s --module portable --target spirv -o %t.spv
// RUN: spirv-val --target-env vulkan1.1 %t.spv && spirv-dis %t.spv | filecheck %s
// RUN: barrierc compile %s --module matrices --target spirv --emit mlir \
// RUN:   | filecheck %s --check-prefix=MODEL
// RUN: barrierc compile %s --module opencl -o %t.spv --target spirv && spirv-val %t.spv
// RUN: not barrierc compile %s --module unsized --target spirv 2>&1 | filecheck %s --check-prefix=SIZE
// RUN: not barrierc opt %s --gpu-select-module='module=portable chip=a' 2>&1 \
// RUN:   | filecheck %s --check-prefix=CHIP
// CHIP: error: unknown chip 'a'

// CHECK-NOT: OpCapability {{Int|Float|Group}}
// CHECK: OpEntryPoint GLCompute %reverse "reverse"
// CHECK: OpExecutionMode %reverse LocalSize 64 1 1
// CHECK: OpDecorate %reverse_arg_1 Binding 1
// CHECK: OpControlBarrier
gpu.module @portable {
  memref.global "private" @tile : memref<64xf32, 3>
  func.func private @scaled(%x: f32, %by: f32) -> f32 {
    %y = arith.mulf %x, %by : f32
    return %y : f32
  }
  gpu.func @reverse(%data: memref<?xf32, 1>, %by: f32) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %tile = memref.get_global @tile : memref<64xf32, 3>
    %t = gpu.thread_id x
    %i = gpu.global_id x
    %x = memref.load %data[%i] : memref<?xf32, 1>
    memref.store %x, %tile[%t] : memref<64xf32, 3>
    gpu.barrier
    %y = affine.load %tile[63 - symbol(%t)] : memref<64xf32, 3>
    %z = func.call @scaled(%y, %by) : (f32, f32) -> f32
    memref.store %z, %data[%i] : memref<?xf32, 1>
    gpu.return
  }
}

// MODEL: Logical Vulkan
// MODEL: spirv.KHR.CooperativeMatrixStore {{.*}}NonPrivatePointer
// MODEL: spirv.ControlBarrier {{.*}}MakeAvailable|MakeVisible
gpu.module @matrices {
  gpu.func @fill(%m: memref<16x16xf32>, %x: f32) kernel
      attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf32, "COp">
    gpu.subgroup_mma_store_matrix %c, %m[%c0, %c0] {leadDimension = 16 : index}
      : !gpu.mma_matrix<16x16xf32, "COp">, memref<16x16xf32>
    gpu.barrier
    gpu.return
  }
}

gpu.module @unsized {
  // SIZE: error: 'gpu.func' op needs one fixed workgroup size
  gpu.func @k() kernel {
    gpu.return
  }
}

gpu.module @opencl [#spirv.target_env<
    #spirv.vce<v1.0, [Kernel, Addresses, Int8, Int64], []>, #spirv.resource_limits<>>] {
  gpu.func @say(%data: memref<?xi32>) kernel {
    %i = gpu.global_id x
    %x = memref.load %data[%i] : memref<?xi32>
    gpu.barrier
    gpu.printf "%d\n", %x : i32
    gpu.return
  }
}
