// RUN: not barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx942 2>&1 | filecheck %s

func.func @mixed_signs(%a: vector<4xi8>, %c: i32) -> i32 {
  // CHECK: no intrinsic matching dot on the given chipset: 'vector<4xi8>' * 'vector<4xi8>' + 'i32'
  %0 = amdgpu.dot %a * %a + %c {unsignedA} : vector<4xi8>, vector<4xi8>, i32
  return %0 : i32
}
