// RUN: barrierc opt %s --finalize-memref-to-llvm=use-aligned-alloc=1 | filecheck %s

func.func @sizes(%n: index) {
  %0 = memref.alloc() : memref<8xf32>
  %1 = memref.alloc(%n) {alignment = 32} : memref<?xvector<3xf16>, 1>
  return
}

// CHECK: llvm.func @aligned_alloc(i64, i64) -> !llvm.ptr
// CHECK: func.func @sizes(%arg0: index) {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg0 : index to i64
// CHECK: %1 = llvm.mlir.constant(8 : index) : i64
// CHECK: %2 = llvm.mlir.constant(1 : index) : i64
// CHECK: %3 = llvm.mlir.zero : !llvm.ptr
// CHECK: %4 = llvm.getelementptr %3[%1]
// CHECK: %5 = llvm.ptrtoint %4 : !llvm.ptr to i64
// CHECK: %6 = llvm.mlir.constant(16 : index) : i64
// CHECK: %7 = llvm.call @aligned_alloc(%6, %5) : (i64, i64) -> !llvm.ptr
// CHECK: %8 = llvm.mlir.poison
// CHECK: %9 = llvm.insertvalue %7, %8[0]
// CHECK: %10 = llvm.insertvalue %7, %9[1]
// CHECK: %11 = llvm.mlir.constant(0 : index) : i64
// CHECK: %12 = llvm.insertvalue %11, %10[2]
// CHECK: %13 = llvm.insertvalue %1, %12[3, 0]
// CHECK: %14 = llvm.insertvalue %2, %13[4, 0]
// CHECK: %15 = llvm.mlir.constant(1 : index) : i64
// CHECK: %16 = llvm.mlir.zero : !llvm.ptr
// CHECK: %17 = llvm.getelementptr %16[%0]
// CHECK: %18 = llvm.ptrtoint %17 : !llvm.ptr to i64
// CHECK: %19 = llvm.mlir.constant(32 : index) : i64
// CHECK: %20 = llvm.mlir.constant(1 : index) : i64
// CHECK: %21 = llvm.sub %19, %20 : i64
// CHECK: %22 = llvm.add %18, %21 : i64
// CHECK: %23 = llvm.urem %22, %19 : i64
// CHECK: %24 = llvm.sub %22, %23 : i64
// CHECK: %25 = llvm.call @aligned_alloc(%19, %24) : (i64, i64) -> !llvm.ptr
// CHECK: %26 = llvm.addrspacecast %25 : !llvm.ptr to !llvm.ptr<1>
// CHECK: %27 = llvm.mlir.poison
// CHECK: %28 = llvm.insertvalue %26, %27[0]
// CHECK: %29 = llvm.insertvalue %26, %28[1]
// CHECK: %30 = llvm.mlir.constant(0 : index) : i64
// CHECK: %31 = llvm.insertvalue %30, %29[2]
// CHECK: %32 = llvm.insertvalue %0, %31[3, 0]
// CHECK: %33 = llvm.insertvalue %15, %32[4, 0]
// CHECK: return
