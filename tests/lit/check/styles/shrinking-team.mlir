// A shrinking team: after each round one warp drops out of the mbarrier.
// RUN: barrierc check %s --target sm_90 | filecheck %s
// RUN: barrierc compile %s --target sm_90 --emit mlir | barrierc check | filecheck %s
// RUN: sed 's/arrive_drop/arrive/' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=STAYS
// RUN: sed '/sync.*read$/d' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=RACE
// RUN: sed 's/%bar, %i128/%bar, %i96/' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=COUNT

// CHECK: : clean
// STAYS: error: deadlock:
// STAYS: nvvm.mbarrier.test.wait
// RACE: error: race:
// RACE: %v = llvm.load
// COUNT: error: barrier-misuse:
// COUNT: nvvm.mbarrier.init

gpu.module @kernels {
  llvm.mlir.global internal @bar() {addr_space = 3 : i32, alignment = 8 : i64} : i64
  llvm.mlir.global internal @sums() {addr_space = 3 : i32} : !llvm.array<128 x i32>
  llvm.func @sync(%bar: !llvm.ptr<3>) {
    %token = nvvm.mbarrier.arrive %bar : !llvm.ptr<3> -> i64
    llvm.br ^poll
  ^poll:
    %done = nvvm.mbarrier.test.wait %bar, %token : !llvm.ptr<3>, i64 -> i1
    llvm.cond_br %done, ^out, ^poll
  ^out:
    llvm.return
  }
  llvm.func @shrinking_team(%out: !llvm.ptr<1>)
      attributes {gpu.kernel, nvvm.kernel, nvvm.reqntid = array<i32: 128, 1, 1>} {
    %i0 = arith.constant 0 : i32
    %i32 = arith.constant 32 : i32
    %i96 = arith.constant 96 : i32
    %i128 = arith.constant 128 : i32
    %tid = nvvm.read.ptx.sreg.tid.x : i32
    %bar = llvm.mlir.addressof @bar : !llvm.ptr<3>
    %sums = llvm.mlir.addressof @sums : !llvm.ptr<3>
    %own = llvm.getelementptr %sums[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, i32
    %leader = llvm.icmp "eq" %tid, %i0 : i32
    llvm.cond_br %leader, ^init, ^start
  ^init:
    nvvm.mbarrier.init %bar, %i128 : !llvm.ptr<3>, i32
    llvm.br ^start
  ^start:
    nvvm.barrier
    llvm.br ^round(%i96, %tid : i32, i32)
  ^round(%live: i32, %sum: i32):
    llvm.store %sum, %own : i32, !llvm.ptr<3>
    %stays = llvm.icmp "ult" %tid, %live : i32
    llvm.cond_br %stays, ^add, ^leave
  ^add:
    llvm.call @sync(%bar) : (!llvm.ptr<3>) -> () // written
    %next = llvm.getelementptr %own[32] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i32
    %v = llvm.load %next : !llvm.ptr<3> -> i32
    %new = llvm.add %v, %tid : i32
    llvm.call @sync(%bar) : (!llvm.ptr<3>) -> () // read
    %fewer = llvm.sub %live, %i32 : i32
    %more = llvm.icmp "ne" %fewer, %i0 : i32
    llvm.cond_br %more, ^round(%fewer, %new : i32, i32), ^end
  ^leave:
    %unused = nvvm.mbarrier.arrive_drop %bar : !llvm.ptr<3> -> i64
    llvm.return
  ^end:
    %dst = llvm.getelementptr %out[%tid] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, i32
    llvm.store %new, %dst : i32, !llvm.ptr<1>
    llvm.return
  }
}
