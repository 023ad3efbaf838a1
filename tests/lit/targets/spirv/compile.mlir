// RUN: barrierc compile --target spirv %s -o %t.spv
// RUN: barrierc translate --deserialize-spirv %t.spv | filecheck %s

// RUN: sed 's/OpenCL {/OpenCL requires #spirv.vce<v1.1, [Kernel, Addresses], []> {/' %s > %t.mlir
// RUN: not barrierc compile --target spirv %t.mlir -o %t.spv 2>&1 | filecheck %s --check-prefix=CAPABILITY

// RUN: sed 's/OpenCL {/OpenCL requires #spirv.vce<v1.0, [NamedBarrier, Addresses], []> {/' %s > %t.mlir
// RUN: not barrierc compile --target spirv %t.mlir -o %t.spv 2>&1 | filecheck %s --check-prefix=VERSION

// CHECK: requires #spirv.vce<v1.1, [Addresses, Kernel, NamedBarrier], []>
// CAPABILITY: :17:10: error: 'spirv.NamedBarrierInitialize' requires at least one capability in [NamedBarrier]
// CAPABILITY: help: add NamedBarrier to its #spirv.vce
// VERSION: :17:10: error: 'spirv.NamedBarrierInitialize' requires min version v1.1

spirv.module Physical64 OpenCL {
  spirv.func @main(%count: i32) "None" {
    %0 = spirv.NamedBarrierInitialize %count : i32 -> !spirv.named_barrier
    spirv.MemoryNamedBarrier %0, <Workgroup>, <AcquireRelease|WorkgroupMemory> : !spirv.named_barrier
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main
}
