// Rewrites that are held back, since the verifier would refuse their outcome.
// RUN: barrierc opt %s --canonicalize | filecheck %s

// CHECK-LABEL: @cast_promises_stride
// CHECK: vector.load %cast[
func.func @cast_promises_stride(%m: memref<8xf32, strided<[?]>>, %i: index) -> vector<4xf32> {
  %0 = memref.cast %m : memref<8xf32, strided<[?]>> to memref<8xf32>
  %1 = vector.load %0[%i] : memref<8xf32>, vector<4xf32>
  return %1 : vector<4xf32>
}

// CHECK-LABEL: @scalar_passthru
// CHECK: vector.mask %arg0, %arg1 { vector.yield %arg2
func.func @scalar_passthru(%k: vector<2xi1>, %a: i32, %b: i32) -> i32 {
  %0 = vector.mask %k, %a { vector.yield %b : i32 } : vector<2xi1> -> i32
  return %0 : i32
}

// CHECK-LABEL: @signed_lane
// CHECK: vector.reduction <add>
func.func @signed_lane(%v: vector<1xsi8>, %a: si8) -> si8 {
  %0 = vector.reduction <add>, %v, %a : vector<1xsi8> into si8
  return %0 : si8
}

// Merged, the second branch would take a value loaded inside it for a symbol.
// CHECK-LABEL: @result_is_symbol
// CHECK-COUNT-2: scf.if
func.func @result_is_symbol(%c: i1, %m: memref<8xindex>, %n: index) {
  %0 = scf.if %c -> index {
    %1 = memref.load %m[%n] : memref<8xindex>
    scf.yield %1 : index
  } else {
    scf.yield %n : index
  }
  scf.if %c {
    affine.store %n, %m[symbol(%0)] : memref<8xindex>
  }
  return
}

// Sunk into the body, the store would take an argument of the loop for a symbol.
// CHECK-LABEL: @guard_uses_symbol
// CHECK: scf.if
// CHECK-NEXT: affine.store
func.func @guard_uses_symbol(%m: memref<8xindex>, %flag: memref<i1>, %n: index) {
  scf.while : () -> () {
    %0 = arith.muli %n, %n : index
    %c = memref.load %flag[] : memref<i1>
    scf.if %c {
      affine.store %n, %m[symbol(%0)] : memref<8xindex>
    }
    scf.condition(%c)
  } do {
    scf.yield
  }
  return
}
