// A rotation through LDS on the split workgroup barrier, with work between signal and wait.
// RUN: barrierc check %s --target gfx1201 | filecheck %s
// RUN: barrierc compile %s --target gfx1201 --emit mlir | barrierc check | filecheck %s
// RUN: sed 's/wait.dscnt/wait.loadcnt/' %s | not barrierc check --target gfx1201 2>&1 \
// RUN:   | filecheck %s --check-prefix=COUNTER
// RUN: sed 's/andi %%t, %c1/andi %%t, %c0/' %s | not barrierc check --target gfx1201 2>&1 \
// RUN:   | filecheck %s --check-prefix=SIDES
// RUN: sed '/barrier.signal/d' %s | not barrierc check --target gfx1201 2>&1 \
// RUN:   | filecheck %s --check-prefix=SIGNAL

// CHECK: : clean
// COUNTER: error: race:
// COUNTER: %w = memref.load
// SIDES: error: race:
// SIDES: %w = memref.load
// SIGNAL: error: deadlock:
// SIGNAL: rocdl.s.barrier.wait

!row = memref<2x128xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @split_barrier(%data: memref<128xf32>) workgroup(%row: !row)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c96 = arith.constant 96 : index
    %tid = gpu.thread_id x
    %other = arith.xori %tid, %c96 : index
    %x = memref.load %data[%tid] : memref<128xf32>
    %y = scf.for %t = %c0 to %c4 step %c1 iter_args(%v = %x) -> f32 {
      %side = arith.andi %t, %c1 : index
      memref.store %v, %row[%side, %tid] : !row
      rocdl.s.wait.dscnt 0
      rocdl.s.barrier.signal id = -1
      %square = arith.mulf %v, %v : f32
      rocdl.s.barrier.wait id = -1
      %w = memref.load %row[%side, %other] : !row
      %sum = arith.addf %square, %w : f32
      scf.yield %sum : f32
    }
    memref.store %y, %data[%tid] : memref<128xf32>
    gpu.return
  }
}
