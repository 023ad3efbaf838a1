// Each block of 256 threads sums 256 floats: first within each warp, by shuffles, and then across
// the warps, through shared memory.
//
//   barrierc compile examples/reduction.mlir --target sm_90

!shared = memref<8xf32, #gpu.address_space<workgroup>>

gpu.module @reduction {
  gpu.func @block_sums(%values: memref<?xf32>, %sums: memref<?xf32>)
      workgroup(%warp_sums: !shared)
      kernel attributes {known_block_size = array<i32: 256, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %warps = arith.constant 8 : index
    %warp_size = arith.constant 32 : index
    %thread = gpu.thread_id x
    %element = gpu.global_id x
    %value = memref.load %values[%element] : memref<?xf32>
    %warp_sum = gpu.subgroup_reduce add %value uniform : (f32) -> f32

    %lane = arith.remui %thread, %warp_size : index
    %leads_warp = arith.cmpi eq, %lane, %c0 : index
    scf.if %leads_warp {
      %warp = arith.divui %thread, %warp_size : index
      memref.store %warp_sum, %warp_sums[%warp] : !shared
    }
    gpu.barrier

    %leads_block = arith.cmpi eq, %thread, %c0 : index
    scf.if %leads_block {
      %zero = arith.constant 0.0 : f32
      %total = scf.for %warp = %c0 to %warps step %c1 iter_args(%sum = %zero) -> f32 {
        %part = memref.load %warp_sums[%warp] : !shared
        %next = arith.addf %sum, %part : f32
        scf.yield %next : f32
      }
      %block = gpu.block_id x
      memref.store %total, %sums[%block] : memref<?xf32>
    }
    gpu.return
  }
}
