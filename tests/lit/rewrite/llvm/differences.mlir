// RUN: barrierc opt %s --loop-invariant-code-motion --canonicalize | filecheck %s

// A remainder by zero is undefined, so it stays in a loop that may not run.
// CHECK-LABEL: @remainder
// CHECK: scf.for
// CHECK-NEXT: llvm.urem
func.func @remainder(%a: i32, %b: i32, %m: index, %n: index, %p: !llvm.ptr) {
  scf.for %i = %m to %n step %n {
    %0 = llvm.urem %a, %b : i32
    llvm.store %0, %p : i32, !llvm.ptr
  }
  return
}

// In a private address space, a stack slot may lie at address zero.
// CHECK-LABEL: @private_slot
// CHECK: llvm.icmp "eq"
llvm.func @private_slot(%n: i32) -> i1 {
  %null = llvm.mlir.zero : !llvm.ptr<5>
  %slot = llvm.alloca %n x i8 : (i32) -> !llvm.ptr<5>
  %0 = llvm.icmp "eq" %slot, %null : !llvm.ptr<5>
  llvm.return %0 : i1
}

// Assembly that clobbers memory has an effect, though it is not marked `has_side_effects`.
// CHECK-LABEL: @clobber
// CHECK: llvm.inline_asm
llvm.func @clobber(%p: !llvm.ptr) {
  llvm.inline_asm "st.u8 [$0], 0;", "l,~{memory}" %p : (!llvm.ptr) -> ()
  llvm.return
}
