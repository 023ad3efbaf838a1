// RUN: barrierc opt %s --canonicalize --cse | filecheck %s

// As upstream, we keep these even if nothing uses them.
llvm.func @unused(%p: !llvm.ptr, %mask: vector<4xi1>, %m: vector<4xf32>) {
  // CHECK: llvm.intr.masked.load
  %0 = llvm.intr.masked.load %p, %mask {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  // CHECK-NEXT: llvm.intr.matrix.transpose
  %1 = llvm.intr.matrix.transpose %m {rows = 2 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  llvm.return
}
