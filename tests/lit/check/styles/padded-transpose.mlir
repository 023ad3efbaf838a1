// A transposition: a padded TDM load, a pass through registers, and a TDM store.
// RUN: barrierc check %s --target gfx1250 | filecheck %s
// RUN: barrierc compile %s --target gfx1250 --emit mlir | barrierc check | filecheck %s
// RUN: sed 's/padShared([^)]*)//' %s | not barrierc check --target gfx1250 2>&1 \
// RUN:   | filecheck %s --check-prefix=DENSE
// RUN: sed 's/%i1 every/%i8 every/' %s | not barrierc check --target gfx1250 2>&1 \
// RUN:   | filecheck %s --check-prefix=WIDE
// RUN: sed '/lds_barrier.*transposed/d' %s | not barrierc check --target gfx1250 2>&1 \
// RUN:   | filecheck %s --check-prefix=RACE

// CHECK: : clean
// DENSE: error: uninitialized:
// DENSE: %v = memref.load
// WIDE: error: out-of-bounds:
// WIDE: tensor_load_to_lds
// RACE: error: race:
// RACE: tensor_store_from_lds

!matrix = memref<16x8xf32, #gpu.address_space<global>>
!padded = memref<8x9xf32, #gpu.address_space<workgroup>>
!dense = memref<8x8xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @padded_transpose(%in: !matrix, %out: !matrix) workgroup(%padded: !padded, %dense: !dense)
      kernel attributes {known_block_size = array<i32: 8, 8, 1>} {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %i1 = arith.constant 1 : i32
    %i8 = arith.constant 8 : i32
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %issues = arith.cmpi ult, %y, %c4 : index
    scf.for %row = %c0 to %c16 step %c8 {
      scf.if %issues {
        %base = amdgpu.make_dma_base %in[%row, %c0], %padded[%c0, %c0] : !matrix, !padded -> !amdgpu.tdm_base<f32>
        %load = amdgpu.make_dma_descriptor %base
            globalSize [8, 8] globalStride [8, 1] sharedSize [8, 8] padShared(%i1 every %i8)
            : !amdgpu.tdm_base<f32> -> !amdgpu.tdm_descriptor
        amdgpu.tensor_load_to_lds %load : !amdgpu.tdm_descriptor
        amdgpu.memory_counter_wait tensor(0)
      }
      amdgpu.lds_barrier // loaded
      %v = memref.load %padded[%x, %y] : !padded
      memref.store %v, %dense[%y, %x] : !dense
      amdgpu.lds_barrier // transposed
      scf.if %issues {
        %base = amdgpu.make_dma_base %out[%row, %c0], %dense[%c0, %c0] : !matrix, !dense -> !amdgpu.tdm_base<f32>
        %store = amdgpu.make_dma_descriptor %base
            globalSize [8, 8] globalStride [8, 1] sharedSize [8, 8]
            : !amdgpu.tdm_base<f32> -> !amdgpu.tdm_descriptor
        amdgpu.tensor_store_from_lds %store : !amdgpu.tdm_descriptor
      }
    }
    gpu.return
  }
}
