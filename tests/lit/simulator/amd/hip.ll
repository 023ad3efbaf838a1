; What clang makes of HIP's blockDim, gridDim, votes and hand-made buffer resources.
; RUN: barrierc run %s --kernel sizes --target gfx942 --block 4,2 --grid 3 | filecheck %s --check-prefix=SIZES
; RUN: barrierc run %s --kernel lanes --target gfx942 --block 4 --grid 1 | filecheck %s --check-prefix=LANES
; RUN: barrierc run %s --kernel records --target gfx942 --block 4 --grid 1 | filecheck %s --check-prefix=RECORDS

; SIZES: 3 2 12 2
; LANES: 1 7 6 0
; LANES-NEXT: 0 7 6 1
; LANES-NEXT: 3 7 6 -2
; RECORDS: 0 10 20 0
; RECORDS-NEXT: 1 20 40 0
; RECORDS-NEXT: 2 30 0 0
; RECORDS-NEXT: 3 0 0 0

@format = private constant [13 x i8] c"%d %d %d %d\0A\00"
@table = internal addrspace(1) global [6 x i32] [i32 10, i32 20, i32 30, i32 40, i32 50, i32 60]

define amdgpu_kernel void @sizes() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %groups = load i32, ptr addrspace(4) %hidden
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 14
  %short = load i16, ptr addrspace(4) %at
  %height = zext i16 %short to i32
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %x = getelementptr i8, ptr addrspace(4) %packet, i64 12
  %y = getelementptr i8, ptr addrspace(4) %packet, i64 16
  %across = load i32, ptr addrspace(4) %x
  %down = load i32, ptr addrspace(4) %y
  call i32 (ptr, ...) @printf(ptr @format, i32 %groups, i32 %height, i32 %across, i32 %down)
  ret void
}

define amdgpu_kernel void @lanes() {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %next = call i32 @llvm.amdgcn.mov.dpp.i32(i32 %thread, i32 177, i32 15, i32 15, i1 true)
  %below = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %thread, i32 3, i32 36)
  %mask = trunc i64 %below to i32
  %sum = call i32 @llvm.amdgcn.wave.reduce.add.i32(i32 %thread, i32 0)
  %field = call i32 @llvm.amdgcn.sbfe.i32(i32 %thread, i32 0, i32 2)
  call i32 (ptr, ...) @printf(ptr @format, i32 %next, i32 %mask, i32 %sum, i32 %field)
  ret void
}

define amdgpu_kernel void @records() {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %base = ptrtoint ptr addrspace(1) @table to i64
  %halves = insertelement <2 x i64> <i64 0, i64 12>, i64 %base, i32 0
  %words = bitcast <2 x i64> %halves to <4 x i32>
  %offset = shl i32 %thread, 2
  %raw = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %words, i32 %offset, i32 0, i32 0)
  %pairs = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) @table, i16 8, i64 2, i32 0)
  %second = call i32 @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8) %pairs, i32 %thread, i32 4, i32 0, i32 0)
  call i32 (ptr, ...) @printf(ptr @format, i32 %thread, i32 %raw, i32 %second, i32 0)
  ret void
}

declare i32 @printf(ptr, ...)
declare ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.mov.dpp.i32(i32, i32, i32, i32, i1)
declare i64 @llvm.amdgcn.icmp.i64.i32(i32, i32, i32)
declare i32 @llvm.amdgcn.wave.reduce.add.i32(i32, i32)
declare i32 @llvm.amdgcn.sbfe.i32(i32, i32, i32)
declare i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32>, i32, i32, i32)
declare ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1), i16, i64, i32)
declare i32 @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8), i32, i32, i32, i32)
