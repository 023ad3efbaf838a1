// RUN: barrierc run %s | filecheck %s

#product = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %matrix = arith.constant dense<[[1, -2, 3], [4, 5, -6]]> : vector<2x3xi32>
  %tens = arith.constant dense<[10, 20]> : vector<2xi32>
  %left = vector.create_mask %c2, %c2 : vector<2x3xi1>

  // CHECK: ( 9, 29 )
  %sums = vector.mask %left {
    vector.multi_reduction <add>, %matrix, %tens [1] : vector<2x3xi32> to vector<2xi32>
  } : vector<2x3xi1> -> vector<2xi32>
  vector.print %sums : vector<2xi32>

  // CHECK-NEXT: ( ( 1, -1, 2 ), ( 4, 9, 3 ) )
  // CHECK-NEXT: ( ( 10, 11, 9 ), ( 20, 24, 29 ) )
  // CHECK-NEXT: ( 9, 29 )
  %with:2 = vector.scan <add>, %matrix, %tens {inclusive = true, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %with#0 : vector<2x3xi32>
  %without:2 = vector.scan <add>, %matrix, %tens {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %without#0 : vector<2x3xi32>
  vector.print %without#1 : vector<2xi32>

  // The factors are extended with their signs, and the result is transposed.
  // CHECK-NEXT: ( ( 301, -599 ), ( -199, 501 ) )
  %a = arith.trunci %matrix : vector<2x3xi32> to vector<2x3xi8>
  %b = arith.constant dense<[[0, 0, 100], [0, 100, 0]]> : vector<2x3xi8>
  %ones = arith.constant dense<1> : vector<2x2xi32>
  %c = vector.contract #product %a, %b, %ones : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  vector.print %c : vector<2x2xi32>

  // CHECK-NEXT: ( ( 1, 1 ), ( -199, 501 ) )
  %terms = vector.constant_mask [2, 2, 2] : vector<2x2x3xi1>
  %d = vector.mask %terms {
    vector.contract #product %a, %b, %ones : vector<2x3xi8>, vector<2x3xi8> into vector<2x2xi32>
  } : vector<2x2x3xi1> -> vector<2x2xi32>
  vector.print %d : vector<2x2xi32>

  // CHECK-NEXT: ( ( 10, -2, 30 ), ( 20, 5, -6 ) )
  %row = vector.extract %matrix[0] : vector<3xi32> from vector<2x3xi32>
  %corner = arith.constant dense<[[1, 1, 1], [1, 1, 0]]> : vector<2x3xi1>
  %outer = vector.mask %corner {
    vector.outerproduct %tens, %row, %matrix {kind = #vector.kind<maxsi>} : vector<2xi32>, vector<3xi32>
  } : vector<2x3xi1> -> vector<2x3xi32>
  vector.print %outer : vector<2x3xi32>

  // Floats are added in order, so each 1 is lost.
  // CHECK-NEXT: {{^}}0{{$}}
  %floats = arith.constant dense<[1.0e8, 1.0, 1.0, -1.0e8]> : vector<4xf32>
  %total = vector.reduction <add>, %floats : vector<4xf32> into f32
  vector.print %total : f32
  return
}
