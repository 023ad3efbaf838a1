// Affine loops, calls, views of dynamic shared memory, and vector transfers.
// RUN: barrierc check %s --arg tiles=3 | filecheck %s
// RUN: barrierc opt %s --lower-affine --convert-scf-to-cf | barrierc check --arg arg1=3 | filecheck %s
// RUN: sed '/after.reading/d' %s | not barrierc check --arg tiles=3 2>&1 | filecheck %s --check-prefix=REUSE
// RUN: sed 's/constant 1024/constant 512/' %s | not barrierc check --arg tiles=3 2>&1 | filecheck %s --check-prefix=OVERLAP
// RUN: sed '/transfer_write/d' %s | not barrierc check --arg tiles=3 2>&1 | filecheck %s --check-prefix=UNWRITTEN
// RUN: not barrierc check %s --arg tiles=5 2>&1 | filecheck %s --check-prefix=BEYOND
// RUN: not barrierc check %s 2>&1 | filecheck %s --check-prefix=UNKNOWN

// CHECK: tiled: clean
// REUSE: error: race:
// OVERLAP: error: race: {{.*}} of dynamic shared memory
// UNWRITTEN: error: uninitialized: thread {{[0-9]+}} reads %tile[15, {{[0-9]+}}], which nothing has written
// BEYOND: error: out-of-bounds: thread 0 uses element [4, 0] of a memref of size 4x256 in %in
// UNKNOWN: warning: incomplete: a {{loop|branch}} around {{.*}} depends on the argument %tiles
// UNKNOWN: help: pass --arg tiles=VALUE

!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!tile = memref<16x16xf32, #gpu.address_space<workgroup>>
!line = memref<256xf32, #gpu.address_space<workgroup>>
!column = memref<16xf32, strided<[16], offset: ?>, #gpu.address_space<workgroup>>
gpu.module @kernels {
  func.func @sum(%column: !column) -> f32 {
    gpu.barrier
    %zero = arith.constant 0.0 : f32
    %total = affine.for %i = 0 to 16 iter_args(%sum = %zero) -> f32 {
      %x = affine.load %column[15 - %i] : !column
      %next = arith.addf %sum, %x : f32
      affine.yield %next : f32
    }
    return %total : f32
  }
  gpu.func @tiled(%in: memref<4x256xf32>, %tiles: index)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %second = arith.constant 1024 : index
    %zero = arith.constant 0.0 : f32
    %tid = gpu.thread_id x
    %bytes = gpu.dynamic_shared_memory : !bytes
    %tile = memref.view %bytes[%c0][] : !bytes to !tile
    %sums = memref.view %bytes[%second][] : !bytes to !line
    %line = memref.collapse_shape %tile [[0, 1]] : !tile into !line
    %at = affine.apply affine_map<()[s0] -> (s0 * 4)>()[%tid]
    %group, %lane = affine.delinearize_index %tid into (4, 16) : index, index
    %column = memref.subview %tile[0, %lane] [16, 1] [1, 1] : !tile to !column
    affine.for %t = 0 to %tiles {
      %four = vector.load %in[%t, %at] : memref<4x256xf32>, vector<4xf32>
      vector.transfer_write %four, %line[%at] : vector<4xf32>, !line
      %total = func.call @sum(%column) : (!column) -> f32
      memref.store %total, %sums[%tid] : !line
      %sum = memref.load %sums[%tid] : !line
      memref.store %sum, %in[%t, %at] : memref<4x256xf32>
      gpu.barrier // after reading
    }
    gpu.return
  }
}
