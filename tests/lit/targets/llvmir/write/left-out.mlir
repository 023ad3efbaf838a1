// RUN: barrierc translate --mlir-to-llvmir --split-input-file --verify-diagnostics %s | filecheck %s

// A file that holds nothing but a gpu.module stands for that module.
// CHECK: define void @lone()
gpu.module @device {
  llvm.func @lone() {
    llvm.return
  }
}

// -----

// Beside host code it is device code.
// CHECK-NOT: @beside
// CHECK: define void @host()
// CHECK-NOT: @beside
gpu.module @device {
  llvm.func @beside() {
    llvm.return
  }
}
llvm.func @host() {
  llvm.return
}

// -----

// expected-warning @+1 {{the code in this 'gpu.module' is left out, so no function is written}}
gpu.module @first {
  llvm.func @beside() {
    llvm.return
  }
}
gpu.module @second {}
