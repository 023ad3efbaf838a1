// Each thread sums one column of 4 tiles. While they read one tile, cp.async fetches the next.
//
//   barrierc check examples/double_buffer.mlir
//   barrierc compile examples/double_buffer.mlir --target sm_80

!tiles = memref<4x256xf32>
!stages = memref<2x256xf32, #gpu.address_space<workgroup>>

gpu.module @double_buffer {
  gpu.func @tile_sums(%in: !tiles, %out: memref<64xf32>) workgroup(%stages: !stages)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %zero = arith.constant 0.0 : f32
    %thread = gpu.thread_id x
    %at = arith.muli %thread, %c4 : index
    %0 = nvgpu.device_async_copy %in[%c0, %at], %stages[%c0, %at], 4 : !tiles to !stages
    nvvm.cp.async.commit.group

    %total = scf.for %tile = %c0 to %c4 step %c1 iter_args(%sum = %zero) -> f32 {
      %next = arith.addi %tile, %c1 : index
      %has_next = arith.cmpi ult, %next, %c4 : index
      scf.if %has_next {
        %free = arith.andi %next, %c1 : index
        %1 = nvgpu.device_async_copy %in[%next, %at], %stages[%free, %at], 4 : !tiles to !stages
      }
      nvvm.cp.async.commit.group
      nvvm.cp.async.wait.group 1
      gpu.barrier
      %stage = arith.andi %tile, %c1 : index
      %value = memref.load %stages[%stage, %thread] : !stages
      %new_sum = arith.addf %sum, %value : f32
      gpu.barrier
      scf.yield %new_sum : f32
    }
    memref.store %total, %out[%thread] : memref<64xf32>
    gpu.return
  }
}
