// RUN: barrierc translate --to-llvmir %s | filecheck %s
// RUN: barrierc translate --mlir-to-llvmir --portable-llvmir %s | filecheck %s

// CHECK: module asm "nop"
// CHECK: [float 5.000000e-01, float 0x3FB99999A0000000, float 0xFFF0000000000000, float 0x7FF0000020000000]
// CHECK: half 0xH3C00
// CHECK: bfloat 0xR3F80
// CHECK: x86_fp80 0xK3FFF8000000000000000
// CHECK: fp128 0xL00000000000000003FFF000000000000
module attributes {llvm.module_asm = ["nop"]} {
  llvm.mlir.global @a(dense<[0.5, 0.1, 0xFF800000, 0x7F800001]> : tensor<4xf32>) : !llvm.array<4 x f32>
  llvm.mlir.global @b(1.0 : f16) : f16
  llvm.mlir.global @c(1.0 : bf16) : bf16
  llvm.mlir.global @d(1.0 : f80) : f80
  llvm.mlir.global @e(1.0 : f128) : f128
}
