// Message passing: warp 0 writes, fences and counts itself in; warp 1 polls, fences and reads.
// RUN: barrierc check %s --target sm_80 | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/nvvm.memory.barrier/d' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=RELEASE
// RUN: sed '/llvm.fence/d' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=ACQUIRE
// RUN: sed 's/%%seen, %i32/%%seen, %i1/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=EARLY
// RUN: sed 's/constant 32 :/constant 33 :/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=NEVER

// CHECK: : clean
// RELEASE: error: race:
// RELEASE: %v = memref.load
// ACQUIRE: error: race:
// ACQUIRE: %v = memref.load
// EARLY: error: race:
// EARLY: %v = memref.load
// NEVER: error: deadlock:
// NEVER: %seen = llvm.load

gpu.module @kernels {
  llvm.mlir.global internal @count() {addr_space = 3 : i32} : i32
  gpu.func @message_passing(%out: memref<32xindex>) workgroup(%box: memref<32xindex, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 32, 2, 1>} {
    %c0 = arith.constant 0 : index
    %c31 = arith.constant 31 : index
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    %i32 = arith.constant 32 : i32
    %lane = gpu.thread_id x
    %warp = gpu.thread_id y
    %count = llvm.mlir.addressof @count : !llvm.ptr<3>
    %both = arith.ori %lane, %warp : index
    %leader = arith.cmpi eq, %both, %c0 : index
    scf.if %leader {
      llvm.store %i0, %count : i32, !llvm.ptr<3>
    }
    gpu.barrier
    %sends = arith.cmpi eq, %warp, %c0 : index
    scf.if %sends {
      memref.store %lane, %box[%lane] : memref<32xindex, #gpu.address_space<workgroup>>
      nvvm.memory.barrier <cta> // release
      %old = llvm.atomicrmw add %count, %i1 syncscope("block") monotonic : !llvm.ptr<3>, i32
    } else {
      scf.while : () -> () {
        %seen = llvm.load %count atomic syncscope("block") monotonic {alignment = 4 : i64} : !llvm.ptr<3> -> i32
        %early = arith.cmpi ult, %seen, %i32 : i32
        scf.condition(%early)
      } do {
        scf.yield
      }
      llvm.fence syncscope("block") acquire
      %mirror = arith.xori %lane, %c31 : index
      %v = memref.load %box[%mirror] : memref<32xindex, #gpu.address_space<workgroup>>
      memref.store %v, %out[%lane] : memref<32xindex>
    }
    gpu.return
  }
}
