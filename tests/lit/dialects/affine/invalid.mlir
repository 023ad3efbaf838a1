// RUN: barrierc opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{at least one of the multiply operands has to be either a constant or symbolic}}
#a = affine_map<(x, y) -> (x * y)>
// -----
// expected-error @+1 {{use of undeclared identifier}}
#a = affine_set<(x) : (y >= 0)>
// -----
func.func @square(%m: memref<64xf32>) {
  affine.for %i = 0 to 8 {
    %j = arith.muli %i, %i : index
    // expected-error @+1 {{operand cannot be used as a dimension id}}
    %v = affine.load %m[%j] : memref<64xf32>
  }
  return
}
// -----
func.func @counter_as_symbol() {
  affine.for %i = 0 to 8 {
    // expected-error @+1 {{operand cannot be used as a symbol}}
    affine.for %j = 0 to %i {
    }
  }
  return
}
// -----
func.func @backwards() {
  // expected-error @+1 {{expected step to be representable as a positive signed integer}}
  affine.for %i = 8 to 0 step -2 {
  }
  return
}
// -----
func.func @wrong_reduction(%x: i32) {
  // expected-error @+1 {{result type cannot match reduction attribute}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("mulf") -> i32 {
    affine.yield %x : i32
  }
  return
}
// -----
func.func @too_many_digits(%i: index) {
  // expected-error @+1 {{should return an index for each basis element and up to one extra index}}
  %0:3 = affine.delinearize_index %i into (4) : index, index, index
  return
}

// -----

func.func @standing_still() {
  // expected-error @+1 {{expected its steps to be positive}}
  affine.parallel (%i) = (0) to (8) step (0) {
  }
  return
}

// -----

func.func @counter_without_equals() {
  // expected-error @+1 {{expected '='}}
  affine.for %i 0 to 4 {
  }
  return
}
