// RUN: barrierc opt %s --canonicalize --allow-unregistered-dialect --split-input-file | filecheck %s
// RUN: barrierc opt %s --convert-arith-to-llvm --allow-unregistered-dialect --split-input-file | filecheck %s --check-prefix=LOWERED

// Rules that look through a value's definition must end even where the value feeds itself.

// Once the first branch folds, the counter of the unreachable loop is its own successor.
// CHECK-LABEL: func.func @dead_loop
// CHECK-NEXT: return
func.func @dead_loop(%start: i32, %again: i1) {
  %never = arith.constant false
  %one = arith.constant 1 : i32
  cf.cond_br %never, ^head(%start : i32), ^done
^head(%i: i32):
  %next = arith.addi %i, %one : i32
  %after = arith.addi %next, %one : i32
  "t.use"(%after) : (i32) -> ()
  cf.cond_br %again, ^latch, ^done
^latch:
  "t.use"(%after) : (i32) -> ()
  cf.br ^head(%next : i32)
^done:
  return
}

// -----

// CHECK: %[[SUM:.*]] = arith.addi %[[SUM]],
// CHECK-NEXT: "t.use"(%[[SUM]])
// LOWERED: %[[SUM:.*]] = llvm.add %[[SUM]],
%one = arith.constant 1 : i32
%sum = arith.addi %sum, %one : i32
"t.use"(%sum) : (i32) -> ()

// -----

// A block whose address is taken stays, though nothing reaches it.
// CHECK-LABEL: llvm.func @tagged
// CHECK: llvm.blocktag <id = 1>
llvm.func @tagged() -> !llvm.ptr {
  %address = llvm.blockaddress <function = @tagged, tag = <id = 1>> : !llvm.ptr
  llvm.return %address : !llvm.ptr
^tagged:
  llvm.blocktag <id = 1>
  llvm.unreachable
}
