// Products of the matrix A whose element (i, j) is i + 2j. Each prints the start of row 3.
// RUN: barrierc run %s --entry main | FileCheck %s

!matrix = memref<16x16xf16>
!sums = memref<16x16xf32>
!tile = memref<16x16xf16, #gpu.address_space<workgroup>>
!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %in = memref.alloc() : !matrix
  %out = memref.alloc() : !sums
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      %index = affine.apply affine_map<(i, j) -> (i + 2 * j)>(%i, %j)
      %number = arith.index_cast %index : index to i32
      %half = arith.sitofp %number : i32 to f16
      memref.store %half, %in[%i, %j] : !matrix
    }
  }

  // A times its transpose, plus 1, negated.
  // CHECK: ( -5681, -5969, -6257, -6545 )
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1.0 : f32
    %a = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 16 : index} : !matrix -> !a
    %b = gpu.subgroup_mma_load_matrix %in[%c0, %c0] {leadDimension = 16 : index, transpose} : !matrix -> !b
    %c = gpu.subgroup_mma_constant_matrix %one : !c
    %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !a, !b -> !c
    %e = gpu.subgroup_mma_elementwise negatef %d : (!c) -> !c
    gpu.subgroup_mma_store_matrix %e, %out[%c0, %c0] {leadDimension = 16 : index} : !c, !sums
    gpu.terminator
  }
  %first = vector.load %out[%c3, %c0] : !sums, vector<4xf32>
  vector.print %first : vector<4xf32>

  // A times its first eight columns.
  // CHECK: ( 2840, 3416, 3992, 4568 )
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c32, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    %row = arith.remui %x, %c16 : index
    %column = affine.apply affine_map<(x) -> (x floordiv 16 * 8)>(%x)
    %piece = vector.load %in[%row, %column] : !matrix, vector<8xf16>
    vector.store %piece, %tile[%row, %column] : !tile, vector<8xf16>
    gpu.barrier
    %a = nvgpu.ldmatrix %tile[%row, %column] {numTiles = 4 : i32, transpose = false} : !tile -> vector<4x2xf16>
    %b = nvgpu.ldmatrix %tile[%row, %c0] {numTiles = 2 : i32, transpose = true} : !tile -> vector<2x2xf16>
    %zero = arith.constant dense<0.0> : vector<2x2xf32>
    %d = nvgpu.mma.sync(%a, %b, %zero) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf32>) -> vector<2x2xf32>
    %upper = vector.extract %d[0] : vector<2xf32> from vector<2x2xf32>
    %quad = affine.apply affine_map<(x) -> (x floordiv 4)>(%x)
    %pair = affine.apply affine_map<(x) -> (x mod 4 * 2)>(%x)
    vector.store %upper, %out[%quad, %pair] : !sums, vector<2xf32>
    gpu.terminator
  }
  %second = vector.load %out[%c3, %c0] : !sums, vector<4xf32>
  vector.print %second : vector<4xf32>
  return
}
