// RUN: barrierc opt %s --convert-vector-to-llvm --convert-arith-to-llvm --split-input-file --verify-diagnostics

// A short type can ask for any amount of output, so there is a limit.

func.func @mask(%n: index) -> vector<1000000000000xi1> {
  // expected-error @+1 {{has 1000000000000 elements, too many to write out}}
  %0 = vector.create_mask %n : vector<1000000000000xi1>
  return %0 : vector<1000000000000xi1>
}
