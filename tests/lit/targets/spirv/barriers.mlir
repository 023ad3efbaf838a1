// RUN: barrierc translate --test-spirv-roundtrip %s | filecheck %s
// RUN: barrierc opt --canonicalize --cse --loop-invariant-code-motion %s | filecheck %s

// Barriers and convergent ops survive a binary, and no pass merges or deletes them.
// CHECK: requires #spirv.vce<v1.3, [Kernel, Addresses, NamedBarrier, GroupNonUniformShuffle], []>
spirv.module Physical64 OpenCL requires #spirv.vce<v1.3, [Kernel, Addresses, NamedBarrier, GroupNonUniformShuffle], []> {
  spirv.func @teams(%count: i32) "None" {
    // CHECK:      %[[FIRST:.*]] = spirv.NamedBarrierInitialize %arg0 : i32 -> !spirv.named_barrier
    // CHECK-NEXT: %[[SECOND:.*]] = spirv.NamedBarrierInitialize %arg0
    // CHECK-NEXT: spirv.MemoryNamedBarrier %[[FIRST]], <Workgroup>, <AcquireRelease|WorkgroupMemory> : !spirv.named_barrier
    // CHECK-NEXT: spirv.MemoryNamedBarrier %[[FIRST]],
    // CHECK-NEXT: spirv.MemoryNamedBarrier %[[SECOND]], <Device>, <None>
    %first = spirv.NamedBarrierInitialize %count : i32 -> !spirv.named_barrier
    %second = spirv.NamedBarrierInitialize %count : i32 -> !spirv.named_barrier
    spirv.MemoryNamedBarrier %first, <Workgroup>, <WorkgroupMemory | AcquireRelease> : !spirv.named_barrier
    spirv.MemoryNamedBarrier %first, <Workgroup>, <AcquireRelease|WorkgroupMemory> : !spirv.named_barrier
    spirv.MemoryNamedBarrier %second, <Device>, <None> : !spirv.named_barrier
    // CHECK-NEXT: spirv.ControlBarrier <Workgroup>, <Device>, <Release|CrossWorkgroupMemory>
    // CHECK-NEXT: spirv.MemoryBarrier <Subgroup>, <Acquire|SubgroupMemory>
    spirv.ControlBarrier <Workgroup>, <Device>, <Release|CrossWorkgroupMemory>
    spirv.MemoryBarrier <Subgroup>, <Acquire|SubgroupMemory>
    // CHECK-NEXT: spirv.GroupNonUniformShuffle <Subgroup> %arg0, %arg0
    // CHECK-NEXT: spirv.GroupNonUniformShuffle <Subgroup> %arg0, %arg0
    %0 = spirv.GroupNonUniformShuffle <Subgroup> %count, %count : i32, i32
    %1 = spirv.GroupNonUniformShuffle <Subgroup> %count, %count : i32, i32
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @teams
}
