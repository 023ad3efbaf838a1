// RUN: barrierc opt %s --canonicalize=test-convergence | filecheck %s

// CHECK-LABEL: @constants
// CHECK-DAG: %[[WRAPPED:.*]] = arith.constant -56 : i8
// CHECK-DAG: %[[FLOOR:.*]] = arith.constant -15 : i8
// CHECK-DAG: %[[LANES:.*]] = arith.constant dense<[4, 9]> : vector<2xi8>
// CHECK: return %[[WRAPPED]], %[[FLOOR]], %[[LANES]]
func.func @constants() -> (i8, i8, vector<2xi8>) {
  %a = arith.constant 100 : i8
  %b = arith.constant -7 : i8
  %v = arith.constant dense<[2, 3]> : vector<2xi8>
  %0 = arith.addi %a, %a : i8
  %1 = arith.floordivsi %a, %b : i8
  %2 = arith.muli %v, %v : vector<2xi8>
  return %0, %1, %2 : i8, i8, vector<2xi8>
}

// CHECK-LABEL: @undefined_stays
// CHECK: arith.divui
// CHECK: arith.shli
func.func @undefined_stays() -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %nine = arith.constant 9 : i8
  %0 = arith.divui %nine, %zero : i8
  %1 = arith.shli %nine, %nine : i8
  return %0, %1 : i8, i8
}

// CHECK-LABEL: @identities
// CHECK-NEXT: %[[POISON:.*]] = ub.poison : i32
// CHECK-NEXT: return %arg0, %arg1, %arg0, %[[POISON]]
func.func @identities(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %poison = ub.poison : i32
  %one = arith.constant 1 : i32
  %0 = arith.muli %one, %x : i32
  %sum = arith.addi %x, %y : i32
  %1 = arith.subi %sum, %x : i32
  %product = arith.muli %x, %y overflow<nuw> : i32
  %2 = arith.divui %product, %y : i32
  %3 = arith.xori %x, %poison : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @offsets
// CHECK-NEXT: %[[C:.*]] = arith.constant 7 : i32
// CHECK-NEXT: arith.subi %[[C]], %arg0 overflow<nsw> : i32
func.func @offsets(%x: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %c10 = arith.constant 10 : i32
  %0 = arith.addi %x, %c3 overflow<nsw, nuw> : i32
  %1 = arith.subi %c10, %0 overflow<nsw> : i32
  return %1 : i32
}

// CHECK-LABEL: @casts
// CHECK-NEXT: %[[BOTH:.*]] = arith.andi %arg0, %arg1 : i8
// CHECK-NEXT: %[[WIDE:.*]] = arith.extui %[[BOTH]] : i8 to i16
// CHECK-NEXT: return %[[WIDE]]
func.func @casts(%x: i8, %y: i8) -> i16 {
  %0 = arith.extui %x : i8 to i64
  %1 = arith.extui %y : i8 to i64
  %2 = arith.andi %0, %1 : i64
  %3 = arith.trunci %2 : i64 to i16
  return %3 : i16
}

// CHECK-LABEL: @choices
// CHECK-NEXT: %[[MAX:.*]] = arith.maxui %arg0, %arg1
// CHECK-NEXT: %[[FLAG:.*]] = arith.extui %arg2 : i1 to i32
// CHECK-NEXT: return %[[MAX]], %[[FLAG]]
func.func @choices(%x: i32, %y: i32, %c: i1) -> (i32, i32) {
  %true = arith.constant true
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %below = arith.cmpi ult, %x, %y : i32
  %not = arith.xori %below, %true : i1
  %0 = arith.select %not, %x, %y : i32
  %1 = arith.select %c, %one, %zero : i32
  return %0, %1 : i32, i32
}

// CHECK-LABEL: @extended
// CHECK-NEXT: %[[LOW:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT: return %[[LOW]]
func.func @extended(%x: i32) -> i32 {
  %low, %high = arith.mului_extended %x, %x : i32
  return %low : i32
}

// An index may have 32 bits, and then the second quotient would differ.
// CHECK-LABEL: @either_width
// CHECK: %[[LARGE:.*]] = index.divu
// CHECK: return %idx3, %[[LARGE]], %true
func.func @either_width(%x: index) -> (index, index, i1) {
  %two = index.constant 2
  %six = index.constant 6
  %large = index.constant 0x100000000
  %0 = index.divu %six, %two
  %1 = index.divu %large, %two
  %least = index.minu %x, %two
  %2 = index.cmp ult(%least, %six)
  return %0, %1, %2 : index, index, i1
}
