// RUN: barrierc opt %s --sroa | filecheck %s

// CHECK-LABEL: llvm.func @member
// CHECK: %[[P:.*]] = llvm.alloca %{{.*}} x f32 {{.*}}-> !llvm.ptr<5>
// CHECK-NOT: llvm.alloca
// CHECK: llvm.store %arg0, %[[P]]
llvm.func @member(%x: f32) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.struct<(i32, array<4 x f32>)> : (i32) -> !llvm.ptr<5>
  %q = llvm.getelementptr %p[0, 1, 2]
    : (!llvm.ptr<5>) -> !llvm.ptr<5>, !llvm.struct<(i32, array<4 x f32>)>
  llvm.store %x, %q : f32, !llvm.ptr<5>
  llvm.return
}

// Whoever gets the address may reach the other member.
// CHECK-LABEL: llvm.func @escapes
// CHECK: llvm.alloca %{{.*}} x !llvm.struct
llvm.func @escapes(%out: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.struct<(i64, i64)> : (i32) -> !llvm.ptr
  %q = llvm.getelementptr %p[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i64, i64)>
  llvm.store %q, %out : !llvm.ptr, !llvm.ptr
  llvm.return
}

// CHECK-LABEL: func.func @elements
// CHECK-DAG: memref.alloca() : memref<f32, 5>
// CHECK-DAG: memref.alloca() : memref<2xf32>
func.func @elements(%x: f32, %i: index) {
  %c1 = arith.constant 1 : index
  %fixed = memref.alloca() : memref<2xf32, 5>
  %indexed = memref.alloca() : memref<2xf32>
  memref.store %x, %fixed[%c1] : memref<2xf32, 5>
  memref.store %x, %indexed[%i] : memref<2xf32>
  return
}

// As in C: the first element's address serves to reach the others.
// CHECK-LABEL: llvm.func @steps_out
// CHECK: llvm.alloca %{{.*}} x !llvm.array<2 x i64>
llvm.func @steps_out(%x: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.array<2 x i64> : (i32) -> !llvm.ptr
  %first = llvm.getelementptr %p[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i64>
  %any = llvm.getelementptr %first[%x] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %x, %any : i64, !llvm.ptr
  llvm.return
}
