// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc opt --convert-nvgpu-to-nvvm | filecheck %s

// CHECK-LABEL: func.func @reciprocal
// CHECK-COUNT-4: nvvm.rcp.approx.ftz.f
func.func @reciprocal(%x: vector<2x2xf32>) -> vector<2x2xf32> {
  %0 = nvgpu.rcp %x {approx = true, ftz = true} : vector<2x2xf32>
  return %0 : vector<2x2xf32>
}

// CHECK-LABEL: func.func @widen
// CHECK: vector.insert_strided_slice {{.*}} into vector<4xf6E2M3FN>
// CHECK: llvm.zext %{{.*}} : vector<4xi6> to vector<4xi8>
// CHECK-COUNT-2: nvvm.convert.f6x2.to.f16x2 %{{.*}} {relu = true}
// CHECK: llvm.fpext
// CHECK: vector.extract_strided_slice {{.*}} to vector<3xf32>
func.func @widen(%x: vector<3xf6E2M3FN>) -> vector<3xf32> {
  %0 = nvgpu.extf %x {relu = true} : vector<3xf6E2M3FN> to vector<3xf32>
  return %0 : vector<3xf32>
}

// CHECK-LABEL: func.func @narrow
// CHECK: %[[LOW:.*]] = llvm.bitcast %{{.*}} : i32 to f32
// CHECK: %[[HIGH:.*]] = llvm.bitcast %{{.*}} : i32 to f32
// CHECK: nvvm.convert.f32x2.to.bf16x2 %[[HIGH]], %[[LOW]], %arg1
// CHECK: vector.extract %{{.*}}[0] : bf16
func.func @narrow(%x: f32, %noise: i32) -> bf16 {
  %0 = nvgpu.truncf %x, %noise {rnd = #nvvm.fp_rnd_mode<rs>} : f32 to bf16
  return %0 : bf16
}

// Upstream lowers this without its relu.
// CHECK-LABEL: func.func @rectified
// CHECK: nvgpu.extf
func.func @rectified(%x: f16) -> f32 {
  %0 = nvgpu.extf %x {relu = true} : f16 to f32
  return %0 : f32
}
