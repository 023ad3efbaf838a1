// RUN: barrierc opt %s --mem2reg | filecheck %s

// CHECK-LABEL: llvm.func @merge
// CHECK-NOT: llvm.alloca
// CHECK: llvm.cond_br %arg0, ^bb1, ^bb2(%arg1 : i32)
// CHECK: llvm.br ^bb2(%arg2 : i32)
// CHECK: ^bb2(%[[X:.*]]: i32)
// CHECK-NEXT: %[[BITS:.*]] = llvm.bitcast %[[X]] : i32 to f32
// CHECK-NEXT: llvm.return %[[BITS]]
llvm.func @merge(%c: i1, %a: i32, %b: i32) -> f32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %a, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^then, ^end
^then:
  llvm.store %b, %p : i32, !llvm.ptr
  llvm.br ^end
^end:
  %0 = llvm.load %p : !llvm.ptr -> f32
  llvm.return %0 : f32
}

// CHECK-LABEL: func.func @carried
// CHECK: %[[SUM:.*]] = scf.for %[[I:.*]] = {{.*}} iter_args(%[[X:.*]] = %arg0)
// CHECK-NEXT: %[[NEXT:.*]] = arith.addi %[[X]], %[[I]]
// CHECK-NEXT: scf.yield %[[NEXT]]
// CHECK: return %[[SUM]]
func.func @carried(%from: i32, %to: i32, %step: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  memref.store %from, %m[] : memref<i32>
  scf.for %i = %from to %to step %step : i32 {
    %0 = memref.load %m[] : memref<i32>
    %1 = arith.addi %0, %i : i32
    memref.store %1, %m[] : memref<i32>
  }
  %sum = memref.load %m[] : memref<i32>
  return %sum : i32
}

// CHECK-LABEL: llvm.func @stays
// CHECK-COUNT-2: llvm.alloca
llvm.func @stays(%out: !llvm.ptr) -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %escapes = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  %volatile = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %escapes, %out : !llvm.ptr, !llvm.ptr
  %0 = llvm.load volatile %volatile : !llvm.ptr -> i32
  llvm.return %0 : i32
}

// A cast between address spaces may change the bits, which going through memory does not.
// CHECK-LABEL: llvm.func @other_space
// CHECK-NOT: addrspacecast
// CHECK: llvm.return
llvm.func @other_space(%shared: !llvm.ptr<3>) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x !llvm.ptr<3> : (i32) -> !llvm.ptr
  llvm.store %shared, %p : !llvm.ptr<3>, !llvm.ptr
  %0 = llvm.load %p : !llvm.ptr -> !llvm.ptr
  llvm.return %0 : !llvm.ptr
}

// An access that states no alignment would claim that of its type.
// CHECK-LABEL: llvm.func @unaligned_copies
// CHECK-NOT: llvm.alloca
// CHECK: %[[X:.*]] = llvm.load %arg0 {alignment = 1 : i64} : !llvm.ptr -> i64
// CHECK-NEXT: llvm.store %[[X]], %arg1 {alignment = 2 : i64}
llvm.func @unaligned_copies(%from: !llvm.ptr, %to: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %size = llvm.mlir.constant(8 : i32) : i32
  %p = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%p, %from, %size) <{arg_attrs = [{}, {llvm.align = 1 : i64}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy"(%to, %p, %size) <{arg_attrs = [{llvm.align = 2 : i64}, {}, {}], isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}

// CHECK-LABEL: llvm.func @cannot_be_loaded
// CHECK: llvm.alloca
// CHECK-NEXT: llvm.intr.memcpy
llvm.func @cannot_be_loaded(%from: !llvm.ptr) {
  %size = llvm.mlir.constant(8 : i32) : i32
  %one = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %one x index : (i32) -> !llvm.ptr
  "llvm.intr.memcpy"(%p, %from, %size) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  llvm.return
}
