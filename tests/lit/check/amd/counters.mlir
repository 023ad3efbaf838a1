// A count of LDS DMA cannot rely on ordinary loads, which LLVM merges. Marks count batches.
// RUN: barrierc check %s --target gfx942 | filecheck %s
// RUN: barrierc compile %s --target gfx942 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/the.newer.copy/d' %s | not barrierc check --target gfx942 2>&1 | filecheck %s --check-prefix=COUNT
// RUN: sed 's/wait.asyncmark 1/wait.asyncmark 2/' %s | not barrierc check --target gfx942 2>&1 | filecheck %s --check-prefix=MARK
// RUN: sed 's/rocdl.s.barrier/rocdl.sched.barrier none/' %s | not barrierc check --target gfx942 2>&1 | filecheck %s --check-prefix=OTHERS
// RUN: sed 's/rows.%%c0, .base/rows[%%c0, %%far/;s/xori .tid, .c64/xori %%tid, %%c1/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=BASE

// CHECK: counters: clean
// CHECK: assumed: a wave has 64 lanes
// COUNT: error: race: {{.*}} LDS DMA 0 is still pending: the wait leaves 1 in flight
// MARK: error: race: {{.*}} LDS DMA 2 is still pending: the wait leaves 2 in flight
// BASE: error: divergence: thread 1 gives another LDS address than thread 0
// OTHERS: error: race:
// OTHERS: help: wait first, then pass a barrier

!in = memref<100xf32, #gpu.address_space<global>>
!buffer = memref<100xf32, #amdgpu.address_space<fat_raw_buffer>>
!lds = memref<3x128xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @counters(%in: !in) workgroup(%rows: !lds)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c64 = arith.constant 64 : index
    %tid = gpu.thread_id x
    %base = arith.andi %tid, %c64 : index
    %far = arith.xori %tid, %c64 : index
    // The last lanes read past the end, which a buffer resource allows.
    %buffer = amdgpu.fat_raw_buffer_cast %in : !in to !buffer
    amdgpu.gather_to_lds async %buffer[%tid], %rows[%c0, %base] : f32, !buffer, !lds
    amdgpu.gather_to_lds async %buffer[%tid], %rows[%c2, %base] : f32, !buffer, !lds // the newer copy
    %x = memref.load %buffer[%tid] : !buffer
    amdgpu.memory_counter_wait load(1)
    rocdl.s.barrier
    %y = memref.load %rows[%c0, %far] : !lds
    amdgpu.gather_to_lds async %buffer[%tid], %rows[%c1, %base] : f32, !buffer, !lds
    rocdl.asyncmark
    amdgpu.gather_to_lds async %buffer[%tid], %rows[%c2, %base] : f32, !buffer, !lds
    rocdl.asyncmark
    rocdl.wait.asyncmark 1
    amdgpu.lds_barrier
    %z = memref.load %rows[%c1, %far] : !lds
    gpu.return
  }
}
