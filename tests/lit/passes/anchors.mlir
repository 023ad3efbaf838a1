// RUN: barrierc opt %s --convert-gpu-to-nvvm | filecheck %s

// A pass given as a flag reaches the children of the top module, and no deeper.

// CHECK-LABEL: gpu.module @near
// CHECK-NEXT: llvm.func @kernel
gpu.module @near {
  gpu.func @kernel() kernel {
    gpu.return
  }
}

// CHECK-LABEL: gpu.module @far
// CHECK-NEXT: gpu.func @kernel
module {
  gpu.module @far {
    gpu.func @kernel() kernel {
      gpu.return
    }
  }
}
