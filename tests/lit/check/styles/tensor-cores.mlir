// Two warps fill a tile together, then each multiplies its half with ldmatrix and mma.sync.
// RUN: barrierc check %s --target sm_80 | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/barrier.*filled/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed '/barrier.*consumed/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=RACE
// RUN: sed 's/ult, %%tid, %%c64/ult, %%tid, %%c48/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=HALF
// RUN: sed 's/ult, %%tid, %%c64/ult, %%tid, %%c32/' %s | barrierc check | filecheck %s
// RUN: sed 's/numGroups = 0/numGroups = -1/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=PENDING

// CHECK: product: clean
// RACE: error: race:
// HALF: error: divergence: every thread of warp 1 must reach this 'nvgpu.ldmatrix' together
// HALF: note: threads 32-47 reach it
// PENDING: error: race: {{.*}} cp.async group 0 is still pending

!in = memref<2x32x16xf16>
!tile = memref<32x16xf16, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @product(%in: !in, %out: memref<64x2xf32>) workgroup(%tile: !tile)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %c32 = arith.constant 32 : index
    %c48 = arith.constant 48 : index
    %c64 = arith.constant 64 : index
    %b = arith.constant dense<1.0> : vector<2x2xf16>
    %zero = arith.constant dense<0.0> : vector<2x2xf32>
    %tid = gpu.thread_id x
    %fill:2 = affine.delinearize_index %tid into (2, 32) : index, index
    %fill_column = arith.muli %fill#0, %c8 : index
    %row = affine.apply affine_map<(t) -> (t floordiv 32 * 16 + t mod 16)>(%tid)
    %column = affine.apply affine_map<(t) -> (t mod 32 floordiv 16 * 8)>(%tid)
    %works = arith.cmpi ult, %tid, %c64 : index
    %sum = scf.for %k = %c0 to %c2 step %c1 iter_args(%c = %zero) -> vector<2x2xf32> {
      %copy = nvgpu.device_async_copy %in[%k, %fill#1, %fill_column], %tile[%fill#1, %fill_column], 8 : !in to !tile
      %group = nvgpu.device_async_create_group %copy
      nvgpu.device_async_wait %group {numGroups = 0 : i32}
      gpu.barrier // filled
      %next = scf.if %works -> vector<2x2xf32> {
        %a = nvgpu.ldmatrix %tile[%row, %column] {numTiles = 4 : i32, transpose = false} : !tile -> vector<4x2xf16>
        %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
        scf.yield %d : vector<2x2xf32>
      } else {
        scf.yield %c : vector<2x2xf32>
      }
      gpu.barrier // consumed
      scf.yield %next : vector<2x2xf32>
    }
    %pair = vector.extract %sum[0] : vector<2xf32> from vector<2x2xf32>
    vector.store %pair, %out[%tid, %c0] : memref<64x2xf32>, vector<2xf32>
    gpu.return
  }
}
