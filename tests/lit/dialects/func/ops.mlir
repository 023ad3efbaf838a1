// RUN: barrierc opt %s --split-input-file --verify-diagnostics --verify-roundtrip | filecheck %s

// CHECK: func.func private @scale(f32 {t.unit}, i32) -> (f32 {t.rank = 1 : i64}) attributes {no_inline}
func.func private @scale(f32 {t.unit}, i32) -> (f32 {t.rank = 1}) attributes {no_inline}

// CHECK-LABEL: func.func @twice(%arg0: f32, %arg1: i32) -> f32 {
// CHECK-NEXT:    %0 = call @scale(%arg0, %arg1) : (f32, i32) -> f32
// CHECK-NEXT:    %f = constant @scale : (f32, i32) -> f32
// CHECK-NEXT:    %1 = call_indirect %f(%0, %arg1) : (f32, i32) -> f32
// CHECK-NEXT:    return %1 : f32
func.func @twice(%x: f32, %n: i32) -> f32 {
  %once = func.call @scale(%x, %n) : (f32, i32) -> f32
  %callee = func.constant @scale : (f32, i32) -> f32
  %again = func.call_indirect %callee(%once, %n) : (f32, i32) -> f32
  func.return %again : f32
}

// -----
func.func @caller() {
  // expected-error @+1 {{'absent' does not reference a valid function}}
  call @absent() : () -> ()
  return
}

// -----
func.func @wrong_result(%x: f32) -> i32 {
  // expected-error @+1 {{type of return operand 0 ('f32') doesn't match function result type ('i32')}}
  return %x : f32
}

// -----
// expected-error @+1 {{symbol declaration cannot have public visibility}}
func.func @declared()
