// Smooths a ring of 256 floats four times in AMD's local data share (LDS). Each step reads both
// neighbours, so the threads must meet before the reads, and again before the next writes.
//
//   barrierc compile examples/stencil.mlir --target gfx942

!global = memref<256xf32, #gpu.address_space<global>>
!lds = memref<256xf32, #gpu.address_space<workgroup>>

gpu.module @stencil {
  gpu.func @smooth(%data: !global) workgroup(%ring: !lds)
      kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %steps = arith.constant 4 : index
    %last = arith.constant 255 : index
    %half = arith.constant 0.5 : f32
    %thread = gpu.thread_id x
    %ahead = arith.addi %thread, %c1 : index
    %behind = arith.addi %thread, %last : index
    %right = arith.andi %ahead, %last : index
    %left = arith.andi %behind, %last : index
    %first = memref.load %data[%thread] : !global

    %result = scf.for %step = %c0 to %steps step %c1 iter_args(%value = %first) -> f32 {
      memref.store %value, %ring[%thread] : !lds
      amdgpu.lds_barrier
      %from_left = memref.load %ring[%left] : !lds
      %from_right = memref.load %ring[%right] : !lds
      amdgpu.lds_barrier
      %sum = arith.addf %from_left, %from_right : f32
      %mean = arith.mulf %sum, %half : f32
      scf.yield %mean : f32
    }
    memref.store %result, %data[%thread] : !global
    gpu.return
  }
}
