// RUN: barrierc opt %s --cse | filecheck %s

// CHECK-LABEL: @dominance
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: cf.cond_br
// CHECK: arith.muli %[[SUM]], %[[SUM]]
// CHECK: arith.muli %[[SUM]], %[[SUM]]
func.func @dominance(%c: i1, %a: i32, %b: i32) -> i32 {
  %0 = arith.addi %a, %b : i32
  %unused = arith.subi %a, %b : i32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.addi %a, %b : i32
  %2 = arith.muli %0, %1 : i32
  return %2 : i32
^right:
  %3 = arith.muli %0, %0 : i32
  return %3 : i32
}

// CHECK-LABEL: @barrier_between_loads
// CHECK-NEXT: %[[FIRST:.*]] = llvm.load
// CHECK-NEXT: nvvm.barrier
// CHECK-NEXT: nvvm.barrier
// CHECK-NEXT: %[[SECOND:.*]] = llvm.load
// CHECK-NEXT: return %[[FIRST]], %[[FIRST]], %[[SECOND]]
func.func @barrier_between_loads(%p: !llvm.ptr<3>) -> (i32, i32, i32) {
  %0 = llvm.load %p : !llvm.ptr<3> -> i32
  %1 = llvm.load %p : !llvm.ptr<3> -> i32
  nvvm.barrier
  nvvm.barrier
  %2 = llvm.load %p : !llvm.ptr<3> -> i32
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @clocks
// CHECK-COUNT-2: nvvm.read.ptx.sreg.clock64
func.func @clocks() -> i64 {
  %0 = nvvm.read.ptx.sreg.clock64 : i64
  %1 = nvvm.read.ptx.sreg.clock64 : i64
  %2 = arith.subi %1, %0 : i64
  return %2 : i64
}
