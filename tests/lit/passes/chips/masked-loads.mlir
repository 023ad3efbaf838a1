// RUN: barrierc opt %s --amdgpu-maskedload-to-load | filecheck %s

#fat = #amdgpu.address_space<fat_raw_buffer>
!fat = memref<?xf16, #fat>
!tile = memref<4x3xf16, strided<[8, 1], offset: 37>, #fat>
!mask = vector<4xi1>
!v = vector<4xf16>

// CHECK-LABEL: func.func @near_the_end
// CHECK: %[[LEFT:.*]] = arith.subi %sizes, %arg1
// CHECK-NEXT: arith.cmpi ult, %[[LEFT]], %c4
// CHECK-NEXT: arith.remui %[[LEFT]], %c2
// CHECK: scf.if
// CHECK-NEXT: vector.maskedload {{.*}} {amdgpu.buffer_maskedload_needs_mask}
// CHECK: else
// CHECK-NEXT: %[[ALL:.*]] = vector.load %arg0[%arg1]
// CHECK-NEXT: arith.select %arg2, %[[ALL]], %arg3
func.func @near_the_end(%m: !fat, %i: index, %mask: !mask, %other: !v) -> !v {
  %0 = vector.maskedload %m[%i], %mask, %other : !fat, !mask, !v into !v
  return %0 : !v
}

// CHECK-LABEL: func.func @uniform
// CHECK: vector.load %arg0[%arg2]
// CHECK-NEXT: arith.select
// CHECK-NEXT: scf.if %arg3 -> (vector<4xf16>)
// CHECK-NEXT: vector.load %arg1[%arg2] {alignment = 8 : i64}
// CHECK: scf.if %arg3 {
// CHECK-NEXT: vector.store {{.*}} {alignment = 4 : i64}
func.func @uniform(%m: !fat, %plain: memref<?xf16>, %i: index, %c: i1, %other: !v) {
  %mask = vector.broadcast %c : i1 to !mask
  %0 = vector.maskedload %m[%i], %mask, %other : !fat, !mask, !v into !v
  %1 = vector.maskedload %plain[%i], %mask, %0 {alignment = 8} : memref<?xf16>, !mask, !v into !v
  vector.maskedstore %m[%i], %mask, %1 {alignment = 4} : !fat, !mask, !v
  return
}

// Nothing checks the first buffer's bounds, and the others may end elsewhere than their sizes say.
// CHECK-LABEL: func.func @kept
// CHECK-NOT: vector.load
// CHECK: return
func.func @kept(%m: memref<?xf16>, %tile: !tile, %i: index, %bytes: i64, %mask: !mask, %other: !v) -> !v {
  %unchecked = amdgpu.fat_raw_buffer_cast %m boundsCheck(false) : memref<?xf16> to !fat
  %0 = vector.maskedload %unchecked[%i], %mask, %other : !fat, !mask, !v into !v
  %short = amdgpu.fat_raw_buffer_cast %m validBytes(%bytes) : memref<?xf16> to !fat
  %1 = vector.maskedload %short[%i], %mask, %0 : !fat, !mask, !v into !v
  %2 = vector.maskedload %tile[%i, %i], %mask, %1 : !tile, !mask, !v into !v
  return %2 : !v
}
