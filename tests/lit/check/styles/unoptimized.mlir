// As a C compiler writes it without optimizing: variables in memory, generic pointers that trade
// places, and the barrier in a function of its own.
// RUN: barrierc check %s | filecheck %s
// RUN: sed '/call @sync.*each step/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed 's/store %%from, %%to_variable/store %%to, %%to_variable/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed 's/store %%c0, %%step_variable/store %%tid, %%step_variable/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=LEAVES
// RUN: sed 's/urem %%next, %%c64/and %%next, %%next/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=BEYOND

// CHECK: smooth: clean
// RACE: error: race:
// LEAVES: error: divergence:
// BEYOND: error: out-of-bounds: thread 63 reads bytes 256 to 259 of @even

llvm.mlir.global internal @even() {addr_space = 3 : i32} : !llvm.array<64 x f32>
llvm.mlir.global internal @odd() {addr_space = 3 : i32} : !llvm.array<64 x f32>

llvm.func @sync() {
  nvvm.barrier
  llvm.return
}

llvm.func @smooth(%x: f32) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 64, 1, 1>} {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %c3 = llvm.mlir.constant(3 : i32) : i32
  %c64 = llvm.mlir.constant(64 : i32) : i32
  %step_variable = llvm.alloca %c1 x i32 : (i32) -> !llvm.ptr
  %from_variable = llvm.alloca %c1 x !llvm.ptr : (i32) -> !llvm.ptr
  %to_variable = llvm.alloca %c1 x !llvm.ptr : (i32) -> !llvm.ptr
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %shared_even = llvm.mlir.addressof @even : !llvm.ptr<3>
  %shared_odd = llvm.mlir.addressof @odd : !llvm.ptr<3>
  %even = llvm.addrspacecast %shared_even : !llvm.ptr<3> to !llvm.ptr
  %odd = llvm.addrspacecast %shared_odd : !llvm.ptr<3> to !llvm.ptr
  llvm.store %even, %from_variable : !llvm.ptr, !llvm.ptr
  llvm.store %odd, %to_variable : !llvm.ptr, !llvm.ptr
  llvm.store %c0, %step_variable : i32, !llvm.ptr
  %own = llvm.getelementptr %even[%tid] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  llvm.store %x, %own : f32, !llvm.ptr
  llvm.call @sync() : () -> ()
  llvm.br ^test
^test:
  %step = llvm.load %step_variable : !llvm.ptr -> i32
  %more = llvm.icmp "slt" %step, %c3 : i32
  llvm.cond_br %more, ^body, ^end
^body:
  %from = llvm.load %from_variable : !llvm.ptr -> !llvm.ptr
  %to = llvm.load %to_variable : !llvm.ptr -> !llvm.ptr
  %next = llvm.add %tid, %c1 : i32
  %neighbour = llvm.urem %next, %c64 : i32
  %source = llvm.getelementptr %from[%neighbour] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %target = llvm.getelementptr %to[%tid] : (!llvm.ptr, i32) -> !llvm.ptr, f32
  %value = llvm.load %source : !llvm.ptr -> f32
  llvm.store %value, %target : f32, !llvm.ptr
  llvm.call @sync() : () -> () // each step
  llvm.store %to, %from_variable : !llvm.ptr, !llvm.ptr
  llvm.store %from, %to_variable : !llvm.ptr, !llvm.ptr
  %later = llvm.add %step, %c1 : i32
  llvm.store %later, %step_variable : i32, !llvm.ptr
  llvm.br ^test
^end:
  llvm.return
}
