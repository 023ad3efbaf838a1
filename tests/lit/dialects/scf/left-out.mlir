// RUN: barrierc opt %s | filecheck %s

// Bounds that constants make 0 and 1 are left out, like literal ones.
func.func @forall(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  // CHECK: scf.forall (%arg1) in (%arg0)
  scf.forall (%i) = (%zero) to (%n) step (%one) {}
  // CHECK: scf.forall (%arg1) = (%c1) to (%arg0) step (%c1)
  scf.forall (%i) = (%one) to (%n) step (%one) {}
  return
}

// A default's terminator is left out only if it says nothing.
func.func @switch(%n: index) {
  // CHECK: default {
  // CHECK-NEXT: scf.yield {mark}
  scf.index_switch %n default { scf.yield {mark} }
  return
}
