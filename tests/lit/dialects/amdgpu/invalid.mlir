// RUN: barrierc opt %s --split-input-file --verify-diagnostics

func.func @f(%base: !amdgpu.tdm_base<i32>) {
  // expected-error@+1 {{strides for the innermost dimension must be 1}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 2] sharedSize [8, 8] : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<i32>) {
  // expected-error@+1 {{tensor must have same rank as tile}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 1] sharedSize [8] : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<i32>, %b: memref<!amdgpu.ds_barrier_state, 1>) {
  // expected-error@+1 {{atomic barrier address must be in LDS}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 1] sharedSize [8, 8] atomicBarrier(%b[] : memref<!amdgpu.ds_barrier_state, 1>) : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<index>) {
  // expected-error@+1 {{element type must be an integer or a float, but is 'index'}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 1] sharedSize [8, 8] : !amdgpu.tdm_base<index> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%m: memref<4x4xf32>, %i: i32) {
  // expected-error@+1 {{expected 2 buffer indices, got 1}}
  %0 = amdgpu.raw_buffer_load %m[%i] : memref<4x4xf32>, i32 -> f32
  return
}

// -----

func.func @f(%m: memref<4xf32, strided<[1], offset: 2>>) {
  // expected-error@+1 {{expected result type to be}}
  %0 = amdgpu.fat_raw_buffer_cast %m : memref<4xf32, strided<[1], offset: 2>> to memref<4xf32>
  return
}

// -----

func.func @f(%g: memref<f32, 1>, %l: memref<f32, 3>) {
  // expected-error@+1 {{type size must be 8, 16, 32, 96 or 128 bits}}
  amdgpu.gather_to_lds %g[], %l[] : index, memref<f32, 1>, memref<f32, 3>
  return
}

// -----

func.func @f(%g: memref<f32, 1>) {
  // expected-error@+1 {{operates only in the speculative mode}}
  amdgpu.global_prefetch %g[] NT_HT SE : memref<f32, 1>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+1 {{Attribute value must be between 1 and 15}}
  %0 = amdgpu.dpp %x %x row_shr([1]) : f32
  return
}

// -----

func.func @f(%a: f32, %c: vector<4xf32>) {
  // expected-error@+1 {{expected 16 result values for this operation but got 4}}
  %0 = amdgpu.mfma 32x32x2 %a * %a + %c blgp = none : f32, f32, vector<4xf32>
  return
}

// -----

func.func @f(%a: vector<4xi8>, %c: f32) {
  // expected-error@+1 {{expected i32 accumulator for integer sources}}
  %0 = amdgpu.dot %a * %a + %c : vector<4xi8>, vector<4xi8>, f32
  return
}
