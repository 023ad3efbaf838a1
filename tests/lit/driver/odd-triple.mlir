// RUN: not barrierc compile %s --target host 2>&1 | filecheck %s
// RUN: barrierc compile %s --target sm_90 | filecheck %s --check-prefix=CHIP

// CHECK: error: {{.*}}llvm.target_triple
// CHIP: target triple = "nvptx64-nvidia-cuda"
module attributes {llvm.target_triple = 3} {
  llvm.func @k() { llvm.return }
}
