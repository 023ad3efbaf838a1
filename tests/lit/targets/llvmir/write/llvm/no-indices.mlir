// RUN: barrierc opt %s | barrierc translate --mlir-to-llvmir | filecheck %s

// LLVM allows an address without indices, so its custom form must read back.
// CHECK: getelementptr float, ptr %0{{$}}
llvm.func @same(%p: !llvm.ptr) -> !llvm.ptr {
  %0 = "llvm.getelementptr"(%p) <{elem_type = f32, rawConstantIndices = array<i32>}> : (!llvm.ptr) -> !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
