// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc opt --convert-nvgpu-to-nvvm | filecheck %s

// CHECK-LABEL: func.func @warp
func.func @warp(%tiles: memref<16x16xbf16, 3>, %i: index, %c: vector<2x2xf32>, %meta: vector<2xi16>) {
  // CHECK: nvvm.ldmatrix {{.*}}mma_layout<col>, num = 2 : i32
  %a = nvgpu.ldmatrix %tiles[%i, %i] {numTiles = 2 : i32, transpose = true} : memref<16x16xbf16, 3> -> vector<2x2xbf16>
  %b = nvgpu.ldmatrix %tiles[%i, %i] {numTiles = 1 : i32, transpose = false} : memref<16x16xbf16, 3> -> vector<1x2xbf16>
  // CHECK: nvvm.mma.sync {{.*}}mma_type<bf16>, shape = #nvvm.shape<m = 16, n = 8, k = 8>} : (i32, i32, f32)
  %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 8]}
      : (vector<2x2xbf16>, vector<1x2xbf16>, vector<2x2xf32>) -> vector<2x2xf32>
  // CHECK: "mma.sp.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {$0,$1,$2,$3},{$4,$5},{$6,$7},{$8,$9,$10,$11},$12,0x1;"
  %e = nvgpu.mma.sp.sync(%a, %a, %d) metadata(%meta) {mmaShape = [16, 8, 16], sparsitySelector = 1 : i32}
      : (vector<2x2xbf16>, vector<2x2xbf16>, vector<2x2xf32>) -> vector<2x2xf32>
  return
}

!map = !nvgpu.tensormap.descriptor<tensor = memref<128x64xf16, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!a = !nvgpu.warpgroup.descriptor<tensor = memref<128x32xf16, 3>>
!b = !nvgpu.warpgroup.descriptor<tensor = memref<32x8xf16, 3>>
!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<128x8xf32>>

// CHECK-LABEL: func.func @warpgroup
func.func @warpgroup(%left: memref<128x32xf16, 3>, %map: !map, %b: !b, %out: memref<128x8xf32>) {
  // CHECK: llvm.ptrtoint
  // CHECK: llvm.mlir.constant(62 : i64)
  %a = nvgpu.warpgroup.generate.descriptor %left, %map : memref<128x32xf16, 3>, !map -> !a
  // CHECK: llvm.mlir.constant(0.000000e+00 : f32)
  %zeros = nvgpu.warpgroup.mma.init.accumulator -> !sums
  // The second band of A starts 64 rows on, whatever their length: 64 * 32 * 2 / 16.
  // CHECK: nvvm.wgmma.fence.aligned
  // CHECK-COUNT-2: nvvm.wgmma.mma_async {{.*}} <m = 64, n = 8, k = 16>
  // CHECK: llvm.mlir.constant(256 : i32)
  // CHECK-COUNT-2: nvvm.wgmma.mma_async
  // CHECK: nvvm.wgmma.wait.group.sync.aligned 0
  %sums = nvgpu.warpgroup.mma %a, %b, %zeros {transposeB, waitGroup = 0} : !a, !b, !sums -> !sums
  // The second band is stored from row 64, whatever the number of columns.
  // CHECK-COUNT-4: memref.store
  // CHECK: llvm.mlir.constant(64 : i32)
  // CHECK-COUNT-4: memref.store
  nvgpu.warpgroup.mma.store %sums, %out : !sums to memref<128x8xf32>
  return
}
