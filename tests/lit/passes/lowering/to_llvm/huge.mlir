// RUN: barrierc opt %s --convert-to-llvm --verify-diagnostics

// Each row would need ops of its own.
func.func @rows(%v: vector<1000x1000x2xf32>) {
  // expected-error @+1 {{would be unrolled into 3000000 pieces}}
  %0 = arith.negf %v : vector<1000x1000x2xf32>
  return
}
