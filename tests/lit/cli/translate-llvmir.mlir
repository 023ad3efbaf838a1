// RUN: barrierc translate --to-llvmir -split-input-file %s | filecheck %s
// RUN: barrierc-translate -mlir-to-llvmir -split-input-file %s -o %t && filecheck %s < %t

// CHECK: declare void @first()
llvm.func @first()

// -----

// CHECK-NOT: ---
// CHECK: declare void @second()
llvm.func @second()
