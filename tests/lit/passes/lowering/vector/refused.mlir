// RUN: barrierc opt %s --split-input-file --verify-diagnostics --convert-vector-to-llvm

func.func @backwards(%m: memref<2x4xf32, strided<[-4, 1]>>, %i: index, %v: vector<4xf32>) {
  // expected-error @+1 {{memref strides must be non-negative}}
  vector.store %v, %m[%i, %i] : memref<2x4xf32, strided<[-4, 1]>>, vector<4xf32>
  return
}

// -----

func.func @apart(%m: memref<8xf32, strided<[2]>>, %i: index, %k: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @+1 {{most minor memref dim must have unit stride}}
  vector.maskedstore %m[%i], %k, %v : memref<8xf32, strided<[2]>>, vector<4xi1>, vector<4xf32>
  return
}

// -----

func.func @mask_changes_type(%k: vector<2xi1>, %v: vector<2xf32>) {
  // expected-error @+1 {{expects result types to match the types of the yielded values}}
  %0 = vector.mask %k { vector.yield %v : vector<2xf32> } : vector<2xi1> -> vector<2xi32>
  return
}

// -----

func.func @transpose_loses_scale(%v: vector<2x[4]xf32>) {
  // expected-error @+1 {{dimension size mismatch at: 1}}
  %0 = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<4x2xf32>
  return
}

// -----

func.func @bitcast_loses_scale(%v: vector<[4]xf32>) {
  // expected-error @+1 {{source and result must be scalable in the same dimensions}}
  %0 = vector.bitcast %v : vector<[4]xf32> to vector<4xi32>
  return
}

// -----

func.func @insert_memref(%m: memref<2xf32>, %v: vector<2xf32>) {
  // expected-error @+1 {{expected the source to be a vector or a lane of one}}
  %0 = vector.insert %m, %v [0] : memref<2xf32> into vector<2xf32>
  return
}
