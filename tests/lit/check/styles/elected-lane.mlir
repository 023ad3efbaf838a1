// A ring in which one lane of each warp polls and arrives for the others.
// RUN: barrierc check %s --target sm_90 | filecheck %s
// RUN: barrierc compile %s --target sm_90 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/warp.sync.*acquired/d' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=ACQUIRE
// RUN: sed '/warp.sync.*finished/d' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=RELEASE
// RUN: sed 's/%%phase = %%start/%%phase = %i0/' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=START
// RUN: sed 's/xori %%phase/addi %%phase/' %s | not barrierc check --target sm_90 2>&1 \
// RUN:   | filecheck %s --check-prefix=PARITY

// CHECK: : clean
// ACQUIRE: error: race:
// ACQUIRE: %v = memref.load
// RELEASE: error: race:
// RELEASE: %v = memref.load
// START: error: deadlock:
// START: nvvm.mbarrier.try_wait
// PARITY: error: barrier-misuse:
// PARITY: nvvm.mbarrier.try_wait

gpu.module @kernels {
  llvm.mlir.global internal @bars() {addr_space = 3 : i32, alignment = 8 : i64} : !llvm.array<2 x i64>
  gpu.func @elected_lane(%out: memref<4x96xi32>) workgroup(%slot: memref<32xi32, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 96, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    %i2 = arith.constant 2 : i32
    %i31 = arith.constant 31 : i32
    %i32 = arith.constant 32 : i32
    %all = arith.constant -1 : i32
    %true = arith.constant true
    %tid = gpu.thread_id x
    %lane = gpu.lane_id
    %full = llvm.mlir.addressof @bars : !llvm.ptr<3>
    %empty = llvm.getelementptr %full[1] : (!llvm.ptr<3>) -> !llvm.ptr<3>, i64
    %one = nvvm.elect.sync -> i1
    %t32 = nvvm.read.ptx.sreg.tid.x : i32
    %w = arith.divui %t32, %i32 : i32
    %warp = nvvm.shfl.sync idx %all, %w, %i0, %i31 : i32 -> i32
    %produces = arith.cmpi eq, %warp, %i0 : i32
    %leader = arith.andi %one, %produces : i1
    scf.if %leader {
      nvvm.mbarrier.init %full, %i1 : !llvm.ptr<3>, i32
      nvvm.mbarrier.init %empty, %i2 : !llvm.ptr<3>, i32
    }
    nvvm.barrier
    %mine = arith.select %produces, %empty, %full : !llvm.ptr<3>
    %theirs = arith.select %produces, %full, %empty : !llvm.ptr<3>
    %start = arith.extui %produces : i1 to i32
    scf.for %t = %c0 to %c4 step %c1 iter_args(%phase = %start) -> i32 {
      scf.if %one {
        scf.while : () -> () {
          %done = nvvm.mbarrier.try_wait %mine, %phase : !llvm.ptr<3>, i32 -> i1
          %busy = arith.xori %done, %true : i1
          scf.condition(%busy)
        } do {
          nvvm.nanosleep %i32
          scf.yield
        }
      }
      nvvm.bar.warp.sync %all : i32 // acquired
      scf.if %produces {
        memref.store %phase, %slot[%lane] : memref<32xi32, #gpu.address_space<workgroup>>
      } else {
        %v = memref.load %slot[%lane] : memref<32xi32, #gpu.address_space<workgroup>>
        memref.store %v, %out[%t, %tid] : memref<4x96xi32>
      }
      nvvm.bar.warp.sync %all : i32 // finished
      scf.if %one {
        nvvm.mbarrier.arrive %theirs : !llvm.ptr<3>
      }
      %flipped = arith.xori %phase, %i1 : i32
      scf.yield %flipped : i32
    }
    gpu.return
  }
}
