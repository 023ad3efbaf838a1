// RUN: barrierc opt %s --convert-math-to-nvvm | filecheck %s --check-prefix=NVIDIA
// RUN: barrierc opt %s --convert-math-to-rocdl=chipset=gfx942 | filecheck %s --check-prefix=AMD

// NVIDIA: llvm.func @__nv_tanhf(f32) -> f32
// NVIDIA: llvm.fpext %{{.*}} : f16 to f32
// NVIDIA-NEXT: llvm.call @__nv_tanhf
// NVIDIA: llvm.call @__nv_tanhf
// NVIDIA: math.clampf
// NVIDIA: llvm.call @__nv_isnand
// AMD: llvm.func @__ocml_tanh_f16(f16) -> f16
// AMD-COUNT-2: llvm.call @__ocml_tanh_f16
// AMD: rocdl.fmed3
// AMD: math.isnan
func.func @f(%v: vector<2xf16>, %x: f64) -> (vector<2xf16>, i1) {
  %0 = math.tanh %v : vector<2xf16>
  %1 = math.clampf %0 to [%v, %v] : vector<2xf16>
  %2 = math.isnan %x : f64
  return %1, %2 : vector<2xf16>, i1
}
