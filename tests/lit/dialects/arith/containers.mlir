// RUN: barrierc opt %s --split-input-file --verify-diagnostics

func.func @scalable_to_fixed(%x: vector<[2]xf32>) {
  // expected-error @+1 {{all non-scalar operands/results must have the same shape and base type}}
  %0 = "math.exp"(%x) : (vector<[2]xf32>) -> vector<2xf32>
  return
}

// -----

func.func @result_knows_more(%x: tensor<?xi8>) {
  // expected-error @+1 {{inferred type(s) 'tensor<?xi8>' are incompatible}}
  %0 = "arith.andi"(%x, %x) : (tensor<?xi8>, tensor<?xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @operand_knows_more(%x: tensor<?xi8>, %y: tensor<2xi8>) {
  // expected-error @+1 {{requires the same type for all operands and results}}
  %0 = "arith.andi"(%x, %y) : (tensor<?xi8>, tensor<2xi8>) -> tensor<?xi8>
  return
}

// -----

func.func @vector_to_tensor(%x: vector<2xi8>) {
  // expected-error @+1 {{input and output have the same tensor dimensions}}
  %0 = arith.extsi %x : vector<2xi8> to tensor<2xi32>
  return
}
