// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx1250 --split-input-file --verify-diagnostics
// Input that verifies, but that no instruction can carry out as written.

func.func @f(%base: !amdgpu.tdm_base<i32>) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_dma_descriptor'}}
  // expected-error@+1 {{tile_dim1 must be from 0 to 65535, but is 65540}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 1] sharedSize [65540, 8] : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<i32>) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_dma_descriptor'}}
  // expected-error@+1 {{tensor_dim0 must be from 0 to 4294967295, but is 4294967296}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 4294967296] globalStride [8, 1] sharedSize [8, 8] : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<i32>) {
  %c = arith.constant -8 : index
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_dma_descriptor'}}
  // expected-error@+1 {{stride0 must be from 0 to 281474976710655, but is -8}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [%c, 1] sharedSize [8, 8] : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<i32>, %n: i32) {
  %c = arith.constant 24 : i32
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_dma_descriptor'}}
  // expected-error@+1 {{pad_interval must be a power of two from 2 to 256, but is 24}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 1] sharedSize [8, 8] padShared(%n every %c) : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<i32>, %n: i32) {
  %c = arith.constant 129 : i32
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_dma_descriptor'}}
  // expected-error@+1 {{pad_amount must be from 1 to 128, but is 129}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 1] sharedSize [8, 8] padShared(%c every %n) : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<i32>, %i: index, %n: i32) {
  %c = arith.constant 0 : index
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_dma_descriptor'}}
  // expected-error@+1 {{iteration_count must be from 1 to 256, but is 0}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [8, 8] globalStride [8, 1] sharedSize [8, 8] iterate %i, %n, %c : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_base<i32>, %i: index, %n: i32) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_dma_descriptor'}}
  // expected-error@+1 {{can iterate only over tiles of rank at most 3}}
  %0 = amdgpu.make_dma_descriptor %base globalSize [2, 2, 2, 2] globalStride [8, 4, 2, 1] sharedSize [2, 2, 2, 2] iterate %i, %n, %i : !amdgpu.tdm_base<i32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%base: !amdgpu.tdm_gather_base<i32, i32>, %rows: vector<2xi32>, %i: index, %n: i32) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_gather_dma_descriptor'}}
  // expected-error@+1 {{cannot iterate in gather mode}}
  %0 = amdgpu.make_gather_dma_descriptor %base[%rows] globalSize [8, 8] globalStride [8, 1] sharedSize [2, 8] iterate %i, %n, %i : !amdgpu.tdm_gather_base<i32, i32>, vector<2xi32> -> !amdgpu.tdm_descriptor
  return
}

// -----

func.func @f(%g: memref<i8, 1>, %l: memref<i8, 3>) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.make_dma_base'}}
  // expected-error@+1 {{result's element type 'i16' differs in size from the memrefs' 'i8'}}
  %0 = amdgpu.make_dma_base %g[], %l[] : memref<i8, 1>, memref<i8, 3> -> !amdgpu.tdm_base<i16>
  return
}

// -----

func.func @f(%b: memref<!amdgpu.ds_barrier_state, 3>) {
  %c = arith.constant 0 : i32
  // expected-error@+2 {{failed to legalize operation 'amdgpu.ds_barrier_init'}}
  // expected-error@+1 {{participants must be from 1 to 536870912, but is 0}}
  amdgpu.ds_barrier_init %b[], %c : memref<!amdgpu.ds_barrier_state, 3>, i32
  return
}

// -----

func.func @f(%m: memref<64xi4>, %i: i32) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.raw_buffer_load'}}
  // expected-error@+1 {{cannot address elements of less than a byte}}
  %0 = amdgpu.raw_buffer_load %m[%i] : memref<64xi4>, i32 -> vector<8xi4>
  return
}

// -----

func.func @f(%m: memref<64xf32>, %i: i32) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.raw_buffer_load'}}
  // expected-error@+1 {{must be no more than 128 bits}}
  %0 = amdgpu.raw_buffer_load %m[%i] : memref<64xf32>, i32 -> vector<8xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.swizzle_bitmode'}}
  // expected-error@+1 {{and_mask must be from 0 to 31, but is 32}}
  %0 = amdgpu.swizzle_bitmode %x 32 0 0 : f32
  return
}

// -----

func.func @f(%x: vector<4xf8E5M2>) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.ext_packed_fp8'}}
  // expected-error@+1 {{index must be less than 2}}
  %0 = amdgpu.ext_packed_fp8 %x[2] : vector<4xf8E5M2> to vector<2xf32>
  return
}

// -----

func.func @f(%a: vector<128xf4E2M1FN>, %b: vector<64xf8E5M2>, %s: vector<4xf8E8M0FNU>, %c: vector<16xf32>) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.scaled_wmma'}}
  // expected-error@+1 {{both sources must be f4E2M1FN}}
  %0 = amdgpu.scaled_wmma 32x16x128 (%s * %a) * (%s * %b) + %c {a_first_scale_lane = 0 : i32, b_first_scale_lane = 0 : i32} : vector<4xf8E8M0FNU>, vector<128xf4E2M1FN>, vector<4xf8E8M0FNU>, vector<64xf8E5M2>, vector<16xf32>
  return
}

// -----

func.func @f(%x: vector<2x2xf8E5M2>) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.ext_packed_fp8'}}
  // expected-error@+1 {{cannot be lowered with the type 'vector<2x2xf8E5M2>'}}
  %0 = amdgpu.ext_packed_fp8 %x[0] : vector<2x2xf8E5M2> to f32
  return
}

// -----

func.func @f(%x: vector<100000000xi32>) {
  // expected-error@+2 {{failed to legalize operation 'amdgpu.swizzle_bitmode'}}
  // expected-error@+1 {{cannot be lowered with the type 'vector<100000000xi32>'}}
  %0 = amdgpu.swizzle_bitmode %x 1 2 4 : vector<100000000xi32>
  return
}
