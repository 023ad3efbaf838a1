// RUN: not barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx942 --split-input-file 2>&1 | filecheck %s
// RUN: not barrierc opt %s --convert-amdgpu-to-rocdl=chipset=mi300 --split-input-file 2>&1 | filecheck %s --check-prefix=NAME

// NAME: error: Invalid chipset name: mi300

// CHECK: error: 'amdgpu.tensor_load_to_lds' op is only supported on gfx1250
// CHECK: help: it needs gfx1250 or later, not gfx942
func.func @tensor(%d: !amdgpu.tdm_descriptor) {
  amdgpu.tensor_load_to_lds %d : !amdgpu.tdm_descriptor
  return
}

// -----

// CHECK: error: 'amdgpu.mfma' op no intrinsic matching MFMA size on given chipset
// CHECK: help: 'rocdl.mfma.f32.16x16x32.f16' would do, but it needs gfx950, not gfx942
func.func @shape(%a: vector<8xf16>, %c: vector<4xf32>) {
  %0 = amdgpu.mfma 16x16x32 %a * %a + %c blgp = none : vector<8xf16>, vector<8xf16>, vector<4xf32>
  return
}

// -----

// CHECK: error: failed to legalize operation 'amdgpu.ext_packed_fp8'
// CHECK: help: the 8-bit floats of gfx942 are f8E4M3FNUZ and f8E5M2FNUZ, not f8E5M2
func.func @format(%x: f8E5M2) {
  %0 = amdgpu.ext_packed_fp8 %x[0] : f8E5M2 to f32
  return
}
