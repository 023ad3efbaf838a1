// An OpenCL kernel whose two halves swap values through shared memory, behind a named barrier.
// One workgroup has 32 work-items in two subgroups, and a named barrier counts subgroups.
//
//   barrierc compile examples/named_barrier.mlir --target spirv -o kernel.spv

!global = !spirv.ptr<!spirv.array<32 x f32>, CrossWorkgroup>
!shared = !spirv.ptr<!spirv.array<32 x f32>, Workgroup>
!index = !spirv.ptr<i64, Input>

// It states no `requires`, so `compile` works out the version and the capabilities.
spirv.module Physical64 OpenCL {
  spirv.GlobalVariable @local_index built_in("LocalInvocationIndex") : !index
  spirv.GlobalVariable @tile : !shared

  spirv.func @swap_halves(%data: !global) "None" {
    %subgroups = spirv.Constant 2 : i32
    %barrier = spirv.NamedBarrierInitialize %subgroups : i32 -> !spirv.named_barrier

    %local_index = spirv.mlir.addressof @local_index : !index
    %tile = spirv.mlir.addressof @tile : !shared
    %me = spirv.Load "Input" %local_index : i64
    %element = spirv.AccessChain %data[%me] : !global, i64 -> !spirv.ptr<f32, CrossWorkgroup>
    %mine = spirv.Load "CrossWorkgroup" %element : f32
    %my_slot = spirv.AccessChain %tile[%me] : !shared, i64 -> !spirv.ptr<f32, Workgroup>
    spirv.Store "Workgroup" %my_slot, %mine : f32

    spirv.MemoryNamedBarrier %barrier, <Workgroup>, <AcquireRelease|WorkgroupMemory> : !spirv.named_barrier

    %half = spirv.Constant 16 : i64
    %partner = spirv.BitwiseXor %me, %half : i64
    %their_slot = spirv.AccessChain %tile[%partner] : !shared, i64 -> !spirv.ptr<f32, Workgroup>
    %theirs = spirv.Load "Workgroup" %their_slot : f32
    spirv.Store "CrossWorkgroup" %element, %theirs : f32
    spirv.Return
  }

  spirv.EntryPoint "Kernel" @swap_halves, @local_index
  spirv.ExecutionMode @swap_halves "LocalSize", 32, 1, 1
  spirv.ExecutionMode @swap_halves "SubgroupSize", 16
}
