// RUN: barrierc opt %s --keep-names | barrierc opt --keep-names | filecheck %s
// RUN: barrierc opt %s --keep-names --inline --convert-scf-to-cf --convert-to-llvm -o %t
// RUN: filecheck %s --check-prefix=LOWERED < %t
// RUN: barrierc translate --to-llvmir --keep-names %t | filecheck %s --check-prefix=LLVM
// RUN: barrierc compile %s --target host --keep-names | filecheck %s --check-prefix=COMPILED

// CHECK:      @sum(%limit: i32, %$seed: i32)
// CHECK-NEXT:   %one = arith.constant
// CHECK-NEXT:   %total:2 = scf.for %i = %one to %limit step %one iter_args(%acc = %$seed, %last = %one)
// CHECK-NEXT:     %total = arith.addi %acc, %i
// CHECK:        %7 = arith.muli %total#0, %total#1

// LOWERED:      llvm.func @sum(%limit: i32, %$seed: i32)
// LOWERED:      ^bb1(%i: i32, %acc: i32, %last: i32):
// LOWERED-NEXT:   %0 = llvm.icmp "slt" %i, %limit
// LOWERED:        %7 = llvm.mul %acc, %last

// LLVM:      define i32 @sum(i32 %limit, i32 %"$seed") {
// LLVM:      bb1:
// LLVM-NEXT:   %i = phi i32
// LLVM-NEXT:   %acc = phi i32 [ %total, %bb2 ], [ %"$seed", %0 ]
// LLVM:        %3 = mul i32 %acc, %last

// COMPILED: define i32 @sum(i32 %limit, i32 %"$seed")
func.func @sum(%limit: i32, %$seed: i32) -> i32 {
  %one = arith.constant 1 : i32
  %total:2 = scf.for %i = %one to %limit step %one iter_args(%acc = %$seed, %last = %one) -> (i32, i32) : i32 {
    %total = arith.addi %acc, %i : i32
    scf.yield %total, %acc : i32, i32
  }
  %7 = arith.muli %total#0, %total#1 : i32
  return %7 : i32
}

func.func private @square(%x: i32) -> i32 {
  %squared = arith.muli %x, %x : i32
  return %squared : i32
}

// A copy gets a suffix, but not one that the input uses.
// LOWERED:      llvm.func @copies
// LOWERED-NEXT:   %squared = llvm.mul %x, %x
// LOWERED-NEXT:   %squared_1 = llvm.mul %squared, %squared
// LOWERED-NEXT:   %squared_0 = llvm.add %squared_1, %x
func.func @copies(%x: i32) -> i32 {
  %a = call @square(%x) : (i32) -> i32
  %b = call @square(%a) : (i32) -> i32
  %squared_0 = arith.addi %b, %x : i32
  return %squared_0 : i32
}

// In LLVM IR, blocks and values have one scope.
// CHECK: llvm.cond_br %done, ^done, ^done.1
// LLVM:  define void @clash(i1 %done) {
// LLVM:  br i1 %done, label %done.2, label %done.1
llvm.func @clash(%done: i1) {
  llvm.cond_br %done, ^done, ^done.1
^done:
  llvm.br ^done.1
^done.1:
  llvm.return
}
