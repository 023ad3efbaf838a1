// Asynchronous loads fill a tile, and a TDM store empties it, twice.
// RUN: barrierc check %s --target gfx1250 --arg rows=2 | filecheck %s
// RUN: barrierc compile %s --target gfx1250 --emit mlir -o %t
// RUN: barrierc check %t --arg arg12=2 | filecheck %s
// RUN: not barrierc check %t --arg arg12=3 2>&1 | filecheck %s --check-prefix=BEYOND
// RUN: not barrierc check %s --target gfx1250 --arg rows=3 2>&1 | filecheck %s --check-prefix=BEYOND
// RUN: not barrierc check %s --target gfx1250 --arg rows=70000 2>&1 | filecheck %s --check-prefix=FIELD
// RUN: not barrierc check %s --target gfx1250 2>&1 | filecheck %s --check-prefix=UNKNOWN
// RUN: sed '/tensor(0)/d' %s | not barrierc check --arg rows=2 2>&1 | filecheck %s --check-prefix=STORING
// RUN: sed '/asynccnt 0/d' %s | not barrierc check --arg rows=2 2>&1 | filecheck %s --check-prefix=LOADING
// RUN: sed 's/cmpi ult, .tid, .c32/cmpi uge, %%tid, %%c0/' %s | not barrierc check --arg rows=2 2>&1 | filecheck %s --check-prefix=TWICE

// CHECK: stores: clean
// BEYOND: error: out-of-bounds: thread 0 reads bytes 256 to 383 of {{.*}}, which has 256
// FIELD: error: barrier-misuse: tile_dim1 must be from 0 to 65535, but is 70000
// UNKNOWN: warning: incomplete: the size of a tile depends on the argument %rows
// STORING: error: race: {{.*}} TDM transfer 0 is still pending
// LOADING: error: race: {{.*}} async load 0 is still pending
// TWICE: error: race: wave 1's TDM transfer writes %out[0, 0], which wave 0's TDM transfer writes

!in = memref<64xf32, #gpu.address_space<global>>
!out = memref<4x32xf32, #gpu.address_space<global>>
!lds = memref<64xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @stores(%in: !in, %out: !out, %rows: index) workgroup(%tile: !lds)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c32 = arith.constant 32 : index
    %tid = gpu.thread_id x
    %issues = arith.cmpi ult, %tid, %c32 : index
    scf.for %row = %c0 to %c4 step %c2 {
      amdgpu.global_load_async_to_lds %in[%tid], %tile[%tid] : f32, !in, !lds
      rocdl.s.wait.asynccnt 0
      gpu.barrier
      scf.if %issues {
        %base = amdgpu.make_dma_base %out[%row, %c0], %tile[%c0] : !out, !lds -> !amdgpu.tdm_base<f32>
        %descriptor = amdgpu.make_dma_descriptor %base globalSize [%rows, 32] globalStride [32, 1]
            sharedSize [%rows, 32] : !amdgpu.tdm_base<f32> -> !amdgpu.tdm_descriptor
        amdgpu.tensor_store_from_lds %descriptor : !amdgpu.tdm_descriptor
        amdgpu.memory_counter_wait tensor(0)
      }
      gpu.barrier
    }
    gpu.return
  }
}
