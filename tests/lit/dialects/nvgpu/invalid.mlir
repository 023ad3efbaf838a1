// RUN: barrierc opt %s --split-input-file --verify-diagnostics

func.func @odd_size(%from: memref<8xf32>, %to: memref<8xf32, 3>, %i: index) {
  // expected-error @below {{But copy elements could be one of 1, 2, 4.}}
  %0 = nvgpu.device_async_copy %from[%i], %to[%i], 3 : memref<8xf32> to memref<8xf32, 3>
  return
}

// -----

!map = !nvgpu.tensormap.descriptor<tensor = memref<8x8xf32, 3>, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
func.func @short_rows(%box: memref<8x8xf32, 3>, %map: !map, %i: index) {
  // expected-error @below {{must have last dimension of 128 bytes but it is 32 bytes}}
  nvgpu.tma.async.store %box to %map[%i, %i] : memref<8x8xf32, 3> -> !map
  return
}

// -----

func.func @too_few(%a: vector<2x2xf16>) {
  // expected-error @below {{expected 256 warp-wide matrix A elements}}
  %0 = nvgpu.mma.sync(%a, %a, %a) {mmaShape = [16, 8, 16]} : (vector<2x2xf16>, vector<2x2xf16>, vector<2x2xf16>) -> vector<2x2xf16>
  return
}

// -----

func.func @half_a_band() {
  // expected-error @below {{does not fit into warp-group level}}
  %0 = nvgpu.warpgroup.mma.init.accumulator -> <fragmented = vector<32x8xf32>>
  return
}

// -----

func.func @no_noise(%x: f32) {
  // expected-error @below {{random_bits operand is required with RS rounding}}
  %0 = nvgpu.truncf %x {rnd = #nvvm.fp_rnd_mode<rs>} : f32 to f16
  return
}
