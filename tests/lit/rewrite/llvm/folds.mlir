// RUN: barrierc opt %s --canonicalize | filecheck %s

llvm.func @through_insertions(%s: !llvm.struct<(i32, array<2 x i32>)>, %a: i32, %b: i32) -> i32 {
  %0 = llvm.insertvalue %a, %s[1, 0] : !llvm.struct<(i32, array<2 x i32>)>
  %1 = llvm.insertvalue %b, %0[0] : !llvm.struct<(i32, array<2 x i32>)>
  %2 = llvm.extractvalue %1[1] : !llvm.struct<(i32, array<2 x i32>)>
  %3 = llvm.extractvalue %2[0] : !llvm.array<2 x i32>
  llvm.return %3 : i32
}

llvm.func @addresses(%p: !llvm.ptr) -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i32) : i32
  %two = llvm.shl %one, %one : i32
  %three = llvm.or %two, %one : i32
  %wide = llvm.zext %three : i32 to i64
  %0 = llvm.addrspacecast %p : !llvm.ptr to !llvm.ptr<1>
  %1 = llvm.addrspacecast %0 : !llvm.ptr<1> to !llvm.ptr
  %2 = llvm.getelementptr %1[0] : (!llvm.ptr) -> !llvm.ptr, f32
  %3 = llvm.getelementptr %2[%wide] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.return %3 : !llvm.ptr
}

llvm.func @a_slot_is_not_null(%n: i32, %p: !llvm.ptr) -> i1 {
  %null = llvm.mlir.zero : !llvm.ptr
  %slot = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  %unused = llvm.load %p : !llvm.ptr -> i8
  %kept = llvm.load volatile %p : !llvm.ptr -> i8
  %0 = llvm.icmp "ne" %null, %slot : !llvm.ptr
  llvm.return %0 : i1
}

// CHECK: llvm.func @through_insertions(%arg0: !llvm.struct<(i32, array<2 x i32>)>, %arg1: i32, %arg2: i32) -> i32 {
// CHECK: llvm.return %arg1 : i32
// CHECK: llvm.func @addresses(%arg0: !llvm.ptr) -> !llvm.ptr {
// CHECK: %0 = llvm.getelementptr %arg0[3] : (!llvm.ptr) -> !llvm.ptr, f32
// CHECK: llvm.return %0 : !llvm.ptr
// CHECK: llvm.func @a_slot_is_not_null(%arg0: i32, %arg1: !llvm.ptr) -> i1 {
// CHECK: %0 = llvm.mlir.constant(true) : i1
// CHECK: %1 = llvm.load volatile %arg1 : !llvm.ptr -> i8
// CHECK: llvm.return %0 : i1

// No single bitcast makes a pointer of an integer.
// CHECK-LABEL: @through_bytes
// CHECK-NEXT: llvm.bitcast %arg0 : i64 to !llvm.byte<64>
// CHECK-NEXT: llvm.bitcast %{{.*}} : !llvm.byte<64> to !llvm.ptr
llvm.func @through_bytes(%x: i64) -> !llvm.ptr {
  %bytes = llvm.bitcast %x : i64 to !llvm.byte<64>
  %pointer = llvm.bitcast %bytes : !llvm.byte<64> to !llvm.ptr
  llvm.return %pointer : !llvm.ptr
}
