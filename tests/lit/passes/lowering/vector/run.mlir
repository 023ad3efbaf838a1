// REQUIRES: llvm
// RUN: barrierc compile %s --target host -o %t.ll
// RUN: lli %t.ll

// Exits with 0 if the largest of a column's chosen elements, all negative, is found.
memref.global "private" constant @table : memref<3x2xf32> =
  dense<[[9.0, -1.0], [9.0, -5.0], [9.0, -3.0]]>

func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %padding = arith.constant -4.0 : f32
  %expected = arith.constant -3.0 : f32
  %table = memref.get_global @table : memref<3x2xf32>
  %column = vector.transfer_read %table[%c1, %c1], %padding
    {permutation_map = affine_map<(i, j) -> (i)>} : memref<3x2xf32>, vector<4xf32>
  %mask = vector.constant_mask [3] : vector<4xi1>
  %largest = vector.mask %mask { vector.reduction <maximumf>, %column : vector<4xf32> into f32 }
    : vector<4xi1> -> f32
  %wrong = arith.cmpf une, %largest, %expected : f32
  %status = arith.extui %wrong : i1 to i32
  return %status : i32
}
