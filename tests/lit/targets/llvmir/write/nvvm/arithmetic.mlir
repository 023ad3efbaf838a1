// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @arithmetic(%i: i32, %j: i32, %h: f16, %f: f32, %g: f32, %d: f64, %h2: vector<2xf16>, %b2: vector<2xbf16>, %f2: vector<2xf32>, %c4: vector<4xi8>, %s2: vector<2xi16>) {
  // CHECK: fadd half %2, %2
  %r0 = nvvm.addf %h, %h : f16
  // CHECK: call <2 x half> @llvm.nvvm.add.rn.ftz.sat.v2f16(<2 x half> %6, <2 x half> %6)
  %r1 = nvvm.addf %h2, %h2 {ftz = true, sat = #nvvm.sat_mode<sat>} : vector<2xf16>
  // CHECK: fneg <2 x float> %8
  // CHECK-NEXT: extractelement <2 x float> %8, i32 0
  // CHECK-NEXT: extractelement <2 x float> %14, i32 0
  // CHECK-NEXT: call float @llvm.nvvm.add.rz.f(float %15, float %16)
  // CHECK-NEXT: insertelement <2 x float> poison, float %17, i32 0
  // CHECK-NEXT: extractelement <2 x float> %8, i32 1
  // CHECK-NEXT: extractelement <2 x float> %14, i32 1
  // CHECK-NEXT: call float @llvm.nvvm.add.rz.f(float %19, float %20)
  // CHECK-NEXT: insertelement <2 x float> %18, float %21, i32 1
  %r2 = nvvm.subf %f2, %f2 {rnd = #nvvm.fp_rnd_mode<rz>} : vector<2xf32>
  // CHECK: call <2 x bfloat> @llvm.nvvm.fma.rn.relu.bf16x2(<2 x bfloat> %7, <2 x bfloat> %7, <2 x bfloat> %7)
  %r3 = nvvm.fma %b2, %b2, %b2 {relu = true, rnd = #nvvm.fp_rnd_mode<rn>} : vector<2xbf16>
  // CHECK: call double @llvm.nvvm.fma.rm.d(double %5, double %5, double %5)
  %r4 = nvvm.fma %d, %d, %d {rnd = #nvvm.fp_rnd_mode<rm>} : f64
  // CHECK: call float @llvm.nvvm.div.full.ftz(float %3, float %4)
  %r5 = nvvm.divf %f, %g {ftz = true, full = true} : f32
  // CHECK: call double @llvm.nvvm.sqrt.rp.d(double %5)
  %r6 = nvvm.sqrt %d {rnd = #nvvm.fp_rnd_mode<rp>} : f64
  // CHECK: call float @llvm.nvvm.sqrt.approx.f(float %3)
  %r7 = nvvm.sqrt.approx %f : f32
  // CHECK: call double @llvm.nvvm.rsqrt.approx.ftz.d(double %5)
  %r8 = nvvm.rsqrt %d {ftz = true} : f64
  // CHECK: call float @llvm.nvvm.sin.approx.f(float %3)
  %r9 = nvvm.sin %f : f32
  // CHECK: call float @llvm.nvvm.cos.approx.ftz.f(float %3)
  %r10 = nvvm.cos %f {ftz = true} : f32
  // CHECK: call float @llvm.nvvm.lg2.approx.f(float %3)
  %r11 = nvvm.log2 %f : f32
  // CHECK: call float @llvm.nvvm.ex2.approx.f32(float %3)
  %r12 = nvvm.ex2 %f : f32
  // CHECK: call float @llvm.nvvm.rcp.approx.ftz.f(float %3)
  %r13 = nvvm.rcp.approx.ftz.f %f : f32
  // CHECK: call i32 @llvm.nvvm.prmt.rc8(i32 %1, i32 %0)
  %r14 = nvvm.prmt <rc8> %i, %j : i32
  // CHECK: bitcast <4 x i8> %9 to i32
  // CHECK-NEXT: bitcast <4 x i8> %9 to i32
  // CHECK-NEXT: call i32 @llvm.nvvm.idp4a.s.u(i32 %35, i32 %36, i32 %0)
  %r15 = nvvm.dot.accumulate.4way %c4 <signed>, %c4 <unsigned>, %i : vector<4xi8>, vector<4xi8>
  // CHECK: bitcast <2 x i16> %10 to i32
  // CHECK-NEXT: bitcast <4 x i8> %9 to i32
  // CHECK-NEXT: call i32 @llvm.nvvm.idp2a.u.s(i32 %38, i32 %39, i1 true, i32 %0)
  %r16 = nvvm.dot.accumulate.2way %s2 <unsigned>, %c4 <signed>, %i {b_hi = true} : vector<2xi16>, vector<4xi8>
  llvm.return
}
