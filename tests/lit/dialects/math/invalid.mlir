// RUN: barrierc opt %s --split-input-file --verify-diagnostics

func.func @integer_root(%a: i32) {
  // expected-error @+1 {{operand #0 must be floating-point-like, but got 'i32'}}
  %0 = math.sqrt %a : i32
  return
}

// -----

func.func @shape(%a: vector<2xf32>) {
  // expected-error @+1 {{result type has i1 element type and same shape as operands}}
  %0 = "math.isnan"(%a) : (vector<2xf32>) -> i1
  return
}
