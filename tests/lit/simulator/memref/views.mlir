// Every view reaches the elements that its lowering would.
// RUN: barrierc run %s | filecheck %s
// RUN: barrierc compile %s --target host --emit mlir | barrierc run | filecheck %s

func.func private @printMemrefI32(memref<*xi32>)

memref.global "private" @counting : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>
memref.global "private" constant @shape : memref<2xi32> = dense<[6, 2]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %whole = memref.get_global @counting : memref<3x4xi32>

  // CHECK: Unranked Memref base@ = 0x{{[0-9a-f]+}} rank = 2 offset = 5 sizes = [2, 2] strides = [4, 2] data =
  // CHECK-NEXT: {{\[}}[5, 7],
  // CHECK-NEXT: [9, 11]]
  %part = memref.subview %whole[%c1, 1] [2, %c2] [1, 2] : memref<3x4xi32> to memref<2x?xi32, strided<[4, 2], offset: ?>>
  %0 = memref.cast %part : memref<2x?xi32, strided<[4, 2], offset: ?>> to memref<*xi32>
  call @printMemrefI32(%0) : (memref<*xi32>) -> ()

  // CHECK: rank = 1 offset = 2 sizes = [3] strides = [4]
  // CHECK-NEXT: [2, 6, 10]
  %column = memref.subview %whole[0, 2] [3, 1] [1, 1] : memref<3x4xi32> to memref<3x1xi32, strided<[4, 1], offset: 2>>
  %flat = memref.collapse_shape %column [[0, 1]] : memref<3x1xi32, strided<[4, 1], offset: 2>> into memref<3xi32, strided<[4], offset: 2>>
  %1 = memref.cast %flat : memref<3xi32, strided<[4], offset: 2>> to memref<*xi32>
  call @printMemrefI32(%1) : (memref<*xi32>) -> ()

  // CHECK: sizes = [2, 2, 3] strides = [1, 2, 4]
  // CHECK-NEXT: {{\[\[}}[0, 4, 8],
  // CHECK-NEXT: [2, 6, 10]],
  %split = memref.expand_shape %whole [[0], [1, 2]] output_shape [3, 2, 2] : memref<3x4xi32> into memref<3x2x2xi32>
  %turned = memref.transpose %split (i, j, k) -> (k, j, i) : memref<3x2x2xi32> to memref<2x2x3xi32, strided<[1, 2, 4]>>
  %2 = memref.cast %turned : memref<2x2x3xi32, strided<[1, 2, 4]>> to memref<*xi32>
  call @printMemrefI32(%2) : (memref<*xi32>) -> ()

  // CHECK: sizes = [3] strides = [-5]
  // CHECK-NEXT: [11, 6, 1]
  %backwards = memref.reinterpret_cast %whole to offset: [11], sizes: [3], strides: [-5] : memref<3x4xi32> to memref<3xi32, strided<[-5], offset: 11>>
  %3 = memref.cast %backwards : memref<3xi32, strided<[-5], offset: 11>> to memref<*xi32>
  call @printMemrefI32(%3) : (memref<*xi32>) -> ()

  // CHECK-NEXT: {{^}}2
  // CHECK-NEXT: {{^}}6
  // CHECK-NEXT: {{^}}9
  %extents = memref.get_global @shape : memref<2xi32>
  %some = memref.cast %extents : memref<2xi32> to memref<?xi32>
  %reshaped = memref.reshape %whole(%some) : (memref<3x4xi32>, memref<?xi32>) -> memref<*xi32>
  %rank = memref.rank %reshaped : memref<*xi32>
  vector.print %rank : index
  %rows = memref.dim %reshaped, %c0 : memref<*xi32>
  vector.print %rows : index
  %ranked = memref.cast %reshaped : memref<*xi32> to memref<?x?xi32>
  %nine = memref.load %ranked[%c4, %c1] : memref<?x?xi32>
  vector.print %nine : i32

  // The bytes of 0x00000201, seen through a view that starts at the fourth.
  // CHECK-NEXT: ( 0, 0, 0, 0, 1, 2, 0, 0 )
  %bytes = memref.alloc() : memref<8xi8>
  %zeros = arith.constant dense<0> : vector<8xi8>
  vector.store %zeros, %bytes[%c0] : memref<8xi8>, vector<8xi8>
  %words = memref.view %bytes[%c4][%c1] : memref<8xi8> to memref<?xi32>
  %word = arith.constant 513 : i32
  memref.store %word, %words[%c0] : memref<?xi32>
  %seen = vector.load %bytes[%c0] : memref<8xi8>, vector<8xi8>
  vector.print %seen : vector<8xi8>

  // A copy from a strided view, into a buffer that then grows.
  // CHECK-NEXT: ( 2, 6, 10 )
  %short = memref.alloc() : memref<3xi32>
  memref.copy %flat, %short : memref<3xi32, strided<[4], offset: 2>> to memref<3xi32>
  %long = memref.realloc %short(%c4) : memref<3xi32> to memref<?xi32>
  %kept = vector.load %long[%c0] : memref<?xi32>, vector<3xi32>
  vector.print %kept : vector<3xi32>

  // A memref in memory keeps its offset and strides.
  // CHECK-NEXT: {{^}}11
  %table = memref.alloca() : memref<2xmemref<2x?xi32, strided<[4, 2], offset: ?>>>
  memref.store %part, %table[%c1] : memref<2xmemref<2x?xi32, strided<[4, 2], offset: ?>>>
  %again = memref.load %table[%c1] : memref<2xmemref<2x?xi32, strided<[4, 2], offset: ?>>>
  %last = memref.load %again[%c1, %c1] : memref<2x?xi32, strided<[4, 2], offset: ?>>
  vector.print %last : i32
  return
}
