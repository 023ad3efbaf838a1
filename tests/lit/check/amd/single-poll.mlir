// A poll that is not repeated may find the phase over or not, so both outcomes are checked.
// RUN: barrierc check %s --target gfx1250 --block 64 | filecheck %s
// RUN: sed 's/memref.load .row/memref.load %%late/' %s | not barrierc check --target gfx1250 --block 64 2>&1 | filecheck %s --check-prefix=OVER
// RUN: sed 's/scf.if .is_over/scf.if %%reads/' %s | not barrierc check --target gfx1250 --block 64 2>&1 | filecheck %s --check-prefix=OPEN

// CHECK: once: clean
// OVER: error: race: {{.*}} %late[0]
// OPEN: error: race: {{.*}} %row[0]

!row = memref<32xf32, #gpu.address_space<workgroup>>
!barrier = memref<!amdgpu.ds_barrier_state, #gpu.address_space<workgroup>>
func.func @once(%x: f32, %row: !row, %late: !row, %done: !barrier) {
  %c32 = arith.constant 32 : index
  %lanes = arith.constant 32 : i32
  %one = arith.constant 1 : i64
  %thread = gpu.thread_id x
  %lane = gpu.lane_id
  %reads = arith.cmpi uge, %thread, %c32 : index
  amdgpu.ds_barrier_init %done[], %lanes : !barrier, i32
  gpu.barrier
  scf.if %reads {
    %state = amdgpu.ds_barrier_poll_state %done[] : !barrier -> !amdgpu.ds_barrier_state
    %is_over = amdgpu.ds_barrier_state_phase_parity %state : !amdgpu.ds_barrier_state -> i1
    scf.if %is_over {
      %y = memref.load %row[%lane] : !row
    }
  } else {
    memref.store %x, %row[%lane] : !row
    %old = amdgpu.ds_barrier_arrive %done[], %one : !barrier, i64 -> !amdgpu.ds_barrier_state
    memref.store %x, %late[%lane] : !row
  }
  return
}
