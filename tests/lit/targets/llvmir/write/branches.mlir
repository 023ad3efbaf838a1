// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// Block arguments become phis, and values are numbered in the order of the text.

// CHECK: define i32 @loop(i32 %0) {
// CHECK-NEXT: br label %2
// CHECK: 2:
// CHECK-NEXT: %3 = phi i32 [ %6, %5 ], [ 0, %1 ]
// CHECK-NEXT: %4 = icmp slt i32 %3, %0
// CHECK-NEXT: br i1 %4, label %5, label %7, !prof !1
// CHECK: 5:
// CHECK-NEXT: %6 = add i32 %3, %0
// CHECK-NEXT: br label %2
// CHECK: 7:
// CHECK-NEXT: ret i32 %3
llvm.func @loop(%n: i32) -> i32 {
  %zero = llvm.mlir.constant(0 : i32) : i32
  llvm.br ^head(%zero : i32)
^head(%i: i32):
  %more = llvm.icmp "slt" %i, %n : i32
  llvm.cond_br %more weights([9, 1]), ^body, ^exit
^body:
  %next = llvm.add %i, %n : i32
  llvm.br ^head(%next : i32)
^exit:
  llvm.return %i : i32
}

// A phi cannot tell two edges from one block apart, so the second goes through a new block.
// CHECK: define i32 @twice(i1 %0, i32 %1, i32 %2) {
// CHECK-NEXT: br i1 %0, label %4, label %6
// CHECK: 4:
// CHECK-NEXT: %5 = phi i32 [ %7, %6 ], [ %1, %3 ]
// CHECK-NEXT: ret i32 %5
// CHECK: 6:
// CHECK-NEXT: %7 = phi i32 [ %2, %3 ]
// CHECK-NEXT: br label %4
llvm.func @twice(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^join(%a : i32), ^join(%b : i32)
^join(%r: i32):
  llvm.return %r : i32
}

// ^user comes first in the text, yet its sum still folds.
// CHECK: define i32 @backwards(i32 %0) {
// CHECK-NEXT: br label %4
// CHECK: 2:
// CHECK-NEXT: %3 = mul i32 %5, 4
// CHECK-NEXT: ret i32 %3
// CHECK: 4:
// CHECK-NEXT: %5 = mul i32 %0, %0
// CHECK-NEXT: br label %2
// CHECK: 6:
// CHECK-NEXT: br label %2
llvm.func @backwards(%x: i32) -> i32 {
  llvm.br ^maker
^user:
  %sum = llvm.add %two, %two : i32
  %r = llvm.mul %square, %sum : i32
  llvm.return %r : i32
^maker:
  %two = llvm.mlir.constant(2 : i32) : i32
  %square = llvm.mul %x, %x : i32
  llvm.br ^user
^dead:
  llvm.br ^user
}

// CHECK: define void @cases(i8 %0) {
// CHECK-NEXT: switch i8 %0, label %4 [
// CHECK-NEXT: i8 -1, label %2
// CHECK-NEXT: i8 7, label %4
// CHECK-NEXT: ]
// CHECK: 2:
// CHECK-NEXT: %3 = phi i8 [ %0, %1 ]
// CHECK-NEXT: indirectbr ptr blockaddress(@cases, %4), [label %4]
// CHECK: 4:
// CHECK-NEXT: ret void
llvm.func @cases(%x: i8) {
  llvm.switch %x : i8, ^done [
    -1: ^other(%x : i8),
    7: ^done
  ]
^other(%y: i8):
  %target = llvm.blockaddress <function = @cases, tag = <id = 1>> : !llvm.ptr
  llvm.indirectbr %target : !llvm.ptr, [^done]
^done:
  llvm.blocktag <id = 1>
  llvm.return
}
