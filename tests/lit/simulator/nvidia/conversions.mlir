// nvgpu's conversions saturate unless told not to, and a scale multiplies its half of a pair.
// RUN: barrierc run %s --target sm_100a --block 1 | filecheck %s

// CHECK: saturated 448 0
// CHECK: unsaturated inf
// CHECK: reciprocal -0.25
// CHECK: scaled 2 -1
gpu.module @kernels {
  gpu.func @convert() kernel {
    %x = arith.constant dense<[1.0e6, -4.0]> : vector<2xf32>
    %narrow = nvgpu.truncf %x {relu = true} : vector<2xf32> to vector<2xf8E4M3FN>
    %wide = nvgpu.extf %narrow : vector<2xf8E4M3FN> to vector<2xf32>
    %large, %negative = vector.to_elements %wide : vector<2xf32>
    gpu.printf "saturated %g %g\n", %large, %negative : f32, f32

    %halves = nvgpu.truncf %x {sat = #nvvm.sat_mode<none>} : vector<2xf32> to vector<2xf16>
    %half = vector.extract %halves[0] : f16 from vector<2xf16>
    gpu.printf "unsaturated %g\n", %half : f16

    %inverses = nvgpu.rcp %x {approx = true, ftz = true} : vector<2xf32>
    %inverse = vector.extract %inverses[1] : f32 from vector<2xf32>
    gpu.printf "reciprocal %g\n", %inverse : f32

    %pair = arith.constant 0xC2 : i8
    %scales = arith.constant 0x7E80 : i16
    %scaled = nvvm.convert.f4x2.to.bf16x2 %pair, %scales : i8 (f4E2M1FN) -> vector<2xbf16>
    %low, %high = vector.to_elements %scaled : vector<2xbf16>
    gpu.printf "scaled %g %g\n", %low, %high : bf16, bf16
    gpu.return
  }
}
