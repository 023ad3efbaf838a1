// RUN: barrierc opt %s | filecheck %s

// CHECK-LABEL: @nvidia
llvm.func @nvidia(%p: !llvm.ptr<3>, %n: i32, %c: i1, %map: !llvm.ptr) {
  // CHECK-NEXT: nvvm.barrier{{$}}
  nvvm.barrier0
  // CHECK-NEXT: nvvm.barrier{{$}}
  "nvvm.barrier0"() : () -> ()
  // CHECK-NEXT: nvvm.mbarrier.init %arg0, %arg1, predicate = %arg2 : !llvm.ptr<3>, i32, i1
  nvvm.mbarrier.init.shared %p, %n, predicate = %c : !llvm.ptr<3>, i32, i1
  // CHECK-NEXT: nvvm.mbarrier.arrive %arg0 : !llvm.ptr<3> -> i64
  %0 = nvvm.mbarrier.arrive.shared %p : !llvm.ptr<3> -> i64
  // CHECK-NEXT: nvvm.vote.sync ballot %arg1, %arg2 -> i32
  %1 = nvvm.vote.ballot.sync %n, %c : i32
  // CHECK-NEXT: nvvm.prefetch tensormap, %arg3 : !llvm.ptr
  nvvm.prefetch.tensormap %map : !llvm.ptr
  // CHECK-NEXT: nvvm.griddepcontrol launch_dependents
  nvvm.griddepcontrol.launch.dependents
  // CHECK-NEXT: nvvm.griddepcontrol wait
  "nvvm.griddepcontrol.wait"() : () -> ()
  llvm.return
}

// CHECK-LABEL: @amd
llvm.func @amd() {
  // CHECK-NEXT: rocdl.sched.barrier valu|vmem_read
  rocdl.sched.barrier 34
  // CHECK-NEXT: rocdl.sched.group.barrier mfma_wmma, 1, 0
  "rocdl.sched.group.barrier"() <{mask = 8 : i32, size = 1 : i32, groupId = 0 : i32}> : () -> ()
  llvm.return
}

// The same line gives another op where a name stands for another constant.
// CHECK-LABEL: @immediates
llvm.func @immediates(%x: f32, %c: vector<32xf32>, %buffer: !llvm.ptr<8>, %i: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  // CHECK: rocdl.mfma.f32.32x32x1f32 %arg0, %arg0, %arg1, 1, 0, bcast_first_32 :
  %0 = rocdl.mfma.f32.32x32x1f32 %x, %x, %c, %one, %zero, %one
    : (f32, f32, vector<32xf32>, i32, i32, i32) -> vector<32xf32>
  // CHECK-COUNT-3: rocdl.raw.ptr.buffer.store %arg0, %arg2, %arg3, %arg3, 0 : f32
  rocdl.raw.ptr.buffer.store %x, %buffer, %i, %i, %zero : f32
  rocdl.raw.ptr.buffer.store %x, %buffer, %i, %i, %zero : f32
  rocdl.raw.ptr.buffer.store %x, %buffer, %i, %i, %zero : f32
  // CHECK-NEXT: rocdl.raw.ptr.buffer.store %arg0, %arg2, %arg3, %arg3, 1 : f32
  rocdl.raw.ptr.buffer.store %x, %buffer, %i, %i, %one : f32
  // CHECK-NEXT: rocdl.raw.ptr.buffer.load %arg2, %arg3, %arg3, 1 : f32
  %1 = "rocdl.raw.ptr.buffer.load"(%buffer, %i, %i, %one) : (!llvm.ptr<8>, i32, i32, i32) -> f32
  llvm.return
}

// CHECK-LABEL: @generic
func.func @generic(%n: index, %i: i32) {
  // CHECK-NEXT: gpu.launch blocks
  "gpu.launch"(%n, %n, %n, %n, %n, %n) <{operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0>}> ({
  ^bb0(%0: index, %1: index, %2: index, %3: index, %4: index, %5: index,
       %6: index, %7: index, %8: index, %9: index, %10: index, %11: index):
    gpu.terminator
  }) : (index, index, index, index, index, index) -> ()
  // CHECK: nvvm.barrier id = %arg1{{$}}
  "nvvm.barrier"(%i) <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
  // CHECK-NEXT: nvvm.redux.sync max
  %0 = "nvvm.redux.sync"(%i, %i) <{kind = #nvvm<redux_kind max>}> : (i32, i32) -> i32
  // CHECK-NEXT: amdgpu.sched_barrier allow = {{<?}}valu|salu
  "amdgpu.sched_barrier"() <{opts = #amdgpu.sched_barrier_opt<valu|salu>}> : () -> ()
  return
}
