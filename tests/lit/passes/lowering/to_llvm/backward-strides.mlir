// RUN: barrierc opt %s --convert-vector-to-llvm=enable-gep-inbounds-nuw \
// RUN:   --convert-amdgpu-to-rocdl=chipset=gfx1250 | filecheck %s

!flipped = memref<4x8xf16, strided<[-8, 1], offset: 24>, #gpu.address_space<global>>
!unknown = memref<4x8xf16, strided<[?, 1]>>

// CHECK-LABEL: @backwards
// CHECK-NOT: nuw
// CHECK: llvm.load
// CHECK-NOT: nuw
// CHECK: llvm.store
// CHECK-NOT: nuw
// CHECK: rocdl.global.prefetch
func.func @backwards(%a: !unknown, %c: !flipped, %i: index, %j: i64) {
  %row = vector.load %a[%i, %i] : !unknown, vector<8xf16>
  vector.store %row, %a[%i, %i] : !unknown, vector<8xf16>
  amdgpu.global_prefetch %c[%j, %j] RT SE : !flipped
  return
}

// CHECK-LABEL: @forwards
// CHECK: llvm.getelementptr inbounds|nuw
func.func @forwards(%m: memref<?x?xf16>, %i: index) -> vector<8xf16> {
  %row = vector.load %m[%i, %i] : memref<?x?xf16>, vector<8xf16>
  return %row : vector<8xf16>
}
