// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @conversions(%c: i8, %s: i16, %i: i32, %f: f32, %g: f32, %h2: vector<2xf16>, %b2: vector<2xbf16>, %f4: vector<4xf32>, %c2: vector<2xi8>) {
  // CHECK: call i32 @llvm.nvvm.f2tf32.rna(float %3)
  %r0 = nvvm.convert.float.to.tf32 %f {rnd = #nvvm.fp_rnd_mode<rna>}
  // CHECK: call <2 x half> @llvm.nvvm.ff2f16x2.rs(float %3, float %4, i32 %2)
  %r1 = nvvm.convert.f32x2.to.f16x2 %f, %g, %i {rnd = #nvvm.fp_rnd_mode<rs>} : vector<2xf16>
  // CHECK: call <2 x bfloat> @llvm.nvvm.ff2bf16x2.rz.relu.satfinite(float %3, float %4)
  %r2 = nvvm.convert.f32x2.to.bf16x2 %f, %g {relu = true, rnd = #nvvm.fp_rnd_mode<rz>, sat = #nvvm.sat_mode<satfinite>} : vector<2xbf16>
  // CHECK: call i16 @llvm.nvvm.ff.to.e2m1x2.rn.satfinite(float %3, float %4)
  // CHECK-NEXT: trunc i16 %13 to i8
  %r3 = nvvm.convert.f32x2.to.f4x2 %f, %g : i8 (f4E2M1FN)
  // CHECK: call i16 @llvm.nvvm.ff.to.e3m2x2.rn.satfinite(float %3, float %4)
  // CHECK-NEXT: bitcast i16 %15 to <2 x i8>
  %r4 = nvvm.convert.f32x2.to.f6x2 %f, %g : vector<2xi8> (f6E3M2FN)
  // CHECK: call i16 @llvm.nvvm.ff.to.ue8m0x2.rp(float %3, float %4)
  %r5 = nvvm.convert.f32x2.to.f8x2 %f, %g {rnd = #nvvm.fp_rnd_mode<rp>} : i16 (f8E8M0FNU)
  // CHECK: call i16 @llvm.nvvm.ff.to.s2f6x2.rn.satfinite.scale.n2.ue8m0(float %3, float %4, i16 %1)
  %r6 = nvvm.convert.f32x2.to.s2f6x2 %f, %g, %s : i16
  // CHECK: call i16 @llvm.nvvm.f32x4.to.e2m1x4.rs.satfinite(<4 x float> %7, i32 %2)
  %r7 = nvvm.convert.f32x4.to.f4x4 %f4, %i : vector<4xf32> -> i16 (f4E2M1FN)
  // CHECK: call <4 x i8> @llvm.nvvm.f32x4.to.e2m3x4.rs.satfinite(<4 x float> %7, i32 %2)
  %r8 = nvvm.convert.f32x4.to.f6x4 %f4, %i : vector<4xf32> -> vector<4xi8> (f6E2M3FN)
  // CHECK: call <4 x i8> @llvm.nvvm.f32x4.to.e5m2x4.rs.relu.satfinite(<4 x float> %7, i32 %2)
  %r9 = nvvm.convert.f32x4.to.f8x4 %f4, %i {relu = true} : vector<4xf32> -> vector<4xi8> (f8E5M2)
  // CHECK: call i16 @llvm.nvvm.f16x2.to.e2m1x2.rn.satfinite(<2 x half> %5)
  // CHECK-NEXT: trunc i16 %22 to i8
  %r10 = nvvm.convert.f16x2.to.f4x2 %h2 : vector<2xf16> -> i8 (f4E2M1FN)
  // CHECK: call i16 @llvm.nvvm.f16x2.to.e2m3x2.rn.satfinite(<2 x half> %5)
  %r11 = nvvm.convert.f16x2.to.f6x2 %h2 : vector<2xf16> -> i16 (f6E2M3FN)
  // CHECK: call i16 @llvm.nvvm.f16x2.to.e4m3x2.rn(<2 x half> %5)
  %r12 = nvvm.convert.f16x2.to.f8x2 %h2 : vector<2xf16> -> i16 (f8E4M3FN)
  // CHECK: call i16 @llvm.nvvm.bf16x2.to.e2m1x2.rn.satfinite(<2 x bfloat> %6)
  // CHECK-NEXT: trunc i16 %26 to i8
  %r13 = nvvm.convert.bf16x2.to.f4x2 %b2 : vector<2xbf16> -> i8 (f4E2M1FN)
  // CHECK: call i16 @llvm.nvvm.bf16x2.to.e3m2x2.rn.satfinite(<2 x bfloat> %6)
  %r14 = nvvm.convert.bf16x2.to.f6x2 %b2 : vector<2xbf16> -> i16 (f6E3M2FN)
  // CHECK: call i16 @llvm.nvvm.bf16x2.to.e5m2x2.rn.satfinite(<2 x bfloat> %6)
  %r15 = nvvm.convert.bf16x2.to.f8x2 %b2 {rnd = #nvvm.fp_rnd_mode<rn>, sat = #nvvm.sat_mode<satfinite>} : vector<2xbf16> -> i16 (f8E5M2)
  // CHECK: call i16 @llvm.nvvm.bf16x2.to.s2f6x2.rn.satfinite.scale.n2.ue8m0(<2 x bfloat> %6, i16 32639)
  // CHECK-NEXT: bitcast i16 %30 to <2 x i8>
  %r16 = nvvm.convert.bf16x2.to.s2f6x2 %b2 : vector<2xbf16> -> vector<2xi8>
  // CHECK: zext i8 %0 to i16
  // CHECK-NEXT: call <2 x half> @llvm.nvvm.e2m1x2.to.f16x2.rn(i16 %32)
  %r17 = nvvm.convert.f4x2.to.f16x2 %c : i8 (f4E2M1FN) -> vector<2xf16>
  // CHECK: bitcast <2 x i8> %8 to i16
  // CHECK-NEXT: call <2 x half> @llvm.nvvm.e2m3x2.to.f16x2.rn(i16 %34)
  %r18 = nvvm.convert.f6x2.to.f16x2 %c2 : vector<2xi8> (f6E2M3FN) -> vector<2xf16>
  // CHECK: bitcast <2 x i8> %8 to i16
  // CHECK-NEXT: call <2 x half> @llvm.nvvm.e4m3x2.to.f16x2.rn.relu(i16 %36)
  %r19 = nvvm.convert.f8x2.to.f16x2 %c2 {relu = true} : vector<2xi8> (f8E4M3FN) -> vector<2xf16>
  // CHECK: zext i8 %0 to i16
  // CHECK-NEXT: call <2 x bfloat> @llvm.nvvm.e2m1x2.to.bf16x2.rn.scale.n2.ue8m0(i16 %38, i16 %1)
  %r20 = nvvm.convert.f4x2.to.bf16x2 %c, %s : i8 (f4E2M1FN) -> vector<2xbf16>
  // CHECK: bitcast <2 x i8> %8 to i16
  // CHECK-NEXT: call <2 x bfloat> @llvm.nvvm.e3m2x2.to.bf16x2.rn.scale.n2.ue8m0(i16 %40, i16 32639)
  %r21 = nvvm.convert.f6x2.to.bf16x2 %c2 : vector<2xi8> (f6E3M2FN) -> vector<2xbf16>
  // CHECK: bitcast <2 x i8> %8 to i16
  // CHECK-NEXT: call <2 x bfloat> @llvm.nvvm.ue8m0x2.to.bf16x2(i16 %42)
  %r22 = nvvm.convert.f8x2.to.bf16x2 %c2 : vector<2xi8> (f8E8M0FNU) -> vector<2xbf16>
  // CHECK: bitcast <2 x i8> %8 to i16
  // CHECK-NEXT: call <2 x bfloat> @llvm.nvvm.s2f6x2.to.bf16x2.rn.satfinite.scale.n2.ue8m0(i16 %44, i16 32639)
  %r23 = nvvm.convert.s2f6x2.to.bf16x2 %c2 {sat = #nvvm.sat_mode<satfinite>} : vector<2xi8> -> vector<2xbf16>
  llvm.return
}
