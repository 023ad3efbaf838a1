// RUN: barrierc run %s | filecheck %s

memref.global "private" @counting : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %pad = arith.constant -1 : i32
  %m = memref.get_global @counting : memref<3x4xi32>

  // CHECK: ( ( 6, 10, -1 ), ( 7, 11, -1 ) )
  %turned = vector.transfer_read %m[%c1, %c2], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
      : memref<3x4xi32>, vector<2x3xi32>
  vector.print %turned : vector<2x3xi32>

  // CHECK-NEXT: ( ( 1, 1 ), ( -1, -1 ), ( 9, 9 ) )
  %ends = arith.constant dense<[1, 0, 1]> : vector<3xi1>
  %repeated = vector.transfer_read %m[%c0, %c1], %pad, %ends
      {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xi32>, vector<3x2xi32>
  vector.print %repeated : vector<3x2xi32>

  // CHECK-NEXT: ( 4, 70, 5 )
  // CHECK-NEXT: ( 7, 70, 3 )
  %others = arith.constant dense<70> : vector<3xi32>
  %packed = vector.expandload %m[%c1, %c0], %ends, %others : memref<3x4xi32>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %packed : vector<3xi32>
  %steps = arith.constant dense<[2, 1000, -2]> : vector<3xi16>
  %picked = vector.gather %m[%c1, %c1][%steps], %ends, %others
      : memref<3x4xi32>, vector<3xi16>, vector<3xi1>, vector<3xi32> into vector<3xi32>
  vector.print %picked : vector<3xi32>

  // The third row of the block overhangs, and the mask is in the memref's order.
  // CHECK-NEXT: ( ( 7, 3, 2, 3 ), ( 6, 5, 6, 7 ), ( 10, 11, 10, 11 ) )
  %some = arith.constant dense<[[1, 0], [1, 1], [1, 1]]> : vector<3x2xi1>
  vector.transfer_write %turned, %m[%c1, %c0], %some {permutation_map = affine_map<(i, j) -> (j, i)>}
      : vector<2x3xi32>, memref<3x4xi32>
  vector.compressstore %m[%c0, %c0], %ends, %picked : memref<3x4xi32>, vector<3xi1>, vector<3xi32>
  %whole = vector.type_cast %m : memref<3x4xi32> to memref<vector<3x4xi32>>
  %all = memref.load %whole[] : memref<vector<3x4xi32>>
  vector.print %all : vector<3x4xi32>
  return
}
