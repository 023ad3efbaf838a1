// RUN: barrierc opt %s --convert-arith-to-amdgpu=chipset=gfx950 | filecheck %s
// RUN: barrierc opt %s --convert-arith-to-amdgpu=chipset=gfx942 | filecheck %s --check-prefix=OTHER-FORMAT
// RUN: barrierc opt %s --convert-arith-to-amdgpu='chipset=gfx1201 saturate-fp8-truncf allow-packed-f16-round-to-zero' | filecheck %s --check-prefix=OPTIONS

// OTHER-FORMAT-NOT: amdgpu.

// CHECK-LABEL: @widen
func.func @widen(%x: vector<3xf8E4M3FN>) -> vector<3xf16> {
  // CHECK: %[[PAIR:.*]] = amdgpu.ext_packed_fp8 %arg0[0] : vector<3xf8E4M3FN> to vector<2xf32>
  // CHECK-NEXT: arith.truncf %[[PAIR]] : vector<2xf32> to vector<2xf16>
  // CHECK: amdgpu.ext_packed_fp8 %arg0[2] : vector<3xf8E4M3FN> to f32
  // CHECK: vector.insert %{{.*}} [2]
  %y = arith.extf %x : vector<3xf8E4M3FN> to vector<3xf16>
  return %y : vector<3xf16>
}

// CHECK-LABEL: @narrow
// OPTIONS-LABEL: @narrow
func.func @narrow(%x: vector<3xf32>) -> vector<3xf8E4M3FN> {
  // CHECK: %[[LOW:.*]] = amdgpu.packed_trunc_2xfp8 %0, %1 into undef[word 0]
  // CHECK: amdgpu.packed_trunc_2xfp8 %{{.*}}, undef into %[[LOW]][word 1]
  // OPTIONS: %[[LEAST:.*]] = arith.constant dense<-4.480000e+02>
  // OPTIONS: arith.maximumf %arg0, %[[LEAST]]
  %y = arith.truncf %x : vector<3xf32> to vector<3xf8E4M3FN>
  return %y : vector<3xf8E4M3FN>
}

// OPTIONS-LABEL: @halves
// CHECK-LABEL: @halves
func.func @halves(%x: f32, %wide: f64) -> (f16, f16, f8E5M2) {
  // OPTIONS: rocdl.cvt.pkrtz %arg0
  %y = arith.truncf %x : f32 to f16
  // OPTIONS: arith.truncf %arg0 upward : f32 to f16
  %z = arith.truncf %x upward : f32 to f16
  // CHECK: arith.bitcast %arg1 : f64 to i64
  // CHECK: %[[ODD:.*]] = arith.bitcast %{{.*}} : i64 to f64
  // CHECK: %[[SINGLE:.*]] = arith.truncf %[[ODD]] : f64 to f32
  // CHECK: amdgpu.packed_trunc_2xfp8 %[[SINGLE]]
  %w = arith.truncf %wide : f64 to f8E5M2
  return %y, %z, %w : f16, f16, f8E5M2
}

// CHECK-LABEL: @one_scale
func.func @one_scale(%x: vector<4xf32>, %scale: f32) -> vector<4xf4E2M1FN> {
  // CHECK: %[[LOW:.*]] = amdgpu.packed_scaled_trunc %{{.*}}[0], %arg1 : vector<2xf32> to
  // CHECK: amdgpu.packed_scaled_trunc %{{.*}} into %[[LOW]][1], %arg1
  %scales = vector.broadcast %scale : f32 to vector<4xf32>
  %y = arith.scaling_truncf %x, %scales : vector<4xf32>, vector<4xf32> to vector<4xf4E2M1FN>
  return %y : vector<4xf4E2M1FN>
}

// The scales alternate along each row, so no two neighbours share an instruction.
// CHECK-LABEL: @alternating_scales
func.func @alternating_scales(%x: vector<2x3xf8E5M2>, %two: vector<2xf32>) -> vector<2x3xf32> {
  // CHECK-COUNT-6: amdgpu.scaled_ext_packed %{{.*}} : vector<1xf8E5M2> to
  %rows = vector.broadcast %two : vector<2xf32> to vector<3x2xf32>
  %scales = vector.shape_cast %rows : vector<3x2xf32> to vector<2x3xf32>
  %y = arith.scaling_extf %x, %scales : vector<2x3xf8E5M2>, vector<2x3xf32> to vector<2x3xf32>
  return %y : vector<2x3xf32>
}
