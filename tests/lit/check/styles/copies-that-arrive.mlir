// Each thread's cp.async arrives at an mbarrier when it lands.
// RUN: barrierc check %s --target sm_80 | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/cp.async.mbarrier/d' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=RACE
// RUN: sed 's/async.mbarrier.arrive %bar/& {noinc = true}/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=NOINC
// RUN: sed 's/16, cache = cg/8, cache = ca/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=SHORT

// CHECK: : clean
// RACE: error: race:
// RACE: %v = llvm.load
// NOINC: error: barrier-misuse:
// NOINC: {noinc = true}
// SHORT: error: uninitialized:
// SHORT: %v = llvm.load

gpu.module @kernels {
  llvm.mlir.global internal @bar() {addr_space = 3 : i32, alignment = 8 : i64} : i64
  llvm.mlir.global internal @tile() {addr_space = 3 : i32, alignment = 16 : i64} : !llvm.array<64 x vector<4xf32>>
  gpu.func @copies_that_arrive(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i0 = arith.constant 0 : i32
    %i63 = arith.constant 63 : i32
    %i64 = arith.constant 64 : i32
    %i192 = arith.constant 192 : i32
    %true = arith.constant true
    %tid = nvvm.read.ptx.sreg.tid.x : i32
    %bar = llvm.mlir.addressof @bar : !llvm.ptr<3>
    %tile = llvm.mlir.addressof @tile : !llvm.ptr<3>
    %leader = arith.cmpi eq, %tid, %i0 : i32
    scf.if %leader {
      nvvm.mbarrier.init %bar, %i64 : !llvm.ptr<3>, i32
    }
    nvvm.barrier // initialized
    %mirror = arith.subi %i63, %tid : i32
    %own = llvm.getelementptr %tile[%tid] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, vector<4xf32>
    %other = llvm.getelementptr %tile[%mirror] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, vector<4xf32>
    scf.for %at = %tid to %i192 step %i64 : i32 {
      %src = llvm.getelementptr %in[%at] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, vector<4xf32>
      %dst = llvm.getelementptr %out[%at] : (!llvm.ptr<1>, i32) -> !llvm.ptr<1>, vector<4xf32>
      nvvm.cp.async.shared.global %own, %src, 16, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>
      nvvm.cp.async.mbarrier.arrive %bar : !llvm.ptr<3>
      %token = nvvm.mbarrier.arrive %bar : !llvm.ptr<3> -> i64
      scf.while : () -> () {
        %done = nvvm.mbarrier.test.wait %bar, %token : !llvm.ptr<3>, i64 -> i1
        %busy = arith.xori %done, %true : i1
        scf.condition(%busy)
      } do {
        scf.yield
      }
      %v = llvm.load %other : !llvm.ptr<3> -> vector<4xf32>
      llvm.store %v, %dst : vector<4xf32>, !llvm.ptr<1>
      nvvm.barrier // read
    }
    gpu.return
  }
}
