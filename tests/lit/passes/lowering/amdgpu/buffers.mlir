// RUN: barrierc opt %s --verify-roundtrip --convert-amdgpu-to-rocdl=chipset=gfx942 | filecheck %s --check-prefixes=CHECK,CDNA
// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx1100 | filecheck %s --check-prefixes=CHECK,RDNA

// CHECK-LABEL: @load_store
func.func @load_store(%m: memref<8x16xf16>, %i: i32) {
  // CHECK: %[[BYTES:.*]] = llvm.mlir.constant(256 : i64)
  // CDNA: %[[FLAGS:.*]] = llvm.mlir.constant(159744 : i32)
  // RDNA: %[[FLAGS:.*]] = llvm.mlir.constant(822243328 : i32)
  // CHECK: rocdl.make.buffer.rsrc %{{.*}}, %[[BYTES]], %[[FLAGS]] : !llvm.ptr to <8>
  // CHECK: rocdl.raw.ptr.buffer.load {{.*}} : vector<2xi32>
  %v = amdgpu.raw_buffer_load %m[%i, %i] : memref<8x16xf16>, i32, i32 -> vector<4xf16>
  // A negative offset is added like any other.
  // CHECK: llvm.mlir.constant(-4 : i32)
  // CHECK: rocdl.raw.ptr.buffer.store {{.*}} : vector<2xi32>
  amdgpu.raw_buffer_store {indexOffset = -4 : i32} %v -> %m[%i, %i] sgprOffset %i
    : vector<4xf16> -> memref<8x16xf16>, i32, i32
  return
}

// CHECK-LABEL: @atomics
func.func @atomics(%f: memref<?xf32>, %n: memref<4xi32>, %x: f32, %i: i32) {
  // CHECK: rocdl.raw.ptr.buffer.atomic.fadd %arg2, {{.*}} : f32
  %0 = amdgpu.raw_buffer_atomic_fadd %x -> %f[%i] : f32 -> memref<?xf32>, i32
  // CHECK: rocdl.raw.ptr.buffer.atomic.fmax %arg2, {{.*}} : f32
  %1 = amdgpu.raw_buffer_atomic_fmax %x -> %f[%i] : f32 -> memref<?xf32>, i32
  // CHECK: rocdl.raw.ptr.buffer.atomic.smax %arg3, {{.*}} : i32
  %2 = amdgpu.raw_buffer_atomic_smax %i -> %n[%i] : i32 -> memref<4xi32>, i32
  // CHECK: rocdl.raw.ptr.buffer.atomic.umin %arg3, {{.*}} : i32
  %3 = amdgpu.raw_buffer_atomic_umin %i -> %n[%i] : i32 -> memref<4xi32>, i32
  // CHECK: %[[OLD:.*]] = rocdl.raw.ptr.buffer.atomic.cmpswap {{.*}} : i32
  // CHECK-NEXT: llvm.bitcast %[[OLD]] : i32 to f32
  %4 = amdgpu.raw_buffer_atomic_cmpswap %x, %0 -> %f[%i] : f32 -> memref<?xf32>, i32
  return
}

// CHECK-LABEL: @fat_pointer
func.func @fat_pointer(%m: memref<4xf32, strided<[1], offset: ?>>, %stride: i14) {
  // CHECK: %[[START:.*]] = llvm.getelementptr
  // CDNA: llvm.or disjoint
  // CHECK: rocdl.make.buffer.rsrc %[[START]], {{.*}} : !llvm.ptr to <7>
  %0 = amdgpu.fat_raw_buffer_cast %m cacheSwizzleStride(%stride) resetOffset
    : memref<4xf32, strided<[1], offset: ?>> to memref<4xf32, #amdgpu.address_space<fat_raw_buffer>>
  return
}
