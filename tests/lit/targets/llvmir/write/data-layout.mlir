// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// The layout decides default alignments, and the size and width of folded offsets.

// CHECK: target datalayout = "E-A5-i64:128-p0:32:32:32:32"
// CHECK: load i64, ptr inttoptr (i32 16 to ptr), align 16
// CHECK: ret i16 258
module attributes {dlti.dl_spec = #dlti.dl_spec<
    i64 = dense<128> : vector<2xi64>, !llvm.ptr = dense<32> : vector<3xi64>,
    "dlti.endianness" = "big", "dlti.alloca_memory_space" = 5 : ui32>} {
  llvm.func @sizes() -> i16 {
    %null = llvm.mlir.zero : !llvm.ptr
    %second = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, i64
    %0 = llvm.load %second : !llvm.ptr -> i64
    %bytes = llvm.mlir.constant(dense<[1, 2]> : vector<2xi8>) : vector<2xi8>
    %1 = llvm.bitcast %bytes : vector<2xi8> to i16
    llvm.return %1 : i16
  }
}
