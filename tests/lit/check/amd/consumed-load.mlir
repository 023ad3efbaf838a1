// A barrier for LDS alone orders a global load whose value went to LDS before it.
// RUN: barrierc check %s --target gfx942 --block 128 | filecheck %s
// RUN: sed 's/store %%x, %%tile/store %%zero, %%tile/' %s | not barrierc check --target gfx942 --block 128 2>&1 \
// RUN:   | filecheck %s --check-prefix=RACE

// CHECK: mirror: clean
// RACE: error: race: {{.*}} does not order global memory

func.func @mirror(%data: memref<128xf32>, %tile: memref<128xf32, 3>) {
  %last = arith.constant 127 : index
  %zero = arith.constant 0.0 : f32
  %tid = gpu.thread_id x
  %other = arith.subi %last, %tid : index
  %x = memref.load %data[%other] : memref<128xf32>
  memref.store %x, %tile[%tid] : memref<128xf32, 3>
  amdgpu.lds_barrier
  %y = memref.load %tile[%tid] : memref<128xf32, 3>
  memref.store %y, %data[%tid] : memref<128xf32>
  return
}
