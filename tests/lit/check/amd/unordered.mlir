// What a wave does not keep in order with its own earlier work, unless it waits.
// RUN: barrierc check %s --target gfx1250 --block 32 | filecheck %s
// RUN: sed '/wait ds(0)/d' %s | not barrierc check --target gfx1250 --block 32 2>&1 | filecheck %s --check-prefix=TDM
// RUN: sed '/the.first.load/d' %s | not barrierc check --target gfx1250 --block 32 2>&1 | filecheck %s --check-prefix=LOADS
// RUN: sed -e '/wait ds(0)/d' -e 's/memref.store %x,/memref.load/' -e 's/tensor_store_from/tensor_load_to/' %s \
// RUN:   | barrierc check --target gfx1250 --block 32 | filecheck %s --check-prefix=READ

// READ: assumed: a TDM transfer does not pass the LDS loads of its own wave
// CHECK: unordered: clean
// TDM: error: race: {{.*}} a TDM transfer can pass the LDS stores of its own wave
// LOADS: error: race: wave 0's async load writes %tile[0], which wave 0's async load writes

!data = memref<32xf32, #gpu.address_space<global>>
!lds = memref<32xf32, #gpu.address_space<workgroup>>
func.func @unordered(%data: !data, %tile: !lds, %x: f32) {
  %c0 = arith.constant 0 : index
  %thread = gpu.thread_id x
  memref.store %x, %tile[%thread] : !lds
  amdgpu.memory_counter_wait ds(0)
  %base = amdgpu.make_dma_base %data[%c0], %tile[%c0] : !data, !lds -> !amdgpu.tdm_base<f32>
  %descriptor = amdgpu.make_dma_descriptor %base globalSize [32] globalStride [1] sharedSize [32]
      : !amdgpu.tdm_base<f32> -> !amdgpu.tdm_descriptor
  amdgpu.tensor_store_from_lds %descriptor : !amdgpu.tdm_descriptor
  amdgpu.memory_counter_wait tensor(0)
  amdgpu.global_load_async_to_lds %data[%thread], %tile[%thread] : f32, !data, !lds
  rocdl.s.wait.asynccnt 0 // for the first load
  amdgpu.global_load_async_to_lds %data[%c0], %tile[%thread] : f32, !data, !lds
  rocdl.s.wait.asynccnt 0
  return
}
