// Layouts and casts that only a later pass would resolve.
// RUN: barrierc run %s | filecheck %s

#tiled = affine_map<(i) -> (i mod 3, i floordiv 3)>
!descriptor = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>

func.func @main() {
  %c1 = arith.constant 1 : index

  // Six elements lie as 3x2, so element 1 is the third.
  // CHECK: ( 0, 3, 1, 4, 2, 5 )
  %tiles = memref.alloc() : memref<6xi32, #tiled>
  affine.for %i = 0 to 6 {
    %value = arith.index_cast %i : index to i32
    affine.store %value, %tiles[%i] : memref<6xi32, #tiled>
  }
  %plain = memref.reinterpret_cast %tiles to offset: [0], sizes: [6], strides: [1] : memref<6xi32, #tiled> to memref<6xi32>
  %all = affine.vector_load %plain[0] : memref<6xi32>, vector<6xi32>
  vector.print %all : vector<6xi32>

  // CHECK-NEXT: {{^}}4
  %parts = builtin.unrealized_conversion_cast %plain : memref<6xi32> to !descriptor
  %three = arith.constant 3 : i64
  %spaced = llvm.insertvalue %three, %parts[4, 0] : !descriptor
  %thirds = builtin.unrealized_conversion_cast %spaced : !descriptor to memref<2xi32, strided<[?]>>
  %four = memref.load %thirds[%c1] : memref<2xi32, strided<[?]>>
  vector.print %four : i32

  // CHECK-NEXT: ( 4, 2, 5 )
  %matrix = vector.shape_cast %all : vector<6xi32> to vector<2x3xi32>
  %rows = builtin.unrealized_conversion_cast %matrix : vector<2x3xi32> to !llvm.array<2 x vector<3xi32>>
  %row = llvm.extractvalue %rows[1] : !llvm.array<2 x vector<3xi32>>
  vector.print %row : vector<3xi32>

  // A pair of casts that undo each other needs no meaning.
  // CHECK-NEXT: {{^}}3
  %joined = builtin.unrealized_conversion_cast %four, %three : i32, i64 to vector<64xf16>
  %apart:2 = builtin.unrealized_conversion_cast %joined : vector<64xf16> to i32, i64
  vector.print %apart#1 : i64

  // Each element of a few bits has a byte to itself.
  // CHECK-NEXT: {{^}}-2
  %narrow = memref.alloca() : memref<3xi4>
  %nibbles = arith.constant dense<[1, -2, 3]> : vector<3xi4>
  affine.vector_store %nibbles, %narrow[0] : memref<3xi4>, vector<3xi4>
  %second = memref.load %narrow[%c1] : memref<3xi4>
  vector.print %second : i4
  return
}
