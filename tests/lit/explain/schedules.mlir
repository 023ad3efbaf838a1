// RUN: barrierc explain %s --verify-diagnostics | filecheck %s

!global = memref<1024xf32, #gpu.address_space<global>>
!lds = memref<256xf32, #gpu.address_space<workgroup>>

func.func @barriers() {
  // CHECK: scheduling barrier non_mem_non_sideeffect|ldsdma (0x801)
  // CHECK: mfma_wmma yes, by non_mem_non_sideeffect
  // CHECK: vmem_read no
  // CHECK: ldsdma yes copies
  rocdl.sched.barrier non_mem_non_sideeffect|ldsdma
  // CHECK: scheduling barrier vmem_read (0x020)
  // CHECK: ldsdma no
  amdgpu.sched_barrier allow = vmem_read
  // CHECK: scheduling barrier all_ds (0x080)
  // CHECK: ldsdma yes, by all_ds
  rocdl.sched.barrier all_ds
  // CHECK: scheduling barrier none (0x000)
  // CHECK-NEXT: No instruction may cross.
  rocdl.sched.barrier none
  return
}

func.func @groups(%in: !global, %tile: !lds, %i: index) {
  %j = arith.addi %i, %i : index
  %x = memref.load %tile[%i] : !lds
  %y = vector.load %tile[%j] : !lds, vector<4xf32>
  %z = math.exp2 %x : f32
  // expected-note @+1 {{this LDS DMA op is not matched}}
  amdgpu.gather_to_lds async %in[%i], %tile[%i] : f32, !global, !lds

  // CHECK: scheduling group of 1 ds_read (0x100), id 0
  // CHECK-NEXT: The block has 2 matching ops, and the group takes 1.
  // CHECK: memref.load ds_read
  rocdl.sched.group.barrier ds_read, 1, 0
  // CHECK: scheduling group of 4 all_ds (0x080), id 0
  // CHECK-NEXT: The block has 3 matching ops, and the group takes 2.
  // CHECK: vector.load ds_read
  // CHECK-NEXT: amdgpu.gather_to_lds ldsdma
  rocdl.sched.group.barrier all_ds, 4, 0
  // CHECK: scheduling group of 1 ds_read (0x100), id 0
  // CHECK-NEXT: none is both above the group and free
  rocdl.sched.group.barrier ds_read, 1, 0
  // CHECK: scheduling group of -1 valu|ds_read|transcendental (0x502), id 1
  // CHECK: arith.addi valu or salu
  // CHECK-NEXT: memref.load ds_read
  // CHECK-NEXT: vector.load ds_read
  // CHECK-NEXT: math.exp2 transcendental
  rocdl.sched.group.barrier valu|ds_read|transcendental, -1, 1
  // CHECK: scheduling group of 1 vmem_read (0x020), id 2
  // CHECK-NEXT: No op of the block matches.
  // expected-warning @+1 {{no op of the block is in 'vmem_read', which leaves out LDS DMA ops}}
  rocdl.sched.group.barrier vmem_read, 1, 2
  rocdl.sched.barrier none
  // CHECK: scheduling group of 1 ldsdma (0x800), id 3
  // CHECK-NEXT: none is both above the group and free
  rocdl.sched.group.barrier ldsdma, 1, 3
  return
}
