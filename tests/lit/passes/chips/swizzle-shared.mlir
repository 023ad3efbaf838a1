// RUN: barrierc opt %s --nvgpu-optimize-shared-memory | filecheck %s

!tile = memref<64x64xf16, 3>

// CHECK-LABEL: func.func @tile
// CHECK: %[[LOW:.*]] = arith.andi %arg1, %c7
// CHECK: %[[FLIPS:.*]] = arith.shli %[[LOW]], %c3
// CHECK-NEXT: %[[COLUMN:.*]] = arith.xori %arg2, %[[FLIPS]]
// CHECK-NEXT: nvgpu.device_async_copy %arg0[%arg1, %arg2], %alloc[%arg1, %[[COLUMN]]]
// CHECK: %[[COLUMN:.*]] = arith.xori
// CHECK-NEXT: nvgpu.ldmatrix %alloc[%arg1, %[[COLUMN]]]
// CHECK: %[[COLUMN:.*]] = arith.xori
// CHECK-NEXT: vector.load %alloc[%arg1, %[[COLUMN]]]
func.func @tile(%m: memref<?x?xf16>, %i: index, %j: index) {
  %tile = memref.alloc() : !tile
  %0 = nvgpu.device_async_copy %m[%i, %j], %tile[%i, %j], 8 : memref<?x?xf16> to !tile
  %1 = nvgpu.ldmatrix %tile[%i, %j] {numTiles = 2 : i32, transpose = false} : !tile -> vector<2x2xf16>
  %even = affine.apply affine_map<(d) -> (d * 4 + 16)>(%j)
  %2 = vector.load %tile[%i, %even] : !tile, vector<4xf16>
  memref.dealloc %tile : !tile
  return
}

func.func private @use(!tile)

// CHECK-LABEL: func.func @kept
// CHECK-NOT: arith.xori
// CHECK: return
func.func @kept(%i: index, %j: index, %x: f16) {
  %passed = memref.alloc() : !tile
  memref.store %x, %passed[%i, %j] : !tile
  %0 = memref.load %passed[%i, %j] : !tile
  call @use(%passed) : (!tile) -> ()

  %wide = memref.alloc() : !tile
  memref.store %x, %wide[%i, %j] : !tile
  %1 = vector.load %wide[%i, %j] : !tile, vector<16xf16>

  %unaligned = memref.alloc() : !tile
  %odd = affine.apply affine_map<(d) -> (d * 8 + 1)>(%j)
  memref.store %x, %unaligned[%i, %j] : !tile
  %2 = vector.load %unaligned[%i, %odd] : !tile, vector<8xf16>

  %ragged = memref.alloc() : memref<64x40xf16, 3>
  memref.store %x, %ragged[%i, %j] : memref<64x40xf16, 3>
  %3 = memref.load %ragged[%i, %j] : memref<64x40xf16, 3>
  return
}

// CHECK-LABEL: func.func @after_the_others
// CHECK-COUNT-2: arith.xori
func.func @after_the_others(%i: index, %x: f16) {
  %tile = memref.alloc() : !tile
  memref.store %x, %tile[%i, %i] : !tile
  %0 = memref.load %tile[%i, %i] : !tile
  return
}
