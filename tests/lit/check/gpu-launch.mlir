// A launch gives its own sizes, and a named barrier counts subgroups.
// RUN: barrierc check %s --target gfx1250 | filecheck %s
// RUN: barrierc compile %s --target gfx1250 --emit mlir | barrierc check | filecheck %s
// RUN: sed 's/constant 2 : index/constant 3 : index/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=LAST
// RUN: sed 's/constant 2 : i32/constant 1 : i32/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=FEWER
// RUN: sed 's/constant 2 : index/constant 3 : index/' %s | barrierc check --workgroup 1 | filecheck %s

// CHECK: clean
// CHECK: with 64x1x1 threads
// LAST: error: out-of-bounds: thread 0 uses element [2] of a memref of size 2 in %out, in workgroup (2, 0, 0)
// FEWER: error: {{race|barrier-misuse}}

!row = memref<64xf32, #gpu.address_space<workgroup>>
func.func @host(%out: memref<2xf32>, %x: f32) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) workgroup(%row: !row) {
    %c0 = arith.constant 0 : index
    %c63 = arith.constant 63 : index
    %both = arith.constant 2 : i32
    %barrier = gpu.initialize_named_barrier %both : i32 -> !gpu.named_barrier
    memref.store %x, %row[%tx] : !row
    gpu.barrier named(%barrier : !gpu.named_barrier)
    %first = arith.cmpi eq, %tx, %c0 : index
    scf.if %first {
      %y = memref.load %row[%c63] : !row
      memref.store %y, %out[%bx] : memref<2xf32>
    }
    gpu.terminator
  }
  return
}
