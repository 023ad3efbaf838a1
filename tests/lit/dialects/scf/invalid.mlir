// RUN: barrierc opt %s --split-input-file --verify-diagnostics

func.func @wrong_yield(%i: index, %x: f32) {
  // expected-error @+1 {{from Operation scf.yield to Region #0: successor operand type #0 'index' should match successor input type #0 'f32'}}
  %0 = scf.for %k = %i to %i step %i iter_args(%a = %x) -> f32 {
    // expected-note @+1 {{region branch point}}
    scf.yield %k : index
  }
  return
}
// -----
func.func @no_else(%c: i1) {
  // expected-error @+1 {{must have an else block if defining values}}
  %0 = scf.if %c -> i1 {
    scf.yield %c : i1
  }
  return
}
// -----
func.func @no_condition() {
  // expected-error @+1 {{expects the 'before' region to terminate with 'scf.condition'}}
  scf.while : () -> () {
    // expected-note @+1 {{terminator here}}
    scf.yield
  } do {
    scf.yield
  }
  return
}
// -----
func.func @same_case_twice(%i: index) {
  // expected-error @+1 {{has duplicate case value: 3}}
  scf.index_switch %i
  case 3 { scf.yield }
  case 3 { scf.yield }
  default { }
  return
}
// -----
func.func @zero_step(%i: index) {
  %c0 = arith.constant 0 : index
  // expected-error @+1 {{constant step operand must be positive}}
  scf.parallel (%k) = (%i) to (%i) step (%c0) {
  }
  return
}

// -----

func.func @yields_nothing(%n: index, %x: f32) {
  // expected-error @+1 {{from Operation scf.yield to Region #0: region branch point has 0 operands}}
  %0 = scf.for %i = %n to %n step %n iter_args(%sum = %x) -> f32 {
    // expected-note @+1 {{region branch point}}
    scf.yield
  }
  return
}
