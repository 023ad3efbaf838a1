// REQUIRES: llvm, lld, ptxas
// RUN: barrierc opt %s --gpu-lower-to-nvvm-pipeline=cubin-chip=sm_90 | barrierc translate --to-llvmir \
// RUN:   | llvm-link - %S/../Inputs/runtime.ll | lli | filecheck %s
// RUN: barrierc compile %s --target host --device gfx942 | llvm-link - %S/../Inputs/runtime.ll | lli | filecheck %s
// RUN: barrierc opt %s --gpu-lower-to-rocdl-pipeline='chip=gfx1100 binary-format=isa' | filecheck %s --check-prefix=AMD
// RUN: barrierc compile %s --target host --device sm_80 --opt-level 1 --print-pipeline | filecheck %s --check-prefix=FLAGS
// RUN: not barrierc compile %s --target sm_80 --device sm_80 2>&1 | filecheck %s --check-prefix=MISUSE

// CHECK: load ELF
// CHECK-NEXT: launch main_kernel 1 x 512, given 7, 42
// AMD: gpu.binary @main_kernel {{.*}}.max_flat_workgroup_size: 512
// FLAGS: '--gpu-lower-to-nvvm-pipeline=cubin-chip=sm_80 opt-level=1'
// MISUSE: error: only host code has a device

!device = memref<512xi32, #gpu.address_space<global>>

func.func @main() -> i32 {
  %one = arith.constant 1 : index
  %size = arith.constant 512 : index
  %status = arith.constant 0 : i32
  %factor = arith.constant 7 : i32
  %value = arith.constant 42 : i32
  %host = memref.alloca() : memref<512xi32>
  affine.for %i = 0 to 512 {
    affine.store %value, %host[%i] : memref<512xi32>
  }
  %device = gpu.alloc () : !device
  gpu.memcpy %device, %host : !device, memref<512xi32>
  gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %one, %f = %one)
             threads(%x, %y, %z) in (%g = %size, %h = %one, %i = %one) {
    %sum = gpu.subgroup_reduce add %factor uniform : (i32) -> i32
    memref.store %sum, %device[%x] : !device
    gpu.terminator
  }
  gpu.dealloc %device : !device
  return %status : i32
}
