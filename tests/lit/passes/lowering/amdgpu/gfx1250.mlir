// RUN: barrierc opt %s --verify-roundtrip --convert-amdgpu-to-rocdl=chipset=gfx1250 | filecheck %s

// CHECK-LABEL: @memory
func.func @memory(%g: memref<64xi8, 1>, %l: memref<64xi8, 3>, %i: index, %n: i64, %mask: i1) {
  // CHECK: %[[TO:.*]] = llvm.select %arg4,
  // CHECK: rocdl.global.load.async.to.lds.b64 %{{.*}}, %[[TO]], 0, 0
  amdgpu.global_load_async_to_lds %g[%i], %l[%i], %mask : vector<8xi8>, memref<64xi8, 1>, memref<64xi8, 3>
  // CHECK: rocdl.global.load.tr.b64 %{{.*}} -> vector<2xi32>
  %0 = amdgpu.global_transpose_load %g[%i] : memref<64xi8, 1> -> vector<8xi8>
  // CHECK: rocdl.ds.load.tr6.b96 %{{.*}} -> vector<3xi32>
  %1 = amdgpu.transpose_load %l[%i] : memref<64xi8, 3> -> vector<16xf6E3M2FN>
  // CHECK: rocdl.global.prefetch %{{.*}}, gfx12<ht|scope_dev>
  amdgpu.global_prefetch %g[%n] HT DEV speculative : memref<64xi8, 1>
  return
}

// CHECK-LABEL: @values
func.func @values(%x: f32, %lane: i32, %small: vector<8xf4E2M1FN>, %scales: vector<4xf8E8M0FNU>) {
  // CHECK: rocdl.permlanex16.var
  %0 = amdgpu.permlane_var %x, %lane {cross = true} : f32
  // CHECK: rocdl.cvt.scale.pk8.f16.fp4 %{{.*}}[3] : vector<8xf16>
  %1 = amdgpu.scaled_ext_packed_matrix %small scale(%scales) blockSize(32) firstScaleLane(16)
    firstScaleByte(2) : vector<8xf4E2M1FN>, vector<4xf8E8M0FNU> -> vector<8xf16>
  return
}

// An unsigned element type makes a source unsigned, with or without the flag.
// CHECK-LABEL: @signs
func.func @signs(%u: vector<32xui8>, %a: vector<32xi8>, %b: vector<64xi8>, %c: vector<8xi32>, %index: vector<4xi8>) {
  // CHECK: rocdl.wmma.i32.16x16x64.iu8 %{{[0-9]+}}, %{{[0-9]+}}, %arg3 :
  %0 = amdgpu.wmma 16x16x64 %u * %u + %c : vector<32xui8>, vector<32xui8>, vector<8xi32>
  // CHECK: rocdl.wmma.i32.16x16x64.iu8 %{{.*}} {signB = true}
  %1 = amdgpu.wmma 16x16x64 %a * %a + %c {unsignedA} : vector<32xi8>, vector<32xi8>, vector<8xi32>
  // CHECK: rocdl.swmmac.i32.16x16x128.iu8 %{{.*}} {clamp = true, reuseA = true, signA = true}
  %2 = amdgpu.sparse_wmma 16x16x128 %a * %b + %c sparse(%index : vector<4xi8>) {unsignedB, reuseA, clamp}
    : vector<32xi8>, vector<64xi8>, vector<8xi32>
  return
}

// CHECK-LABEL: @scaled
func.func @scaled(%a: vector<64xf8E5M2>, %b: vector<64xf4E2M1FN>, %s: vector<8xf8E8M0FNU>, %t: vector<8xf8E4M3FN>, %c: vector<8xf32>) {
  // CHECK: rocdl.wmma.scale16.f32.16x16x128.f8f6f4 %{{.*}}, fmtA = fp8_e5m2, fmtB = fp4_e2m1, modC = none, scaleAType = row1, fmtScaleA = e8, scaleBType = row0, fmtScaleB = e4m3
  %0 = amdgpu.scaled_wmma 16x16x128 (%s * %a) * (%t * %b) + %c
    {a_first_scale_lane = 16 : i32, b_first_scale_lane = 0 : i32}
    : vector<8xf8E8M0FNU>, vector<64xf8E5M2>, vector<8xf8E4M3FN>, vector<64xf4E2M1FN>, vector<8xf32>
  return
}
