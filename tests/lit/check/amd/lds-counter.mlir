// A wait that leaves one LDS access pending covers the store before it, for a bare barrier.
// RUN: barrierc check %s --block 128 --target gfx942 | filecheck %s
// RUN: sed 's/ds(1)/ds(2)/' %s | not barrierc check --block 128 --target gfx942 2>&1 | filecheck %s --check-prefix=RACE

// CHECK: counts: clean
// RACE: error: race: {{.*}} does not order shared memory

func.func @counts(%x: f32, %shared: memref<128xf32, 3>, %own: memref<128xf32, 3>) {
  %c64 = arith.constant 64 : index
  %tid = gpu.thread_id x
  memref.store %x, %shared[%tid] : memref<128xf32, 3>
  memref.store %x, %own[%tid] : memref<128xf32, 3>
  amdgpu.memory_counter_wait ds(1)
  rocdl.s.barrier
  %far = arith.xori %tid, %c64 : index
  %y = memref.load %shared[%far] : memref<128xf32, 3>
  return
}
