// Sums the columns of a 1024 x 64 matrix on gfx1250, one column to a thread.
// The tensor data mover fills one LDS tile while the two waves read the other, and each copy
// arrives at its tile's barrier once it has landed.
//
//   barrierc compile examples/tdm_pipeline.mlir --target gfx1250
//
// Add --print-pipeline to see the `barrierc opt` flags that this stands for.

!matrix = memref<1024x64xf32, #gpu.address_space<global>>
!sums = memref<64xf32, #gpu.address_space<global>>
!tiles = memref<2x16x64xf32, #gpu.address_space<workgroup>>
!barriers = memref<2x!amdgpu.ds_barrier_state, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @column_sums(%matrix: !matrix, %sums: !sums)
      workgroup(%tiles: !tiles, %full: !barriers) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %rows = arith.constant 16 : index
    %wave_size = arith.constant 32 : index
    %tile_count = arith.constant 64 : index
    %steps = arith.constant 65 : index
    %one_copy = arith.constant 1 : i32
    %zero = arith.constant 0.0 : f32

    %column = gpu.thread_id x
    %is_first = arith.cmpi eq, %column, %c0 : index
    scf.if %is_first {
      amdgpu.ds_barrier_init %full[%c0], %one_copy : !barriers, i32
      amdgpu.ds_barrier_init %full[%c1], %one_copy : !barriers, i32
    }
    amdgpu.lds_barrier

    // Step n starts the copy of tile n, and adds up tile n - 1.
    %in_first_wave = arith.cmpi ult, %column, %wave_size : index
    %total = scf.for %step = %c0 to %steps step %c1 iter_args(%so_far = %zero) -> f32 {
      %has_next = arith.cmpi ult, %step, %tile_count : index
      %copies = arith.andi %has_next, %in_first_wave : i1
      scf.if %copies {
        %slot = arith.remui %step, %c2 : index
        %top = arith.muli %step, %rows : index
        %base = amdgpu.make_dma_base %matrix[%top, %c0], %tiles[%slot, %c0, %c0]
          : !matrix, !tiles -> !amdgpu.tdm_base<f32>
        %copy = amdgpu.make_dma_descriptor %base
          globalSize [16, 64] globalStride [64, 1] sharedSize [16, 64]
          atomicBarrier(%full[%slot] : !barriers)
          : !amdgpu.tdm_base<f32> -> !amdgpu.tdm_descriptor
        amdgpu.tensor_load_to_lds %copy : !amdgpu.tdm_descriptor
      }

      %has_tile = arith.cmpi ugt, %step, %c0 : index
      %sum = scf.if %has_tile -> f32 {
        %tile = arith.subi %step, %c1 : index
        %slot = arith.remui %tile, %c2 : index

        // A slot's phase has the parity of the copies that have landed in it.
        %earlier_copies = arith.divui %tile, %c2 : index
        %old_parity = arith.index_castui %earlier_copies : index to i1
        scf.while : () -> () {
          %state = amdgpu.ds_barrier_poll_state %full[%slot]
            : !barriers -> !amdgpu.ds_barrier_state
          %parity = amdgpu.ds_barrier_state_phase_parity %state : !amdgpu.ds_barrier_state -> i1
          %pending = arith.cmpi eq, %parity, %old_parity : i1
          scf.condition(%pending)
        } do {
          rocdl.s.sleep 1
          scf.yield
        }
        // Arithmetic may be scheduled up into the wait, but no LDS access may.
        amdgpu.sched_barrier allow = valu|salu

        %added = scf.for %row = %c0 to %rows step %c1 iter_args(%partial = %so_far) -> f32 {
          %value = memref.load %tiles[%slot, %row, %column] : !tiles
          %next = arith.addf %partial, %value : f32
          rocdl.sched.group.barrier ds_read, 1, 0
          rocdl.sched.group.barrier valu, 1, 0
          scf.yield %next : f32
        }
        scf.yield %added : f32
      } else {
        scf.yield %so_far : f32
      }

      // The next step overwrites the tile that was just read.
      amdgpu.lds_barrier
      scf.yield %sum : f32
    }
    memref.store %total, %sums[%column] : !sums
    gpu.return
  }
}
