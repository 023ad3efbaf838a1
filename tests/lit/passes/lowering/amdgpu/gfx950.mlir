// RUN: barrierc opt %s --verify-roundtrip --convert-amdgpu-to-rocdl=chipset=gfx950 | filecheck %s

// CHECK-LABEL: @lds
func.func @lds(%g: memref<9x100xf16, 1>, %l: memref<4x24xf16, 3>, %i: index) {
  // CHECK: llvm.mlir.constant(100 : index)
  // CHECK: llvm.mlir.constant(24 : index)
  // CHECK: rocdl.load.to.lds %{{.*}}, 16, 0, 0 : <1>
  amdgpu.gather_to_lds %g[%i, %i], %l[%i, %i] : vector<8xf16>, memref<9x100xf16, 1>, memref<4x24xf16, 3>
  // CHECK: rocdl.load.async.to.lds %{{.*}}, 2, 0, 0
  amdgpu.gather_to_lds async %g[%i, %i], %l[%i, %i] : f16, memref<9x100xf16, 1>, memref<4x24xf16, 3>
  // CHECK: rocdl.ds.read.tr16.b64 %{{.*}} : <3> -> vector<4xf16>
  %0 = amdgpu.transpose_load %l[%i, %i] : memref<4x24xf16, 3> -> vector<4xf16>
  return
}

// CHECK-LABEL: @lanes
func.func @lanes(%h: f16, %v: vector<3xf16>, %x: f32) {
  // CHECK: rocdl.update.dpp %{{.*}} with 177, 15, 3, false : i32
  %0 = amdgpu.dpp %h %h quad_perm([1, 0, 3, 2]) {bank_mask = 3 : i32} : f16
  // CHECK-COUNT-2: rocdl.update.dpp %{{.*}} with 274, 15, 15, false : i32
  // CHECK: llvm.bitcast %{{.*}} : i48 to vector<3xf16>
  %1 = amdgpu.dpp %v %v row_shr(2 : i32) : vector<3xf16>
  // CHECK: llvm.mlir.constant(1055 : i32)
  // CHECK-NEXT: rocdl.ds_swizzle
  %2 = amdgpu.swizzle_bitmode %x 31 0 1 : f32
  // CHECK: rocdl.permlane32.swap %{{.*}}, true, false
  // CHECK: llvm.select
  %3 = amdgpu.permlane_swap %x 32 {fetch_inactive = true} : f32
  return
}

// CHECK-LABEL: @conversions
func.func @conversions(%x: f32, %seed: i32, %pair: vector<2xbf16>) {
  // CHECK: rocdl.cvt.pk.fp8.f32 %arg0, %{{.*}}[true]
  %0 = amdgpu.packed_trunc_2xfp8 %x, undef into undef[word 1] : f32 to vector<4xf8E4M3FN>
  // CHECK: rocdl.cvt.sr.fp8.f32 %arg0, %arg1 -> %{{.*}}[3]
  %1 = amdgpu.packed_stoch_round_fp8 %x + %seed into %0[3] : f32 to vector<4xf8E4M3FN> into vector<4xf8E4M3FN>
  // CHECK: rocdl.cvt.f32.fp8 %{{.*}}[2] : f32
  %2 = amdgpu.ext_packed_fp8 %1[2] : vector<4xf8E4M3FN> to f32
  // CHECK: rocdl.cvt.scalef32.pk.fp4.bf16 %arg2, %arg0 -> %{{.*}}[2] : i32
  %3 = amdgpu.packed_scaled_trunc %pair into undef[2], %x : vector<2xbf16> to vector<8xf4E2M1FN>
  // CHECK: rocdl.cvt.scalef32.pk.f16.fp4 %{{.*}}[3], %arg0 : vector<2xf16>
  %4 = amdgpu.scaled_ext_packed %3[3], %x : vector<8xf4E2M1FN> to vector<2xf16>
  return
}

// CHECK-LABEL: @products
func.func @products(%a: vector<4xbf16>, %b: vector<8xbf16>, %small: vector<32xf6E2M3FN>,
                    %scale: f8E8M0FNU, %bytes: vector<4xi8>, %c: vector<4xf32>, %n: i32) {
  // CHECK: rocdl.mfma.f32.16x16x16bf16.1k %{{.*}}, 0, 0, rotate_16_right : (vector<4xi16>,
  %0 = amdgpu.mfma 16x16x16 %a * %a + %c blgp = rotate_16_right : vector<4xbf16>, vector<4xbf16>, vector<4xf32>
  // CHECK: rocdl.smfmac.f32.16x16x32.bf16 %{{.*}}, 0, 3 : (vector<4xi16>, vector<8xi16>, vector<4xf32>, i32)
  %1 = amdgpu.sparse_mfma 16x16x32 %a * %b + %c sparse(%bytes : vector<4xi8>) {abid = 3 : i32}
    : vector<4xbf16>, vector<8xbf16>, vector<4xf32>
  // CHECK: rocdl.mfma.scale.f32.16x16x128.f8f6f4 %{{.*}}, fp6_e2m3, fp6_e2m3, 0, %{{.*}} : (vector<6xi32>,
  %2 = amdgpu.scaled_mfma 16x16x128 (%scale[0] * %small) * (%scale[0] * %small) + %c
    : f8E8M0FNU, vector<32xf6E2M3FN>, f8E8M0FNU, vector<32xf6E2M3FN>, vector<4xf32>
  // CHECK: rocdl.udot4 %{{.*}} {clamp = true}
  %3 = amdgpu.dot %bytes * %bytes + %n {unsignedA, unsignedB, clamp} : vector<4xi8>, vector<4xi8>, i32
  return
}
