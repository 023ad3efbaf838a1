// RUN: barrierc opt %s --convert-scf-to-cf | filecheck %s

// CHECK-LABEL: @loop
// CHECK-NEXT: cf.br ^bb1(%arg0, %arg2 : index, f32)
// CHECK-NEXT: ^bb1(%[[I:.*]]: index, %[[A:.*]]: f32):
// CHECK-NEXT: %[[MORE:.*]] = arith.cmpi ult, %[[I]], %arg1
// CHECK-NEXT: cf.cond_br %[[MORE]], ^bb2, ^bb3
// CHECK: %[[SUM:.*]] = arith.addf %[[A]], %arg2
// CHECK-NEXT: %[[NEXT:.*]] = arith.addi %[[I]], %arg0
// CHECK-NEXT: cf.br ^bb1(%[[NEXT]], %[[SUM]] : index, f32)
// CHECK: return %[[A]]
func.func @loop(%i: index, %n: index, %x: f32) -> f32 {
  %0 = scf.for unsigned %k = %i to %n step %i iter_args(%a = %x) -> f32 {
    %1 = arith.addf %a, %x : f32
    scf.yield %1 : f32
  }
  return %0 : f32
}

// CHECK-LABEL: @choice
// CHECK: cf.switch %{{.*}} : i64, [
// CHECK-NEXT: default: ^bb6,
// CHECK-NEXT: 7: ^bb1
// CHECK: cf.cond_br %arg1, ^bb2, ^bb3
// CHECK: ^bb7(%[[R:.*]]: f32):
// CHECK-NEXT: return %[[R]]
func.func @choice(%i: index, %c: i1, %x: f32, %y: f32) -> f32 {
  %0 = scf.index_switch %i -> f32
  case 7 {
    %1 = scf.if %c -> f32 { scf.yield %x : f32 } else { scf.yield %y : f32 }
    scf.yield %1 : f32
  }
  default { scf.yield %y : f32 }
  return %0 : f32
}

// CHECK-LABEL: @do_while
// CHECK: ^bb1(%{{.*}}: i32):
// CHECK: cf.cond_br %arg1, ^bb1(%[[V:.*]] : i32), ^bb2
// CHECK: return %[[V]]
func.func @do_while(%x: i32, %c: i1) -> i32 {
  %0 = scf.while (%a = %x) : (i32) -> i32 {
    %1 = arith.muli %a, %a : i32
    scf.condition(%c) %1 : i32
  } do {
  ^bb0(%b: i32):
    scf.yield %b : i32
  }
  return %0 : i32
}

// CHECK-LABEL: @grid
// CHECK: ^bb3(%[[J:.*]]: index, %[[TOTAL:.*]]: index):
// CHECK: arith.muli %[[TOTAL]], %[[J]]
// CHECK-NOT: scf.
func.func @grid(%i: index, %n: index) -> index {
  %0 = scf.parallel (%a, %b) = (%i, %i) to (%n, %n) step (%i, %i) init (%i) -> index {
    scf.reduce(%b : index) {
    ^bb0(%x: index, %y: index):
      %1 = arith.muli %x, %y : index
      scf.reduce.return %1 : index
    }
  }
  scf.forall (%a) in (4) {
    scf.execute_region { scf.yield }
  }
  return %0 : index
}

// Upstream leaves ops in unreachable blocks as they are, which later passes then refuse.
// CHECK-LABEL: @unreachable
// CHECK: cf.cond_br %arg0
func.func @unreachable(%c: i1) {
  return
^never:
  scf.if %c { }
  return
}
