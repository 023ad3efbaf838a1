// REQUIRES: llvm
// RUN: barrierc compile %s --target host | lli
// RUN: barrierc opt %s --convert-vector-to-llvm=vector-contract-lowering=outerproduct \
// RUN:   | barrierc compile - --target host | lli
// RUN: barrierc opt %s --convert-vector-to-llvm=vector-contract-lowering=llvmintr \
// RUN:   | barrierc compile - --target host | opt -passes=lower-matrix-intrinsics | lli

#transposed_result = {
  indexing_maps = [
    affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (n, m)>
  ],
  iterator_types = ["parallel", "parallel", "reduction"]
}

func.func @count_wrong(%got: vector<2x2xi32>, %wanted: vector<2x2xi32>, %before: i32) -> i32 {
  %differs = arith.cmpi ne, %got, %wanted : vector<2x2xi32>
  %ones = arith.extui %differs : vector<2x2xi1> to vector<2x2xi32>
  %count = vector.multi_reduction <add>, %ones, %before [0, 1] : vector<2x2xi32> to i32
  return %count : i32
}

func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %a = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %b = arith.constant dense<[[1, 0], [2, 1], [0, 3]]> : vector<3x2xi32>
  %c = arith.constant dense<100> : vector<2x2xi32>
  %whole = vector.contract #transposed_result %a, %b, %c
    : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
  %all = arith.constant dense<[[105, 114], [111, 123]]> : vector<2x2xi32>
  %wrong = func.call @count_wrong(%whole, %all, %zero) : (vector<2x2xi32>, vector<2x2xi32>, i32) -> i32

  %mask = vector.constant_mask [1, 2, 2] : vector<2x2x3xi1>
  %part = vector.mask %mask {
    vector.contract #transposed_result %a, %b, %c : vector<2x3xi32>, vector<3x2xi32> into vector<2x2xi32>
  } : vector<2x2x3xi1> -> vector<2x2xi32>
  %some = arith.constant dense<[[105, 100], [102, 100]]> : vector<2x2xi32>
  %status = func.call @count_wrong(%part, %some, %wrong) : (vector<2x2xi32>, vector<2x2xi32>, i32) -> i32
  return %status : i32
}
