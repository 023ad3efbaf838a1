// RUN: barrierc opt %s --convert-gpu-to-rocdl=chipset=gfx942 | filecheck %s
// RUN: barrierc compile %s --target gfx942 --emit mlir | filecheck %s --check-prefix=STANDALONE

gpu.module @m {
  // Each lane goes the way of a scalar, here to LLVM's intrinsic and not to the library.
  // CHECK-LABEL: llvm.func @exp
  // CHECK-COUNT-2: llvm.intr.exp({{.*}}) : (f32) -> f32
  gpu.func @exp(%v: vector<2xf32>) -> vector<2xf32> {
    %0 = math.exp %v : vector<2xf32>
    gpu.return %0 : vector<2xf32>
  }

  // CHECK: rocdl.fmed3 {{.*}} : vector<2xf16>
  // STANDALONE-COUNT-2: rocdl.fmed3 {{.*}} : f16
  gpu.func @clamp(%v: vector<2xf16>, %low: vector<2xf16>, %high: vector<2xf16>) -> vector<2xf16> {
    %0 = math.clampf %v to [%low, %high] : vector<2xf16>
    gpu.return %0 : vector<2xf16>
  }
}
