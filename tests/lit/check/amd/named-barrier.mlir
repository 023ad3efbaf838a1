// Wave 1 waits at a named barrier for wave 0, and then the workgroups of a cluster meet.
// RUN: barrierc check %s --target gfx1250 --block 64 --grid 2 --cluster 2 | filecheck %s
// RUN: sed '/rocdl.barrier$/d' %s | not barrierc check --target gfx1250 --block 64 2>&1 | filecheck %s --check-prefix=INIT
// RUN: sed '/s.barrier.join/d' %s | not barrierc check --target gfx1250 --block 64 2>&1 | filecheck %s --check-prefix=JOIN
// RUN: sed '/s.wait.dscnt/d' %s | not barrierc check --target gfx1250 --block 64 2>&1 | filecheck %s --check-prefix=BARE
// RUN: sed '/signal id = -3/d' %s | not barrierc check --target gfx1250 --block 64 --grid 2 --cluster 2 2>&1 | filecheck %s --check-prefix=CLUSTER

// CHECK: named: clean
// INIT: error: barrier-misuse: wave 0 can signal the named barrier @ready before it is initialized
// JOIN: error: barrier-misuse: wave 1 has joined no named barrier
// BARE: error: race: thread 32 reads @row[0]
// CLUSTER: error: deadlock: {{.*}} the cluster's barrier has 0 of 2 waves

llvm.mlir.global internal @ready() {addr_space = 3 : i32} : !llvm.target<"amdgcn.named.barrier", 0>
llvm.mlir.global internal @row() {addr_space = 3 : i32} : !llvm.array<32 x i32>
llvm.func @named() attributes {rocdl.kernel} {
  %ready = llvm.mlir.addressof @ready : !llvm.ptr<3>
  %row = llvm.mlir.addressof @row : !llvm.ptr<3>
  %thread = rocdl.workitem.id.x : i32
  %wave = rocdl.wave.id : i32
  %reads = llvm.trunc %wave : i32 to i1
  rocdl.s.barrier.init %ready member_cnt = 2 : !llvm.ptr<3>
  rocdl.barrier
  llvm.cond_br %reads, ^read, ^write
^write:
  %own = llvm.getelementptr %row[%thread] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
  llvm.store %thread, %own : i32, !llvm.ptr<3>
  rocdl.s.wait.dscnt 0
  rocdl.s.barrier.signal.var %ready member_cnt = 0 : !llvm.ptr<3>
  rocdl.s.barrier.signal id = -3
  llvm.br ^meet
^read:
  rocdl.s.barrier.join %ready : !llvm.ptr<3>
  rocdl.s.barrier.signal.var %ready member_cnt = 0 : !llvm.ptr<3>
  rocdl.s.barrier.wait id = 1
  %first = llvm.load %row : !llvm.ptr<3> -> i32
  rocdl.s.barrier.leave id = 1
  llvm.br ^meet
^meet:
  rocdl.s.barrier.wait id = -3
  llvm.return
}
