// The op that stays unlowered is the one to blame, and the help says why it stays.
// RUN: not barrierc compile %s --target host 2>&1 | filecheck %s
// RUN: not barrierc compile %s --target sm_90 2>&1 | filecheck %s
// RUN: not barrierc compile %s --target gfx942 --emit mlir 2>&1 | filecheck %s

func.func @scale(%m: memref<4xf32>, %i: index, %x: f32) -> f32 {
  // CHECK: declined.mlir:9:{{[0-9]+}}: error: failed to legalize operation 'memref.atomic_rmw'
  // CHECK: help: LLVM has no atomic 'mulf'
  %old = memref.atomic_rmw mulf %x, %m[%i] : (f32, memref<4xf32>) -> f32
  return %old : f32
}
