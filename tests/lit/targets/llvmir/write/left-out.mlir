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

// -----

#file = #llvm.di_file<"a.c" in "/">
#function = #llvm.di_subprogram<name = "traced", scope = #file, file = #file>
#variable = #llvm.di_local_variable<scope = #function, name = "x">
#label = #llvm.di_label<scope = #function, name = "here">

// CHECK: define void @traced(ptr %0) {
// CHECK-NEXT: ret void
llvm.func @traced(%p: !llvm.ptr) {
  // expected-warning @+1 {{debug info is left out of the LLVM IR}}
  llvm.intr.dbg.declare #variable = %p : !llvm.ptr
  llvm.intr.dbg.value #variable = %p : !llvm.ptr
  llvm.intr.dbg.label #label
  llvm.return
}
