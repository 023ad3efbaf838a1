// One warp hands rows to another, on two named barriers.
// RUN: barrierc check %s | filecheck %s
// RUN: sed 's/constant 64/constant 48/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=WARPS
// RUN: sed 's/constant 64/constant 96/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=HANG
// RUN: sed 's/constant 15/constant 16/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=ID
// RUN: sed '/= .empty/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=REUSE

// CHECK: hand_over: clean
// WARPS: error: barrier-misuse: a barrier counts threads in whole warps of 32, but the count is 48
// HANG: error: deadlock: threads 0-63 wait for ever; barrier {{[0-9]+}} has {{32|64}} of 96 threads
// ID: error: barrier-misuse: barrier ids are 0 to 15, but thread {{.*}} uses 16
// REUSE: error: barrier-misuse: warp 0 can arrive at barrier 1 before its previous use is complete

gpu.module @kernels {
  gpu.func @hand_over(%x: f32) workgroup(%row: memref<32xf32, 3>)
      kernel attributes {known_block_size = array<i32: 32, 2, 1>} {
    %c0 = arith.constant 0 : index
    %full = arith.constant 1 : i32
    %empty = arith.constant 15 : i32
    %both = arith.constant 64 : i32
    %lane = gpu.thread_id x
    %warp = gpu.thread_id y
    affine.for %t = 0 to 3 {
      scf.index_switch %warp
      case 0 {
        memref.store %x, %row[%lane] : memref<32xf32, 3>
        nvvm.barrier.arrive id = %full number_of_threads = %both
        nvvm.barrier id = %empty number_of_threads = %both
        scf.yield
      }
      default {
        nvvm.barrier id = %full number_of_threads = %both
        %y = memref.load %row[%c0] : memref<32xf32, 3>
        nvvm.barrier.arrive id = %empty number_of_threads = %both
      }
    }
    gpu.return
  }
}
