// RUN: barrierc opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @+1 {{use of undeclared SSA value name}}
"t.use"(%nobody) : (i32) -> ()

// -----
// expected-note @+1 {{previously defined here}}
%x = "t.one"() : () -> i32
// expected-error @+1 {{redefinition of SSA value '%x'}}
%x = "t.one"() : () -> i32

// -----
%x = "t.one"() : () -> i32
// expected-error @+1 {{use of value '%x' expects different type than prior uses: 'f32' vs 'i32'}}
"t.use"(%x) : (f32) -> ()

// -----
// expected-error @+1 {{operation defines 1 results but was provided 2 to bind}}
%x, %y = "t.one"() : () -> i32

// -----
func.func @f() {
  // expected-error @+1 {{reference to an undefined block}}
  cf.br ^nowhere
}

// -----
// A missing token is reported where it should have been, not on the next line.
func.func @f(%a: i32) {
  %b = arith.addi %a, %a // expected-error {{expected ':'}}
  return
}

// -----
// expected-error @+1 {{integer constant out of range for attribute}}
"t.attr"() {a = 256 : i8} : () -> ()

// -----
// expected-error @+1 {{duplicate key 'a' in dictionary attribute}}
"t.attr"() {a, a} : () -> ()

// -----
// expected-error @+1 {{undefined symbol alias id 'missing'}}
"t.attr"() {a = #missing} : () -> ()

// -----
// expected-error @+1 {{custom op 'arith.ad' is unknown}}
%0 = arith.ad

// -----
// expected-error @+1 {{it has no property 'volume'}}
%0 = "arith.constant"() <{value = 1 : i8, volume = 11}> : () -> i8

// -----
// expected-error @+1 {{unknown escape in string literal}}
"t.attr"() {a = "\q"} : () -> ()

// -----
// expected-error @+2 {{got: sloppy}}
// expected-error @+1 {{failed to parse Arith_FastMathAttr parameter 'value'}}
"t.attr"() {a = #arith.fastmath<sloppy>} : () -> ()

// -----
// expected-error @+1 {{invalid dialect namespace '0'}}
"t.attr"() {a = #0<red>} : () -> ()
