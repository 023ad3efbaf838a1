// RUN: barrierc opt %s --split-input-file --verify-diagnostics --lower-vector-multi-reduction \
// RUN:   --convert-vector-to-llvm

func.func @rows(%v: vector<100000x2xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  // expected-error @+1 {{would be unrolled into 100000 pieces}}
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<100000x2xf32> to vector<2xf32>
  return %0 : vector<2xf32>
}

// -----

func.func @products(%v: vector<512x512xf32>) -> vector<512x512xf32> {
  // expected-error @+1 {{would be unrolled into 262144 pieces}}
  %0 = vector.contract {
    indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>
    ],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %v, %v, %v : vector<512x512xf32>, vector<512x512xf32> into vector<512x512xf32>
  return %0 : vector<512x512xf32>
}
