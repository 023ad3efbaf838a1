// RUN: barrierc opt %s --split-input-file --verify-diagnostics --convert-gpu-to-spirv | filecheck %s

#abi = #spirv.entry_point_abi<workgroup_size = [32, 2, 1]>
#target = #spirv.target_env<
  #spirv.vce<v1.3, [Shader, Float16, GroupNonUniformShuffle, CooperativeMatrixKHR],
             [SPV_KHR_cooperative_matrix]>, #spirv.resource_limits<>>

// CHECK: spirv.module @__spv__m Logical GLSL450
// CHECK: spirv.GlobalVariable @__builtin__LocalInvocationId__
gpu.module @m [#target] {
  // CHECK-LABEL: spirv.func @barriers
  // CHECK-NEXT: <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory|WorkgroupMemory>
  // CHECK-NEXT: <Workgroup>, <Workgroup>, <AcquireRelease|UniformMemory>
  // CHECK-NEXT: <Subgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
  // CHECK-NEXT: <Workgroup>, <Workgroup>, <None>
  gpu.func @barriers() kernel attributes {spirv.entry_point_abi = #abi} {
    gpu.barrier
    gpu.barrier memfence [#gpu.address_space<global>]
    gpu.barrier memfence [#gpu.address_space<workgroup>] scope <subgroup>
    gpu.barrier memfence []
    gpu.return
  }

  // CHECK-LABEL: spirv.func @places
  // CHECK-SAME: #spirv.interface_var_abi<(0, 0)>
  // CHECK-SAME: #spirv.interface_var_abi<(0, 1), StorageBuffer>
  // CHECK: spirv.CompositeExtract %{{.*}}[1 : i32]
  // CHECK: spirv.Constant 2 : i32
  // CHECK: spirv.ArrayLength
  // A lane that is named at run time may lie outside the subgroup.
  // CHECK: spirv.GroupNonUniformShuffle <Subgroup>
  // CHECK-NEXT: spirv.ULessThan %arg1, %cst32_i32
  gpu.func @places(%m: memref<?xf32>, %lane: i32) kernel attributes {spirv.entry_point_abi = #abi} {
    %y = gpu.thread_id y
    %height = gpu.block_dim y
    %c0 = arith.constant 0 : index
    %size = memref.dim %m, %c0 : memref<?xf32>
    %width = arith.constant 32 : i32
    %other, %valid = gpu.shuffle idx %lane, %lane, %width : i32
    gpu.return
  }

  // Two halves share a word, and the pointer and the stride count words.
  // CHECK-LABEL: spirv.func @matrix
  // CHECK: %[[WORD:.*]] = spirv.SDiv %{{.*}}, %cst2_i32
  // CHECK: %[[ROW:.*]] = spirv.AccessChain %arg0[%{{.*}}, %[[WORD]]]
  // CHECK: spirv.KHR.CooperativeMatrixLoad %[[ROW]], %cst8_i32, <RowMajor>
  gpu.func @matrix(%m: memref<64x16xf16>, %i: index) kernel attributes {spirv.entry_point_abi = #abi} {
    %c0 = arith.constant 0 : index
    %a = gpu.subgroup_mma_load_matrix %m[%i, %c0] {leadDimension = 16 : index}
      : memref<64x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    gpu.return
  }
}

// -----

#target = #spirv.target_env<
  #spirv.vce<v1.1, [Kernel, Addresses, Int8, NamedBarrier], []>, #spirv.resource_limits<>>

// CHECK-LABEL: gpu.module @opencl
// CHECK-NEXT: spirv.module @__spv__opencl Physical32 OpenCL
// CHECK: spirv.SpecConstantComposite @printfMsg0_scc (@printfMsg0_sc0, @printfMsg0_sc1, @printfMsg0_sc2)
// CHECK: %[[BARRIER:.*]] = spirv.NamedBarrierInitialize
// CHECK: spirv.MemoryNamedBarrier %[[BARRIER]], <Workgroup>, <AcquireRelease|WorkgroupMemory|CrossWorkgroupMemory>
// CHECK: spirv.CL.printf
// CHECK: func.func @k(%{{.*}}: i32) attributes {gpu.kernel}
gpu.module @opencl [#target] {
  gpu.func @k(%n: i32) kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    %barrier = gpu.initialize_named_barrier %n : i32 -> !gpu.named_barrier
    gpu.barrier named(%barrier : !gpu.named_barrier)
    gpu.printf "%d", %n : i32
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-remark @below {{missing 'spirv.entry_point_abi' attribute}}
  // expected-error @below {{failed to legalize operation 'gpu.func'}}
  gpu.func @k() kernel {
    gpu.return
  }
}

// -----

gpu.module @m {
  gpu.func @k() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<>} {
    // expected-error @below {{failed to legalize operation 'gpu.barrier'}}
    gpu.barrier scope <cluster>
    gpu.return
  }
}

// -----

gpu.module @m {
  // expected-error @below {{failed to legalize operation 'func.func'}}
  func.func private @no_body()
}
