// One warp fills two slots for another, on named barriers 1-2 (full) and 3-4 (empty).
// RUN: barrierc check %s --target sm_80 | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/device_async_wait/d' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=RACE
// RUN: sed 's/ult, %%t, %c3/ult, %%t, %c2/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=TAIL
// RUN: sed 's/constant 3 : i32/constant 2 : i32/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=IDS

// CHECK: : clean
// RACE: error: race:
// RACE: %v = vector.load
// TAIL: error: deadlock:
// TAIL: nvvm.barrier id = %empty
// IDS: error: barrier-misuse:
// IDS: id = %empty

!slots = memref<2x32x4xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @ping_pong(%in: memref<5x32x4xf32>, %out: memref<5x32x4xf32>) workgroup(%slots: !slots)
      kernel attributes {known_block_size = array<i32: 32, 2, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c5 = arith.constant 5 : index
    %i1 = arith.constant 1 : i32
    %i3 = arith.constant 3 : i32
    %i64 = arith.constant 64 : i32
    %lane = gpu.thread_id x
    %role = gpu.thread_id y
    scf.for %t = %c0 to %c5 step %c1 {
      %slot = arith.remui %t, %c2 : index
      %s = arith.index_cast %slot : index to i32
      %full = arith.addi %s, %i1 : i32
      %empty = arith.addi %s, %i3 : i32
      scf.index_switch %role
      case 0 {
        %reused = arith.cmpi uge, %t, %c2 : index
        scf.if %reused {
          nvvm.barrier id = %empty number_of_threads = %i64
        }
        %copy = nvgpu.device_async_copy %in[%t, %lane, %c0], %slots[%slot, %lane, %c0], 4 : memref<5x32x4xf32> to !slots
        %group = nvgpu.device_async_create_group %copy
        nvgpu.device_async_wait %group
        nvvm.barrier.arrive id = %full number_of_threads = %i64
        scf.yield
      }
      default {
        nvvm.barrier id = %full number_of_threads = %i64
        %v = vector.load %slots[%slot, %lane, %c0] : !slots, vector<4xf32>
        %needed = arith.cmpi ult, %t, %c3 : index
        scf.if %needed {
          nvvm.barrier.arrive id = %empty number_of_threads = %i64
        }
        vector.store %v, %out[%t, %lane, %c0] : memref<5x32x4xf32>, vector<4xf32>
      }
    }
    gpu.return
  }
}
