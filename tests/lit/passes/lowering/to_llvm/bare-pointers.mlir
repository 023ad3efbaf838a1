// RUN: barrierc opt %s --convert-func-to-llvm=use-bare-ptr-memref-call-conv=1 | filecheck %s

func.func @same(%m: memref<4xf32, 3> {llvm.noalias}) -> memref<4xf32, 3> {
  %0 = call @same(%m) : (memref<4xf32, 3>) -> memref<4xf32, 3>
  return %0 : memref<4xf32, 3>
}

// A pointer cannot carry a dynamic size.
func.func private @dynamic(memref<?xf32>)

// CHECK: llvm.func @same(%arg0: !llvm.ptr<3> {llvm.noalias}) -> !llvm.ptr<3> {
// CHECK: %0 = llvm.mlir.poison
// CHECK: %1 = llvm.insertvalue %arg0, %0[0]
// CHECK: %2 = llvm.insertvalue %arg0, %1[1]
// CHECK: %3 = llvm.mlir.constant(0 : index) : i64
// CHECK: %4 = llvm.insertvalue %3, %2[2]
// CHECK: %5 = llvm.mlir.constant(4 : index) : i64
// CHECK: %6 = llvm.insertvalue %5, %4[3, 0]
// CHECK: %7 = llvm.mlir.constant(1 : index) : i64
// CHECK: %8 = llvm.insertvalue %7, %6[4, 0]
// CHECK: %9 = llvm.extractvalue %8[1]
// CHECK: %10 = llvm.call @same(%9) : (!llvm.ptr<3>) -> !llvm.ptr<3>
// CHECK: %11 = llvm.mlir.poison
// CHECK: %12 = llvm.insertvalue %10, %11[0]
// CHECK: %13 = llvm.insertvalue %10, %12[1]
// CHECK: %14 = llvm.mlir.constant(0 : index) : i64
// CHECK: %15 = llvm.insertvalue %14, %13[2]
// CHECK: %16 = llvm.mlir.constant(4 : index) : i64
// CHECK: %17 = llvm.insertvalue %16, %15[3, 0]
// CHECK: %18 = llvm.mlir.constant(1 : index) : i64
// CHECK: %19 = llvm.insertvalue %18, %17[4, 0]
// CHECK: %20 = llvm.extractvalue %19[0]
// CHECK: llvm.return %20 : !llvm.ptr<3>
// CHECK: func.func private @dynamic(memref<?xf32>)
