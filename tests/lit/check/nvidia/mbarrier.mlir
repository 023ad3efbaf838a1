// cp.async copies arrive at an mbarrier, and the readers at another.
// RUN: barrierc check %s | filecheck %s
// RUN: sed 's/ {noinc = true}//' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=HANG
// RUN: sed 's/nvvm.cp.async.mbarrier.arrive .full {noinc = true}/nvvm.mbarrier.arrive %%full/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=PENDING
// RUN: sed 's/arrive .empty :/arrive %%empty {relaxed = true} :/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RELAXED
// RUN: sed 's/condition(.again)/condition(%%false)/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=PENDING
// RUN: sed 's/try_wait .full, .parity/try_wait %%full, %%c0/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=PENDING
// RUN: sed 's/try_wait .full, .parity/try_wait %%full, %%t/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=PARITY
// RUN: sed '/before.inval/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RESET
// RUN: sed '/mbarrier.inval/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=LIVE

// CHECK: copies: clean
// HANG: error: deadlock: threads 0-63 wait for ever; @barriers[0] is in phase 0, 0 of 64 arrivals
// PENDING: error: race: {{.*}}cp.async
// RELAXED: error: race: {{.*}} does not order shared memory
// PARITY: error: barrier-misuse: a parity must be 0 or 1
// RESET: error: barrier-misuse: thread 0 resets @barriers[1] while other threads may still use it
// LIVE: error: barrier-misuse: @barriers[1] is a live mbarrier, but is accessed as data

llvm.mlir.global internal @barriers() {addr_space = 3 : i32} : !llvm.array<2 x i64>
llvm.mlir.global internal @tile() {addr_space = 3 : i32} : !llvm.array<64 x f32>
llvm.func @copies(%in: !llvm.ptr<1>) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 64>} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4 = arith.constant 4 : i32
  %c64 = arith.constant 64 : i32
  %false = arith.constant false
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %full = llvm.mlir.addressof @barriers : !llvm.ptr<3>
  %empty = llvm.getelementptr %full[1] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i64
  %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
  %mine = llvm.getelementptr %tile[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, f32
  %first = arith.cmpi eq, %tid, %c0 : i32
  nvvm.mbarrier.init %full, %c64, predicate = %first : !llvm.ptr<3>, i32, i1
  nvvm.mbarrier.init %empty, %c64, predicate = %first : !llvm.ptr<3>, i32, i1
  nvvm.barrier
  scf.for %t = %c0 to %c4 step %c1 : i32 {
    %parity = arith.andi %t, %c1 : i32
    nvvm.cp.async.shared.global %mine, %in, 4, cache = ca : !llvm.ptr<3>, !llvm.ptr<1>
    nvvm.cp.async.mbarrier.arrive %full {noinc = true} : !llvm.ptr<3>
    scf.while : () -> () {
      %ready = nvvm.mbarrier.try_wait %full, %parity : !llvm.ptr<3>, i32 -> i1
      %again = arith.cmpi eq, %ready, %false : i1
      scf.condition(%again)
    } do {
      scf.yield
    }
    %x = llvm.load %tile : !llvm.ptr<3> -> f32
    nvvm.mbarrier.arrive %empty : !llvm.ptr<3>
    nvvm.mbarrier.try_wait.parity %empty, %parity, %c64 : !llvm.ptr<3>, i32, i32
  }
  nvvm.barrier // before inval
  scf.if %first {
    nvvm.mbarrier.inval %empty : !llvm.ptr<3>
    llvm.store %c0, %empty : i32, !llvm.ptr<3>
  }
  llvm.return
}
