// RUN: barrierc check %s --target gfx950
// RUN: barrierc opt %s --rocdl-hoist-lds-dma -o %t
// RUN: filecheck %s < %t
// RUN: barrierc check %t --target gfx950

// Two waves refill one tile while they read the other. Each refill may pass the read of the other
// tile, but not the barrier that says that its own tile has been read.

// CHECK: scf.for
// CHECK: amdgpu.lds_barrier
// CHECK-NEXT: amdgpu.gather_to_lds
// CHECK-NEXT: memref.load
// CHECK: amdgpu.lds_barrier
// CHECK-NEXT: amdgpu.gather_to_lds
// CHECK-NEXT: memref.load

!rows = memref<9x128xf32, #gpu.address_space<global>>
!sums = memref<128xf32, #gpu.address_space<global>>
!tile = memref<128xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @mirrored_sums(%rows: !rows, %sums: !sums) workgroup(%ping: !tile, %pong: !tile) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %c64 = arith.constant 64 : index
    %c127 = arith.constant 127 : index
    %zero = arith.constant 0.0 : f32
    %thread = gpu.thread_id x
    %wave_start = arith.andi %thread, %c64 : index
    %mirror = arith.subi %c127, %thread : index

    amdgpu.gather_to_lds async %rows[%c0, %thread], %ping[%wave_start] : f32, !rows, !tile
    %total = scf.for %row = %c0 to %c8 step %c2 iter_args(%so_far = %zero) -> f32 {
      %odd = arith.addi %row, %c1 : index
      %even = arith.addi %row, %c2 : index

      amdgpu.memory_counter_wait load(0)
      amdgpu.lds_barrier
      %a = memref.load %ping[%mirror] : !tile
      %partial = arith.addf %so_far, %a : f32
      rocdl.sched.barrier ldsdma
      amdgpu.gather_to_lds async %rows[%odd, %thread], %pong[%wave_start] : f32, !rows, !tile

      amdgpu.memory_counter_wait load(0)
      amdgpu.lds_barrier
      %b = memref.load %pong[%mirror] : !tile
      %sum = arith.addf %partial, %b : f32
      rocdl.sched.barrier ldsdma
      amdgpu.gather_to_lds async %rows[%even, %thread], %ping[%wave_start] : f32, !rows, !tile
      scf.yield %sum : f32
    }
    amdgpu.memory_counter_wait load(0)
    memref.store %total, %sums[%thread] : !sums
    gpu.return
  }
}
