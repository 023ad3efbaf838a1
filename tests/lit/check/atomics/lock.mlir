// A spin lock orders its critical sections.
// RUN: barrierc check %s | filecheck %s
// RUN: sed 's/ release / monotonic /' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed '/ release /d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=HANG

// CHECK: locks: clean
// CHECK: assumed: other orders of its atomics and polls act like the {{[0-9]+}} that ran
// RACE: error: race:
// HANG: error: deadlock: threads {{.*}} wait for ever; @lock stays 1

llvm.mlir.global internal @lock() {addr_space = 3 : i32} : i32
llvm.func @locks(%out: !llvm.ptr) attributes {nvvm.kernel, nvvm.reqntid = array<i32: 64>} {
  %c0 = llvm.mlir.constant(0 : i32) : i32
  %c1 = llvm.mlir.constant(1 : i32) : i32
  %lock = llvm.mlir.addressof @lock : !llvm.ptr<3>
  llvm.store %c0, %lock atomic monotonic {alignment = 4} : i32, !llvm.ptr<3>
  nvvm.barrier
  llvm.br ^take
^take:
  %pair = llvm.cmpxchg %lock, %c0, %c1 acquire monotonic : !llvm.ptr<3>, i32
  %taken = llvm.extractvalue %pair[1] : !llvm.struct<(i32, i1)>
  llvm.cond_br %taken, ^inside, ^take
^inside:
  %tid = nvvm.read.ptx.sreg.tid.x : i32
  llvm.store %tid, %out : i32, !llvm.ptr
  llvm.store %c0, %lock atomic release {alignment = 4} : i32, !llvm.ptr<3>
  llvm.return
}
