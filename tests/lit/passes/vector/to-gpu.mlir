// RUN: barrierc opt %s --convert-vector-to-gpu --canonicalize | filecheck %s --check-prefixes=CHECK,SUBGROUP
// RUN: barrierc opt %s --convert-vector-to-gpu=use-nvgpu --canonicalize | filecheck %s --check-prefixes=CHECK,WARP

#product = {
  iterator_types = ["parallel", "parallel", "reduction"],
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                   affine_map<(m, n, k) -> (m, n)>]
}
!shared = memref<64x32xf16, #gpu.address_space<workgroup>>

// CHECK-LABEL: @halves
// SUBGROUP: %[[C:.*]] = gpu.subgroup_mma_constant_matrix
// SUBGROUP: %[[A:.*]] = gpu.subgroup_mma_load_matrix {{.*}} {leadDimension = 32 : index} {{.*}} "AOp">
// SUBGROUP: %[[B:.*]] = gpu.subgroup_mma_load_matrix {{.*}} {leadDimension = 32 : index, transpose}
// SUBGROUP: %[[D:.*]] = gpu.subgroup_mma_compute %[[A]], %[[B]], %[[C]]
// SUBGROUP: %[[E:.*]] = gpu.subgroup_mma_elementwise negatef %[[D]]
// SUBGROUP: gpu.subgroup_mma_store_matrix %[[E]], {{.*}} {leadDimension = 8 : index}
// WARP: %[[A:.*]] = nvgpu.ldmatrix {{.*}} {numTiles = 4 : i32, transpose = false}
// WARP: %[[B:.*]] = nvgpu.ldmatrix {{.*}} {numTiles = 2 : i32, transpose = false}
// WARP: %[[D:.*]] = nvgpu.mma.sync(%[[A]], %[[B]], %{{.*}}) {mmaShape = [16, 8, 16]}
// WARP: arith.negf %[[D]] : vector<2x2xf32>
// WARP-COUNT-2: vector.store {{.*}} vector<2xf32>
func.func @halves(%m: !shared, %out: memref<?x8xf32>, %i: index, %pad: f16, %start: f32) {
  %c = vector.broadcast %start : f32 to vector<16x8xf32>
  %a = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : !shared, vector<16x16xf16>
  %b = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : !shared, vector<8x16xf16>
  %d = vector.contract #product %a, %b, %c : vector<16x16xf16>, vector<8x16xf16> into vector<16x8xf32>
  %e = arith.negf %d : vector<16x8xf32>
  vector.transfer_write %e, %out[%i, %i] {in_bounds = [true, true]} : vector<16x8xf32>, memref<?x8xf32>
  return
}

// CHECK-LABEL: @bytes
// SUBGROUP: gpu.subgroup_mma_compute {{.*}}<16x16xsi8, "AOp">, !gpu.mma_matrix<16x16xui8, "BOp">
// WARP: vector.contract
func.func @bytes(%m: memref<64x64xi8>, %out: memref<?x16xi32>, %i: index, %pad: i8) {
  %c = arith.constant dense<0> : vector<16x16xi32>
  %0 = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : memref<64x64xi8>, vector<16x16xi8>
  %1 = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : memref<64x64xi8>, vector<16x16xi8>
  %a = arith.extsi %0 : vector<16x16xi8> to vector<16x16xi32>
  %b = arith.extui %1 : vector<16x16xi8> to vector<16x16xi32>
  %d = vector.contract #product %a, %b, %c : vector<16x16xi32>, vector<16x16xi32> into vector<16x16xi32>
  vector.transfer_write %d, %out[%i, %i] {in_bounds = [true, true]} : vector<16x16xi32>, memref<?x16xi32>
  return
}

// The caller needs a plain vector.
// CHECK-LABEL: @returned
// CHECK-NOT: mma
// CHECK: vector.contract
func.func @returned(%m: !shared, %i: index, %pad: f16) -> vector<16x8xf16> {
  %c = vector.broadcast %pad : f16 to vector<16x8xf16>
  %a = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : !shared, vector<16x16xf16>
  %b = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : !shared, vector<8x16xf16>
  %d = vector.contract #product %a, %b, %c : vector<16x16xf16>, vector<8x16xf16> into vector<16x8xf16>
  return %d : vector<16x8xf16>
}

// CHECK-LABEL: @scalable
// CHECK-NOT: mma
// CHECK: vector.contract
func.func @scalable(%m: !shared, %i: index, %pad: f16) {
  %c = vector.broadcast %pad : f16 to vector<16x8xf16>
  %a = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : !shared, vector<16x[16]xf16>
  %b = vector.transfer_read %m[%i, %i], %pad {in_bounds = [true, true]} : !shared, vector<8x[16]xf16>
  %d = vector.contract #product %a, %b, %c : vector<16x[16]xf16>, vector<8x[16]xf16> into vector<16x8xf16>
  vector.transfer_write %d, %m[%i, %i] {in_bounds = [true, true]} : vector<16x8xf16>, !shared
  return
}
