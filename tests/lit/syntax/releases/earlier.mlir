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
