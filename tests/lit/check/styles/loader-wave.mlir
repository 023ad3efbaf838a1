// A switch on the wave's number gives each a role. One lane of the loader starts a TDM transfer,
// the other wave reads the tile with a mask, and they take turns at bare barriers.
// RUN: barrierc check %s --target gfx1250 | filecheck %s
// RUN: barrierc compile %s --target gfx1250 --emit mlir | barrierc check | filecheck %s
// RUN: sed 's/tensorcnt 0/tensorcnt -1/' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=PENDING
// RUN: sed '/wait.dscnt/d' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=REFILL
// RUN: sed 's/sharedSize .100./sharedSize [96]/' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=SHORT
// RUN: sed 's/sharedSize .100./& padShared(%%i0 every %%i0)/' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=FIELD
// RUN: sed 's/globalSize .*100\] :/globalSize [1, 1, 1, 100] globalStride [1, 1, 1, 1] sharedSize [1, 1, 1, 100] iterate %%c0, %%i0, %%c1 :/' %s \
// RUN:   | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=RANK

// CHECK: roles: clean
// PENDING: error: race: {{.*}} TDM transfer 0 is still pending: the wait leaves 65535 in flight
// REFILL: error: race: wave 0's TDM transfer writes %tile[0], which thread 32 reads
// SHORT: error: uninitialized: thread 56 reads %tile[96]
// FIELD: error: barrier-misuse: pad_interval must be a power of two from 2 to 256, but is 0
// RANK: error: barrier-misuse: a descriptor can iterate only over tiles of rank at most 3

!in = memref<2x100xf32, #gpu.address_space<global>>
!lds = memref<128xf32, #gpu.address_space<workgroup>>
!base = !amdgpu.tdm_base<f32>
gpu.module @kernels {
  gpu.func @roles(%in: !in, %out: memref<2x128xf32>) workgroup(%tile: !lds)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i0 = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c100 = arith.constant 100 : index
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %tid = gpu.thread_id x
    %wave, %lane = affine.delinearize_index %tid into (2, 32) : index, index
    scf.for %row = %c0 to %c2 step %c1 {
      scf.index_switch %wave
      case 0 {
        %issues = arith.cmpi eq, %lane, %c1 : index
        scf.if %issues {
          %base = amdgpu.make_dma_base %in[%row, %c0], %tile[%c0] : !in, !lds -> !base
          %descriptor = amdgpu.make_dma_descriptor %base globalSize [100] globalStride [1] sharedSize [100] : !base -> !amdgpu.tdm_descriptor
          amdgpu.tensor_load_to_lds %descriptor : !amdgpu.tdm_descriptor
        }
        rocdl.s.wait.tensorcnt 0
        rocdl.s.barrier
        rocdl.s.barrier
        scf.yield
      }
      default {
        %at = arith.muli %lane, %c4 : index
        %left = arith.subi %c100, %at : index
        %mask = vector.create_mask %left : vector<4xi1>
        rocdl.s.barrier
        %part = vector.maskedload %tile[%at], %mask, %zeros : !lds, vector<4xi1>, vector<4xf32> into vector<4xf32>
        rocdl.s.wait.dscnt 0
        rocdl.s.barrier
        vector.store %part, %out[%row, %at] : memref<2x128xf32>, vector<4xf32>
      }
    }
    gpu.return
  }
}
