// A subgroup multiplies A[i][j] = 8i + j by its transpose, loaded column by column, and adds 1.
// RUN: barrierc run %s --wave-size 16 | filecheck %s
// RUN: sed '/READY/d' %s | not barrierc check --wave-size 16 2>&1 | filecheck %s --check-prefix=EARLY

// CHECK: C[0][1] = 365, C[7][7] = 28365, 4 each
// EARLY: error: race: {{.*}} reads @a[

!table = !spirv.ptr<!spirv.array<64 x i32>, Workgroup>
!cell = !spirv.ptr<i32, Workgroup>
!a = !spirv.coopmatrix<8x8xi32, Subgroup, MatrixA>
!b = !spirv.coopmatrix<8x8xi32, Subgroup, MatrixB>
!c = !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>
spirv.module Logical GLSL450 {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @a : !table
  spirv.GlobalVariable @c : !table
  spirv.func @main() "None" {
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %thread = spirv.Load "Input" %index : i32
    %a = spirv.mlir.addressof @a : !table
    %c = spirv.mlir.addressof @c : !table
    %c0 = spirv.Constant 0 : i32
    %c1 = spirv.Constant 1 : i32
    %c8 = spirv.Constant 8 : i32
    %c16 = spirv.Constant 16 : i32
    %c63 = spirv.Constant 63 : i32
    spirv.Branch ^fill(%thread : i32)
  ^fill(%at: i32):
    %cell = spirv.AccessChain %a[%at] : !table, i32 -> !cell
    spirv.Store "Workgroup" %cell, %at : i32
    %next = spirv.IAdd %at, %c16 : i32
    %more = spirv.ULessThanEqual %next, %c63 : i32
    spirv.BranchConditional %more, ^fill(%next : i32), ^multiply
  ^multiply:
    spirv.ControlBarrier <Subgroup>, <Subgroup>, <AcquireRelease|WorkgroupMemory> // READY
    %from = spirv.AccessChain %a[%c0] : !table, i32 -> !cell
    %to = spirv.AccessChain %c[%c0] : !table, i32 -> !cell
    %left = spirv.KHR.CooperativeMatrixLoad %from, %c8, <RowMajor> : !cell, i32 -> !a
    %right = spirv.KHR.CooperativeMatrixLoad %from, %c8, <ColumnMajor> : !cell, i32 -> !b
    %zeros = spirv.Constant dense<0> : !c
    %ones = spirv.CompositeConstruct %c1 : (i32) -> !c
    %product = spirv.KHR.CooperativeMatrixMulAdd %left, %right, %zeros : !a, !b -> !c
    %sum = spirv.IAdd %product, %ones : !c
    spirv.KHR.CooperativeMatrixStore %to, %sum, %c8, <RowMajor> : !cell, !c, i32
    spirv.ControlBarrier <Subgroup>, <Subgroup>, <AcquireRelease|WorkgroupMemory>
    %elected = spirv.GroupNonUniformElect <Subgroup> : i1
    spirv.BranchConditional %elected, ^print, ^end
  ^print:
    %second = spirv.AccessChain %c[%c1] : !table, i32 -> !cell
    %last = spirv.AccessChain %c[%c63] : !table, i32 -> !cell
    %0 = spirv.Load "Workgroup" %second : i32
    %1 = spirv.Load "Workgroup" %last : i32
    %2 = spirv.KHR.CooperativeMatrixLength : !c
    spirv.NonSemantic.DebugPrintf "C[0][1] = %d, C[7][7] = %d, %d each\n", %0, %1, %2 : i32, i32, i32
    spirv.Branch ^end
  ^end:
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main, @index
  spirv.ExecutionMode @main "LocalSize", 16, 1, 1
}
