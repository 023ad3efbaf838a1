// RUN: barrierc opt %s | barrierc opt | filecheck %s

// A print of nothing does not take the next statement's result for its operand.
// CHECK: vector.print{{$}}
// CHECK-NEXT: %[[SUM:.*]], %{{.*}} = arith.addui_extended
// CHECK-NEXT: vector.print %[[SUM]] : i32
func.func @blank_line(%x: i32) {
  vector.print punctuation <newline>
  %sum:2 = arith.addui_extended %x, %x : i32, i1
  vector.print
    %sum#0 : i32
  return
}
