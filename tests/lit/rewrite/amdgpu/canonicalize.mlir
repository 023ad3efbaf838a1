// RUN: barrierc opt %s --canonicalize --cse | filecheck %s

// CHECK-LABEL: @constant_sizes
// CHECK-NEXT: globalSize [%arg1, 64] globalStride [64, 1] sharedSize [%arg1, 64]
func.func @constant_sizes(%base: !amdgpu.tdm_base<i32>, %n: index) -> !amdgpu.tdm_descriptor {
  %c = arith.constant 64 : index
  %d = amdgpu.make_dma_descriptor %base globalSize [%n, %c] globalStride [%c, 1] sharedSize [%n, %c]
    : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return %d : !amdgpu.tdm_descriptor
}

// CHECK-LABEL: @out_of_bounds
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: return %[[ZERO]]
func.func @out_of_bounds(%m: memref<4xf32>, %x: f32) -> f32 {
  %c = arith.constant 2 : i32
  amdgpu.raw_buffer_store %x -> %m[%c] sgprOffset %c : f32 -> memref<4xf32>, i32
  %0 = amdgpu.raw_buffer_load {indexOffset = 2 : i32} %m[%c] : memref<4xf32>, i32 -> f32
  return %0 : f32
}

// The last element lies further in than the number of elements.
// CHECK-LABEL: @strided_in_bounds
// CHECK: amdgpu.raw_buffer_load
func.func @strided_in_bounds(%m: memref<4xf32, strided<[8], offset: 100>>) -> f32 {
  %c = arith.constant 3 : i32
  %0 = amdgpu.raw_buffer_load %m[%c] : memref<4xf32, strided<[8], offset: 100>>, i32 -> f32
  return %0 : f32
}

// CHECK-LABEL: @neighbours
// CHECK-NEXT: amdgpu.memory_counter_wait load(1) ds(0)
// CHECK-NEXT: amdgpu.lds_barrier
// CHECK-NEXT: amdgpu.sched_barrier
// CHECK-NEXT: amdgpu.sched_barrier
// CHECK-NEXT: amdgpu.lds_barrier
func.func @neighbours() {
  amdgpu.memory_counter_wait load(1) ds(3)
  amdgpu.memory_counter_wait ds(0)
  amdgpu.lds_barrier
  amdgpu.lds_barrier
  amdgpu.sched_barrier allow = none
  amdgpu.sched_barrier allow = none
  amdgpu.lds_barrier
  return
}

// CHECK-LABEL: @copies
// CHECK-NEXT: amdgpu.global_load_async_to_lds %arg0[%arg2], %arg1[%arg2] :
// CHECK-NEXT: amdgpu.gather_to_lds %arg0[%arg2], %arg1[%arg2]
// CHECK-NEXT: return
func.func @copies(%g: memref<8xf32, 1>, %l: memref<8xf32, 3>, %i: index) {
  %yes = arith.constant true
  %no = arith.constant false
  amdgpu.global_load_async_to_lds %g[%i], %l[%i], %yes : f32, memref<8xf32, 1>, memref<8xf32, 3>
  amdgpu.global_load_async_to_lds %g[%i], %l[%i], %no : f32, memref<8xf32, 1>, memref<8xf32, 3>
  %any = memref.cast %g : memref<8xf32, 1> to memref<?xf32, 1>
  amdgpu.gather_to_lds %any[%i], %l[%i] : f32, memref<?xf32, 1>, memref<8xf32, 3>
  return
}

// Other lanes are active inside the branch, so its read is not the same as the first.
// CHECK-LABEL: @across_lanes
// CHECK: amdgpu.swizzle_bitmode
// CHECK: scf.if
// CHECK-NEXT: amdgpu.swizzle_bitmode
func.func @across_lanes(%x: f32, %some: i1, %m: memref<f32>) -> f32 {
  %0 = amdgpu.swizzle_bitmode %x 31 0 1 : f32
  scf.if %some {
    %1 = amdgpu.swizzle_bitmode %x 31 0 1 : f32
    memref.store %1, %m[] : memref<f32>
  }
  return %0 : f32
}

// CHECK-LABEL: @zero_size_stays_a_value
func.func @zero_size_stays_a_value(%base: !amdgpu.tdm_base<i32>) -> !amdgpu.tdm_descriptor {
  %zero = arith.constant 0 : index
  %eight = arith.constant 8 : index
  // CHECK: globalSize [%c0, 8]
  %0 = amdgpu.make_dma_descriptor %base globalSize [%zero, %eight] globalStride [8, 1] sharedSize [8, 8] : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return %0 : !amdgpu.tdm_descriptor
}

// arith.constant has no zero of these types.
// CHECK-LABEL: @out_of_bounds_without_a_zero
// CHECK-COUNT-2: amdgpu.raw_buffer_load
func.func @out_of_bounds_without_a_zero(%m: memref<complex<f32>>, %s: memref<si8>) -> (complex<f32>, si8) {
  %0 = amdgpu.raw_buffer_load {indexOffset = 1 : i32} %m[] : memref<complex<f32>> -> complex<f32>
  %1 = amdgpu.raw_buffer_load {indexOffset = 1 : i32} %s[] : memref<si8> -> si8
  return %0, %1 : complex<f32>, si8
}
