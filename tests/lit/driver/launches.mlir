// RUN: barrierc compile %s --target sm_90 --module second_kernel | filecheck %s
// RUN: barrierc compile %s --target sm_90 --module first_kernel --emit mlir | filecheck %s --check-prefix=MLIR
// RUN: barrierc compile %s --target sm_90 --module first_kernel --print-pipeline | filecheck %s --check-prefix=FLAGS
// RUN: not barrierc compile %s --target sm_90 2>&1 | filecheck %s --check-prefix=WHICH
// RUN: not barrierc compile %s --target host 2>&1 | filecheck %s --check-prefix=HOST
// RUN: not barrierc compile %s 2>&1 | filecheck %s --check-prefix=NONE
// RUN: not barrierc compile %s --target sm90 2>&1 | filecheck %s --check-prefix=TYPO

// CHECK: target triple = "nvptx64-nvidia-cuda"
// CHECK-NOT: first
// CHECK: define ptx_kernel void @second_kernel(
// MLIR: gpu.module @first_kernel [#nvvm.target<chip = "sm_90", features = "+ptx{{[0-9]+}}">]
// MLIR-NEXT: llvm.func @first_kernel(
// FLAGS: --gpu-kernel-outlining=sink-constants '--gpu-select-module=chip=sm_90 module=first_kernel{{( ptx=[0-9]+)?}}' {{.*}} --prepare-for-llc
// WHICH: error: there are 2 GPU modules
// WHICH: pick one with --module: first_kernel, second_kernel
// HOST: error: 'gpu.launch' op is device code
// NONE: error: there is no target to compile for
// TYPO: did you mean 'sm_90'?

func.func @first(%m: memref<?xindex>, %n: index) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    memref.store %a, %m[%g] : memref<?xindex>
    gpu.terminator
  }
  return
}

func.func @second(%n: index) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    gpu.barrier
    gpu.terminator
  }
  return
}
