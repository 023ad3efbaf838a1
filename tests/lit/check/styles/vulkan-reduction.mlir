// A Vulkan tree reduction in a structured loop.
// RUN: barrierc check %s --target spirv | filecheck %s
// RUN: sed 's/AcquireRelease|Workgroup/AcquireRelease|Uniform/' %s | not barrierc check --target spirv 2>&1 \
// RUN:   | filecheck %s --check-prefix=CLASS
// RUN: sed 's/<Acquire|/<Release|/' %s | not barrierc check --target spirv 2>&1 \
// RUN:   | filecheck %s --check-prefix=ORDER
// RUN: sed 's/Than %d, %zero/Than %d, %%tid/' %s | not barrierc check --target spirv 2>&1 \
// RUN:   | filecheck %s --check-prefix=EXIT

// CHECK: : clean
// CLASS: error: race:
// CLASS: %y = spirv.Load
// ORDER: error: race:
// ORDER: %y = spirv.Load
// EXIT: error: divergence:
// EXIT: spirv.ControlBarrier

!shared = !spirv.ptr<!spirv.array<64 x i32>, Workgroup>
!buffer = !spirv.ptr<!spirv.struct<(!spirv.array<64 x i32, stride=4> [0]), Block>, StorageBuffer>
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader], []> {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @data bind(0, 0) : !buffer
  spirv.GlobalVariable @part : !shared
  spirv.func @sync() "None" {
    spirv.MemoryBarrier <Workgroup>, <Release|WorkgroupMemory>
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
    spirv.MemoryBarrier <Workgroup>, <Acquire|WorkgroupMemory>
    spirv.Return
  }
  spirv.func @vulkan_reduction() "None" {
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %data = spirv.mlir.addressof @data : !buffer
    %part = spirv.mlir.addressof @part : !shared
    %half = spirv.Constant 32 : i32
    %stride = spirv.Variable init(%half) : !spirv.ptr<i32, Function>
    %tid = spirv.Load "Input" %index : i32
    %zero = spirv.Constant 0 : i32
    %slot = spirv.AccessChain %data[%zero, %tid] : !buffer, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
    %own = spirv.AccessChain %part[%tid] : !shared, i32 -> !spirv.ptr<i32, Workgroup>
    %x = spirv.Load "StorageBuffer" %slot : i32
    spirv.Store "Workgroup" %own, %x : i32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      %d = spirv.Load "Function" %stride : i32
      %more = spirv.UGreaterThan %d, %zero : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      %active = spirv.ULessThan %tid, %d : i32
      spirv.mlir.selection {
        spirv.BranchConditional %active, ^add, ^join
      ^add:
        %at = spirv.IAdd %tid, %d : i32
        %other = spirv.AccessChain %part[%at] : !shared, i32 -> !spirv.ptr<i32, Workgroup>
        %y = spirv.Load "Workgroup" %other : i32
        %old = spirv.AtomicIAdd <Workgroup> <None> %own, %y : !spirv.ptr<i32, Workgroup>
        spirv.Branch ^join
      ^join:
        spirv.mlir.merge
      }
      spirv.FunctionCall @sync() : () -> ()
      spirv.Branch ^continue
    ^continue:
      %one = spirv.Constant 1 : i32
      %next = spirv.ShiftRightLogical %d, %one : i32, i32
      spirv.Store "Function" %stride, %next : i32
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    %sum = spirv.Load "Workgroup" %own : i32
    spirv.Store "StorageBuffer" %slot, %sum : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @vulkan_reduction, @index
  spirv.ExecutionMode @vulkan_reduction "LocalSize", 64, 1, 1
}
