// A wave runs in step, so its lanes need no barrier, and one of them may arrive for all.
// RUN: barrierc check %s --target gfx1250 | filecheck %s
// RUN: barrierc compile %s --target gfx1250 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/s.wait.dscnt/d' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=BARE
// RUN: sed '/s.barrier.wait/d' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=EARLY
// RUN: sed 's/constant 2 : i32/constant 64 : i32/' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=LANES
// RUN: sed 's/constant 2 : i32/constant 0 : i32/' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=NONE
// RUN: sed 's/cmpi eq, .now, .even/cmpi ne, %%now, %%even/' %s | not barrierc check --target gfx1250 2>&1 | filecheck %s --check-prefix=PARITY

// CHECK: waves: clean
// BARE: error: barrier-misuse: thread 32 can use the barrier %done[0] before it is initialized
// EARLY: error: barrier-misuse:
// LANES: error: deadlock: threads 0-63 wait for ever; %done[0] is in phase 0, 2 of 64 arrivals
// NONE: error: barrier-misuse: the participants of a barrier must be from 1 to
// PARITY: error: race:

!row = memref<64xf32, #gpu.address_space<workgroup>>
!barrier = memref<1x!amdgpu.ds_barrier_state, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @waves(%x: f32) workgroup(%row: !row, %done: !barrier)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %waves = arith.constant 2 : i32
    %one = arith.constant 1 : i64
    %even = arith.constant false
    %tid = gpu.thread_id x
    %lane = gpu.lane_id
    %first = arith.cmpi eq, %tid, %c0 : index
    scf.if %first {
      amdgpu.ds_barrier_init %done[%c0], %waves : !barrier, i32
    }
    rocdl.s.wait.dscnt 0
    rocdl.s.barrier.signal id = -1
    rocdl.s.barrier.wait id = -1
    memref.store %x, %row[%tid] : !row
    %near = arith.xori %tid, %c1 : index
    %y = memref.load %row[%near] : !row
    %leads = arith.cmpi eq, %lane, %c0 : index
    scf.if %leads {
      %old = amdgpu.ds_barrier_arrive %done[%c0], %one : !barrier, i64 -> !amdgpu.ds_barrier_state
      scf.while : () -> () {
        %state = amdgpu.ds_barrier_poll_state %done[%c0] : !barrier -> !amdgpu.ds_barrier_state
        %now = amdgpu.ds_barrier_state_phase_parity %state : !amdgpu.ds_barrier_state -> i1
        %again = arith.cmpi eq, %now, %even : i1
        scf.condition(%again)
      } do {
        scf.yield
      }
    }
    %far = arith.xori %tid, %c32 : index
    %z = memref.load %row[%far] : !row
    gpu.return
  }
}
