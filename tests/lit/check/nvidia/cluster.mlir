// A relaxed arrival carries an mbarrier's initialization only after a fence. One warp exits early.
// RUN: barrierc check %s --block 96 | filecheck %s
// RUN: sed '/fence.mbarrier/d' %s | not barrierc check --block 96 2>&1 | filecheck %s --check-prefix=FENCE
// RUN: sed '/nvvm.exit/d' %s | not barrierc check --block 96 2>&1 | filecheck %s --check-prefix=STAYS
// RUN: sed 's/mapa .barrier, .c0/mapa %%barrier, %%c64/' %s | not barrierc check --block 96 2>&1 | filecheck %s --check-prefix=REMOTE

// CHECK: starts: clean
// FENCE: error: barrier-misuse: {{.*}} before it is initialized
// STAYS: error: barrier-misuse: this can count towards phase 0 or phase 1
// REMOTE: warning: incomplete: this uses block 64 of a cluster, but the launch has no clusters

llvm.mlir.global internal @barrier() {addr_space = 3 : i32} : i64
llvm.func @leave() {
  nvvm.exit
  llvm.return
}
llvm.func @starts() attributes {nvvm.kernel} {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  %idle = arith.cmpi uge, %tid, %c64 : i32
  scf.if %idle {
    llvm.call @leave() : () -> ()
  }
  %barrier = llvm.mlir.addressof @barrier : !llvm.ptr<3>
  %first = arith.cmpi eq, %tid, %c0 : i32
  nvvm.mbarrier.init %barrier, %c64, predicate = %first : !llvm.ptr<3>, i32, i1
  nvvm.fence.mbarrier.init
  nvvm.cluster.arrive.relaxed
  nvvm.cluster.wait
  %mapped = nvvm.mapa %barrier, %c0 : !llvm.ptr<3> -> !llvm.ptr<7>
  nvvm.mbarrier.arrive %mapped : !llvm.ptr<7>
  nvvm.mbarrier.try_wait.parity %barrier, %c0, %c64 : !llvm.ptr<3>, i32, i32
  llvm.return
}
