// RUN: barrierc opt %s --ensure-debug-info-scope-on-llvm-func --mlir-print-debuginfo \
// RUN:   | barrierc translate --to-llvmir | filecheck %s

// LLVM refuses a call between functions with debug info unless it has a location.
// CHECK: call void @again(), !dbg ![[LINE:[0-9]+]]
// CHECK: ![[LINE]] = !DILocation(line: 0,
llvm.func @again() {
  llvm.call @again() : () -> () loc(unknown)
  llvm.return
}
