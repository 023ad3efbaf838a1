// RUN: barrierc opt %s --convert-nvgpu-to-nvvm | filecheck %s
// RUN: not barrierc compile %s --target sm_80 2>&1 | filecheck %s --check-prefix=WHY

// CHECK: nvgpu.mma.sync
// WHY: error: failed to legalize operation 'nvgpu.mma.sync'
// WHY: help: its result must have the type of C
func.func @more_rows(%a: vector<4x2xf16>, %b: vector<2x2xf16>, %c: vector<2x2xf16>) -> vector<4x2xf16> {
  %d = nvgpu.mma.sync(%a, %b, %c) {mmaShape = [16, 8, 16]} : (vector<4x2xf16>, vector<2x2xf16>, vector<2x2xf16>) -> vector<4x2xf16>
  return %d : vector<4x2xf16>
}
