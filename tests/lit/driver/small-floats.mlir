// REQUIRES: llvm
// RUN: barrierc compile %s --target gfx950 --emit asm | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit asm | filecheck %s --check-prefix=PTX
// RUN: barrierc compile %s --target gfx90a --emit asm | filecheck %s --check-prefix=EXPANDED

// PTX: cvt.rn.f32.u
// EXPANDED: v_cvt_f32_ubyte
// CHECK: v_cvt_pk_f32_fp8
// CHECK: v_cvt_pk_bf8_f32
func.func @recode(%in: memref<vector<4xf8E4M3FN>>, %out: memref<vector<4xf8E5M2>>) {
  %x = memref.load %in[] : memref<vector<4xf8E4M3FN>>
  %wide = arith.extf %x : vector<4xf8E4M3FN> to vector<4xf32>
  %y = arith.truncf %wide : vector<4xf32> to vector<4xf8E5M2>
  memref.store %y, %out[] : memref<vector<4xf8E5M2>>
  return
}
