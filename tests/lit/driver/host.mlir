// REQUIRES: llvm
// RUN: barrierc compile %s --target host | lli | filecheck %s

// CHECK: 6
llvm.func @putchar(i32) -> i32

func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %digit = arith.constant 48 : i32
  %cell = memref.alloca() : memref<i32>
  memref.store %digit, %cell[] : memref<i32>
  affine.for %i = 1 to 4 {
    %old = memref.load %cell[] : memref<i32>
    %step = arith.index_cast %i : index to i32
    %new = arith.addi %old, %step : i32
    memref.store %new, %cell[] : memref<i32>
  }
  %sum = memref.load %cell[] : memref<i32>
  %status = llvm.call @putchar(%sum) : (i32) -> i32
  return %zero : i32
}
