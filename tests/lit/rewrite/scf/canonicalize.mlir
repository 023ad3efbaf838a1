// RUN: barrierc opt %s --allow-unregistered-dialect --canonicalize | filecheck %s

// CHECK-LABEL: @carries_less
// CHECK-NEXT: %[[R:.*]] = scf.for {{.*}} iter_args(%[[A:.*]] = %arg2) -> (f32) {
// CHECK-NEXT: "t.next"(%[[A]], %[[A]], %arg2)
// CHECK: return %[[R]], %arg2
func.func @carries_less(%i: index, %n: index, %x: f32) -> (f32, f32) {
  %0:3 = scf.for %k = %i to %n step %i iter_args(%a = %x, %b = %x, %same = %x) -> (f32, f32, f32) {
    %1 = "t.next"(%a, %b, %same) : (f32, f32, f32) -> f32
    scf.yield %1, %1, %same : f32, f32, f32
  }
  return %0#1, %0#2 : f32, f32
}

// CHECK-LABEL: @one_trip
// CHECK-NOT: scf.for
// CHECK: "t.use"(%c3)
func.func @one_trip() {
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  scf.for %k = %c3 to %c5 step %c3 {
    "t.use"(%k) : (index) -> ()
  }
  return
}

// CHECK-LABEL: @neighbours
// CHECK: scf.if %arg0 {
// CHECK-NEXT: "t.a"(%true)
// CHECK-NEXT: "t.c"
// CHECK-NEXT: } else {
// CHECK-NEXT: "t.b"
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @neighbours(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %c { "t.a"(%c) : (i1) -> () }
  scf.if %not { "t.b"() : () -> () }
  scf.if %c { "t.c"() : () -> () }
  return
}

// CHECK-LABEL: @nest
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg0, %arg1
// CHECK-NEXT: %[[R:.*]] = arith.select %arg0, %arg2, %arg3
// CHECK-NEXT: scf.if %[[BOTH]] {
// CHECK: return %[[R]]
func.func @nest(%c: i1, %d: i1, %x: f32, %y: f32) -> f32 {
  %0 = scf.if %c -> f32 {
    scf.if %d { "t.a"() : () -> () }
    scf.yield %x : f32
  } else {
    scf.yield %y : f32
  }
  return %0 : f32
}

// CHECK-LABEL: @test_known_in_body
// CHECK: } do {
// CHECK: "t.guarded"
// CHECK-NEXT: "t.use"(%false)
func.func @test_known_in_body(%limit: i32) {
  scf.while : () -> i32 {
    %v = "t.poll"() : () -> i32
    %more = arith.cmpi slt, %v, %limit : i32
    scf.if %more { "t.guarded"() : () -> () }
    scf.condition(%more) %v : i32
  } do {
  ^bb0(%v: i32):
    %done = arith.cmpi sge, %v, %limit : i32
    "t.use"(%done) : (i1) -> ()
    scf.yield
  }
  return
}

// CHECK-LABEL: @grids
// CHECK: scf.parallel (%[[I:.*]], %[[K:.*]]) = (%c0, %c0) to (%arg0, %arg0) step (%c1, %c1) {
// CHECK-NEXT: "t.use"(%[[I]], %c0, %[[K]])
// CHECK: scf.forall (%[[J:.*]]) in (%arg0) {
// CHECK-NEXT: "t.use"(%c0, %[[J]])
func.func @grids(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c1) step (%c1, %c1) {
    scf.parallel (%k) = (%c0) to (%n) step (%c1) {
      "t.use"(%i, %j, %k) : (index, index, index) -> ()
    }
  }
  scf.forall (%i, %j) in (%c1, %n) {
    "t.use"(%i, %j) : (index, index) -> ()
  }
  return
}
