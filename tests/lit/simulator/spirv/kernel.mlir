// What OpenCL's kernels have: whole-group ops, integer dots, rotations and a split barrier.
// RUN: barrierc run %s --wave-size 4 | filecheck %s
// RUN: sed '/BarrierWait/d' %s | not barrierc check --wave-size 4 2>&1 | filecheck %s --check-prefix=EARLY

// CHECK:      0: before 0, of 5: 5, rotated 1, dots -3 2147483647, neighbour 7
// CHECK:      3: before 3, of 5: 5, rotated 0, dots -3 2147483647, neighbour 4
// CHECK:      7: before 21, of 5: 5, rotated 4, dots -3 2147483647, neighbour 0
// EARLY: error: race:

!table = !spirv.ptr<!spirv.array<8 x i32>, Workgroup>
!cell = !spirv.ptr<i32, Workgroup>
spirv.module Physical64 OpenCL {
  spirv.GlobalVariable @index built_in("LocalInvocationIndex") : !spirv.ptr<i32, Input>
  spirv.GlobalVariable @table : !table
  spirv.func @main() "None" {
    %index = spirv.mlir.addressof @index : !spirv.ptr<i32, Input>
    %thread = spirv.Load "Input" %index : i32
    %table = spirv.mlir.addressof @table : !table
    %c1 = spirv.Constant 1 : i32
    %c5 = spirv.Constant 5 : i32
    %c7 = spirv.Constant 7 : i32
    %mine = spirv.AccessChain %table[%thread] : !table, i32 -> !cell
    spirv.Store "Workgroup" %mine, %thread : i32
    spirv.INTEL.ControlBarrierArrive <Workgroup> <Workgroup> <Release|WorkgroupMemory>

    %before = spirv.GroupIAdd <Workgroup> <ExclusiveScan> %thread : i32
    %fifth = spirv.GroupBroadcast <Workgroup> %thread, %c5 : i32, i32
    %rotated = spirv.GroupNonUniformRotateKHR <Subgroup> %thread, %c1 : i32, i32 -> i32
    %bytes = spirv.Constant 0x000001FE : i32
    %others = spirv.Constant 0x00000102 : i32
    %nearly = spirv.Constant 0x7FFFFFFE : i32
    %dot = spirv.SDot %bytes, %others, <PackedVectorFormat4x8Bit> : i32 -> i32
    %most = spirv.SDotAccSat %others, %others, %nearly, <PackedVectorFormat4x8Bit> : i32 -> i32

    spirv.INTEL.ControlBarrierWait <Workgroup> <Workgroup> <Acquire|WorkgroupMemory>
    %last = spirv.AccessChain %table[%c7] : !table, i32 -> !cell
    %back = spirv.SNegate %thread : i32
    %theirs = spirv.PtrAccessChain %last[%back] : !cell, i32 -> !cell
    %neighbour = spirv.Load "Workgroup" %theirs : i32
    spirv.NonSemantic.DebugPrintf "%d: before %d, of 5: %d, rotated %d, dots %d %d, neighbour %d\n",
        %thread, %before, %fifth, %rotated, %dot, %most, %neighbour : i32, i32, i32, i32, i32, i32, i32
    spirv.Return
  }
  spirv.EntryPoint "Kernel" @main, @index
  spirv.ExecutionMode @main "LocalSize", 8, 1, 1
}
