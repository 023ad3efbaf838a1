// RUN: barrierc opt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

func.func @one_arm_only(%flag: i1) -> i32 {
  cf.cond_br %flag, ^left, ^join
^left:
  // expected-note @+1 {{operand defined here (op in the same region)}}
  %x = arith.constant 1 : i32
  cf.br ^join
^join:
  // expected-error @+1 {{operand #0 does not dominate this use}}
  return %x : i32
}

// Each function reports its own error.
func.func @unterminated() {
  // expected-error @+1 {{block with no terminator}}
  %x = arith.constant 1 : i32
}

// -----
%outside = arith.constant 1 : i32
// expected-note @+1 {{required by region isolation constraints}}
func.func @peeks() -> i32 {
  // expected-error @+1 {{using value defined outside the region}}
  return %outside : i32
}

// -----
// expected-note @+1 {{see existing symbol definition here}}
func.func private @twice()
// expected-error @+1 {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----
func.func @arity(%a: i32) {
  // expected-error @+1 {{'arith.addi' op expected 2 operands, but found 1}}
  %0 = "arith.addi"(%a) : (i32) -> i32
  return
}

// -----
func.func @segments(%flag: i1) {
  // expected-error @+1 {{operand count (1) does not match with the total size (2)}}
  "cf.cond_br"(%flag)[^a, ^a] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> ()
^a:
  return
}

// -----
// expected-error @+1 {{entry block of region may not have predecessors}}
"t.loop"() ({
^entry:
  cf.br ^entry
}) : () -> ()

// -----
// expected-error @+1 {{can only contain attributes with dialect-prefixed names, found: 'plain'}}
module attributes {plain} {}
