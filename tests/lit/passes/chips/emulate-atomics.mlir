// RUN: barrierc opt %s --amdgpu-emulate-atomics=chipset=gfx900 | filecheck %s
// RUN: barrierc opt %s --amdgpu-emulate-atomics=chipset=gfx908 | filecheck %s --check-prefix=GFX908
// RUN: barrierc opt %s --amdgpu-emulate-atomics=chipset=gfx1100 | filecheck %s --check-prefix=GFX11
// RUN: barrierc opt %s --amdgpu-emulate-atomics=chipset=gfx1250 | filecheck %s --check-prefix=GFX1250
// RUN: not barrierc opt %s --amdgpu-emulate-atomics=chipset=sm_80 2>&1 | filecheck %s --check-prefix=OTHER

// GFX1250-NOT: cmpswap
// OTHER: error: Invalid chipset name: sm_80

// CHECK-LABEL: func.func @add
// CHECK-NEXT: %[[FIRST:.*]] = amdgpu.raw_buffer_load {indexOffset = 2 : i32} %arg0[%arg1] sgprOffset %arg1
// CHECK-NEXT: cf.br ^bb1(%[[FIRST]] : f32)
// CHECK-NEXT: ^bb1(%[[GUESS:.*]]: f32)
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %arg2, %[[GUESS]]
// CHECK-NEXT: %[[SEEN:.*]] = amdgpu.raw_buffer_atomic_cmpswap {indexOffset = 2 : i32} %[[SUM]], %[[GUESS]] -> %arg0[%arg1] sgprOffset %arg1
// CHECK-COUNT-2: arith.bitcast
// CHECK-NEXT: %[[SAME:.*]] = arith.cmpi eq
// CHECK-NEXT: cf.cond_br %[[SAME]], ^bb2(%[[GUESS]] : f32), ^bb1(%[[SEEN]] : f32)
// CHECK-NEXT: ^bb2(%[[OLD:.*]]: f32)
// CHECK-NEXT: return %[[OLD]]
// GFX908-LABEL: func.func @add
// GFX908: cmpswap
// GFX11-LABEL: func.func @add
// GFX11-NEXT: raw_buffer_atomic_fadd
func.func @add(%m: memref<?xf32>, %i: i32, %x: f32) -> f32 {
  %0 = amdgpu.raw_buffer_atomic_fadd {indexOffset = 2 : i32} %x -> %m[%i] sgprOffset %i : f32 -> memref<?xf32>, i32
  return %0 : f32
}

// CHECK-LABEL: func.func @pairs
// CHECK: vector.bitcast %{{.*}} : vector<2xf16> to vector<1xi32>
// GFX908-LABEL: func.func @pairs
// GFX908-NEXT: raw_buffer_atomic_fadd
// GFX11-LABEL: func.func @pairs
// GFX11: cmpswap
func.func @pairs(%m: memref<?xf16>, %i: i32, %x: vector<2xf16>) {
  %0 = amdgpu.raw_buffer_atomic_fadd %x -> %m[%i] : vector<2xf16> -> memref<?xf16>, i32
  return
}

// The instruction ignores a NaN, and an scf.if has room for one block only.
// CHECK-LABEL: func.func @greatest
// CHECK: scf.while
// CHECK-NEXT: arith.maxnumf
// CHECK: arith.cmpi ne
// GFX11-LABEL: func.func @greatest
// GFX11: cmpswap
func.func @greatest(%m: memref<?xf64>, %i: i32, %x: f64, %c: i1) {
  scf.if %c {
    %0 = amdgpu.raw_buffer_atomic_fmax %x -> %m[%i] : f64 -> memref<?xf64>, i32
  }
  return
}
