// RUN: barrierc opt %s --convert-gpu-to-nvvm | filecheck %s

gpu.module @m {
  // CHECK: llvm.func @k(%arg0: i8 {llvm.signext}, %arg1: !llvm.ptr {llvm.byval = i64})
  gpu.func @k(%small: i8 {llvm.signext}, %copy: !llvm.ptr {llvm.byval = i64}) kernel {
    gpu.return
  }
}
