// A compute shader's tree reduction, with a counter in a variable.
// RUN: barrierc check %s | filecheck %s
// RUN: sed '/spirv.MemoryBarrier/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=UNORDERED
// RUN: sed 's/WorkgroupMemory/UniformMemory/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=UNORDERED
// RUN: sed 's/MemoryBarrier <Workgroup>/MemoryBarrier <Subgroup>/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=UNORDERED
// RUN: sed 's/ControlBarrier <Workgroup>/ControlBarrier <Subgroup>/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=APART
// RUN: sed 's/UGreaterThan .stride, .c0/UGreaterThan %%stride, %%tid/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=DIVERGES

// CHECK: main: clean
// UNORDERED: error: race: {{.*}} that does not order shared memory
// APART: error: race: {{.*}} no barrier orders the two
// DIVERGES: error: divergence:

!sums = !spirv.ptr<!spirv.array<64 x f32>, Workgroup>
!id = !spirv.ptr<vector<3xi32>, Input>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader], []> {
  spirv.GlobalVariable @id built_in("LocalInvocationId") : !id
  spirv.GlobalVariable @sums : !sums
  spirv.func @main() "None" {
    %c32 = spirv.Constant 32 : i32
    %counter = spirv.Variable init(%c32) : !spirv.ptr<i32, Function>
    %id = spirv.mlir.addressof @id : !id
    %sums = spirv.mlir.addressof @sums : !sums
    %c0 = spirv.Constant 0 : i32
    %x = spirv.AccessChain %id[%c0] : !id, i32 -> !spirv.ptr<i32, Input>
    %tid = spirv.Load "Input" %x : i32
    %mine = spirv.AccessChain %sums[%tid] : !sums, i32 -> !spirv.ptr<f32, Workgroup>
    %one = spirv.Constant 1.0 : f32
    spirv.Store "Workgroup" %mine, %one : f32
    spirv.mlir.loop {
      spirv.Branch ^header
    ^header:
      %stride = spirv.Load "Function" %counter : i32
      %more = spirv.UGreaterThan %stride, %c0 : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      spirv.MemoryBarrier <Workgroup>, <Release|WorkgroupMemory>
      spirv.ControlBarrier <Workgroup>, <Workgroup>, <None>
      spirv.MemoryBarrier <Workgroup>, <Acquire|WorkgroupMemory>
      %active = spirv.ULessThan %tid, %stride : i32
      spirv.mlir.selection {
        spirv.BranchConditional %active, ^add, ^joined
      ^add:
        %other = spirv.IAdd %tid, %stride : i32
        %theirs = spirv.AccessChain %sums[%other] : !sums, i32 -> !spirv.ptr<f32, Workgroup>
        %part = spirv.Load "Workgroup" %theirs : f32
        spirv.Store "Workgroup" %mine, %part : f32
        spirv.Branch ^joined
      ^joined:
        spirv.mlir.merge
      }
      spirv.Branch ^next
    ^next:
      %c1 = spirv.Constant 1 : i32
      %half = spirv.ShiftRightLogical %stride, %c1 : i32, i32
      spirv.Store "Function" %counter, %half : i32
      spirv.Branch ^header
    ^merge:
      spirv.mlir.merge
    }
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @id
  spirv.ExecutionMode @main "LocalSize", 64, 1, 1
}
