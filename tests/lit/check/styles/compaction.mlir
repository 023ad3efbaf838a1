// Stream compaction: an atomic counter hands out the slots.
// RUN: barrierc check %s --target sm_80 | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/gpu.barrier.*filled/d' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=RACE
// RUN: sed 's/ult, %%tid, %n/ule, %%tid, %n/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=PAST

// CHECK: : clean
// RACE: error: race:
// RACE: %kept = memref.load
// PAST: error: uninitialized:
// PAST: %v = memref.load

!list = memref<64xindex, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @compaction(%out: memref<64xindex>) workgroup(%list: !list, %count: memref<i32, #gpu.address_space<workgroup>>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    %tid = gpu.thread_id x
    %leader = arith.cmpi eq, %tid, %c0 : index
    scf.if %leader {
      memref.store %i0, %count[] : memref<i32, #gpu.address_space<workgroup>>
    }
    gpu.barrier // cleared
    %rest = arith.remui %tid, %c3 : index
    %keep = arith.cmpi eq, %rest, %c0 : index
    scf.if %keep {
      %old = memref.generic_atomic_rmw %count[] : memref<i32, #gpu.address_space<workgroup>> {
      ^bb0(%now: i32):
        %new = arith.addi %now, %i1 : i32
        memref.atomic_yield %new : i32
      }
      %slot = arith.index_cast %old : i32 to index
      memref.store %tid, %list[%slot] : !list
    }
    gpu.barrier // filled
    %kept = memref.load %count[] : memref<i32, #gpu.address_space<workgroup>>
    %n = arith.index_cast %kept : i32 to index
    %has = arith.cmpi ult, %tid, %n : index
    scf.if %has {
      %v = memref.load %list[%tid] : !list
      memref.store %v, %out[%tid] : memref<64xindex>
    }
    gpu.return
  }
}
