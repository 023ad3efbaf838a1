// At the hardware's barriers a lane may return early, but not skip one and carry on.
// RUN: barrierc check %s --block 64 | filecheck %s
// RUN: sed 's/.body, .exit/^body, ^rest/' %s | not barrierc check --block 64 2>&1 | filecheck %s --check-prefix=SKIPS
// RUN: sed 's/nvvm.barrier/gpu.barrier/' %s | not barrierc check --block 64 2>&1 | filecheck %s --check-prefix=STRICT

// CHECK: returns_early: clean
// SKIPS: error: divergence: every thread of warp 1 must reach this 'nvvm.barrier' together
// SKIPS: note: threads 40-63 get here without it
// SKIPS: note: this branch leads to it
// STRICT: error: divergence: every thread of the workgroup must reach this 'gpu.barrier' together

func.func @returns_early(%out: memref<64xf32>, %x: f32) {
  %count = arith.constant 40 : index
  %tid = gpu.thread_id x
  %inside = arith.cmpi ult, %tid, %count : index
  cf.cond_br %inside, ^body, ^exit
^body:
  nvvm.barrier
  cf.br ^rest
^rest:
  memref.store %x, %out[%tid] : memref<64xf32>
  cf.br ^exit
^exit:
  return
}
