// RUN: barrierc opt %s --split-input-file --verify-diagnostics --lower-affine | filecheck %s
// RUN: not barrierc opt %s --split-input-file --lower-affine 2>&1 | filecheck %s --check-prefix=WHY
// RUN: barrierc opt %s --split-input-file --convert-arith-to-llvm | filecheck %s --check-prefix=OTHERS

func.func @apart(%m: memref<8xf32, strided<[2]>>) -> vector<2xf32> {
  // WHY: help: it would become an invalid 'vector.load': most minor memref dim must have unit
  // expected-error @+1 {{failed to legalize operation 'affine.vector_load'}}
  %0 = affine.vector_load %m[0] : memref<8xf32, strided<[2]>>, vector<2xf32>
  return %0 : vector<2xf32>
}

// -----

func.func @signed(%x: si8) -> si8 {
  // expected-error @+1 {{cannot be lowered, since no arith op takes 'si8'}}
  %0 = affine.parallel (%i) = (0) to (4) reduce ("maxs") -> si8 {
    affine.yield %x : si8
  }
  return %0 : si8
}

// -----

// CHECK-LABEL: @no_dimensions
// CHECK: scf.parallel (%{{.*}}) = (%c0) to (%c1) step (%c1_0)
func.func @no_dimensions(%m: memref<f32>, %x: f32) {
  affine.parallel () = () to () {
    affine.store %x, %m[] : memref<f32>
  }
  return
}

// A symbol stays one when its own op is lowered first.
// OTHERS-LABEL: @lowered_symbol
// OTHERS: llvm.mul
// OTHERS-NEXT: %[[SYMBOL:.*]] = builtin.unrealized_conversion_cast
// OTHERS-NEXT: affine.store {{.*}} + symbol(%[[SYMBOL]])]
func.func @lowered_symbol(%m: memref<?xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to 4 {
    %0 = arith.muli %n, %n : index
    affine.store %x, %m[%i + symbol(%0)] : memref<?xf32>
  }
  return
}

// -----

// Python writes no number of this many decimal digits, so its name is in hexadecimal too.
// CHECK-LABEL: @wide_identity
// CHECK: %c0x7f{{f+}}_i16000 = arith.constant
func.func @wide_identity(%x: i16000) -> i16000 {
  %0 = affine.parallel (%i) = (0) to (4) reduce ("mins") -> i16000 {
    affine.yield %x : i16000
  }
  return %0 : i16000
}
