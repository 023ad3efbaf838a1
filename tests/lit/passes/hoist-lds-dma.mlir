// RUN: barrierc opt %s --rocdl-hoist-lds-dma | filecheck %s

!global = memref<1024xf32, #gpu.address_space<global>>
!lds = memref<256xf32, #gpu.address_space<workgroup>>
!barrier = memref<!amdgpu.ds_barrier_state, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // CHECK-LABEL: @masks
  // CHECK-NEXT: rocdl.sched.barrier vmem_read|vmem_write|ds_read|ds_write
  // CHECK-NEXT: amdgpu.gather_to_lds
  // CHECK-NEXT: rocdl.sched.barrier all_ds
  gpu.func @masks(%in: !global, %i: index, %x: f32) workgroup(%a: !lds) kernel {
    rocdl.sched.barrier vmem_read|vmem_write|ds_read|ds_write
    rocdl.sched.barrier all_ds
    amdgpu.sched_barrier allow = all_vmem
    %square = arith.mulf %x, %x : f32
    rocdl.sched.group.barrier vmem_read, 1, 0
    rocdl.sched.barrier non_mem_non_sideeffect|ldsdma
    amdgpu.gather_to_lds async %in[%i], %a[%i] : f32, !global, !lds
    gpu.return
  }

  // A group that could hold the copy would start to do so.
  // CHECK-LABEL: @group
  // CHECK-NEXT: rocdl.sched.group.barrier ldsdma
  // CHECK-NEXT: amdgpu.gather_to_lds
  gpu.func @group(%in: !global, %i: index) workgroup(%a: !lds) kernel {
    rocdl.sched.group.barrier ldsdma, 1, 0
    amdgpu.gather_to_lds async %in[%i], %a[%i] : f32, !global, !lds
    gpu.return
  }

  // CHECK-LABEL: @operands
  // CHECK-NEXT: arith.addi
  // CHECK-NEXT: amdgpu.gather_to_lds async
  // CHECK-NEXT: amdgpu.gather_to_lds %
  // CHECK-NEXT: arith.muli
  gpu.func @operands(%in: !global, %i: index) workgroup(%a: !lds, %b: !lds) kernel {
    %j = arith.addi %i, %i : index
    %k = arith.muli %i, %i : index
    amdgpu.gather_to_lds async %in[%j], %a[%i] : f32, !global, !lds
    amdgpu.gather_to_lds %in[%i], %b[%i] : f32, !global, !lds
    gpu.return
  }

  // CHECK-LABEL: @aliases
  // CHECK: vector.load
  // CHECK-NEXT: amdgpu.gather_to_lds
  // CHECK-NEXT: scf.for
  gpu.func @aliases(%in: !global, %i: index, %x: f32) workgroup(%a: !lds, %b: !lds) kernel {
    %view = memref.cast %a : !lds to memref<?xf32, #gpu.address_space<workgroup>>
    %v = vector.load %view[%i] : memref<?xf32, #gpu.address_space<workgroup>>, vector<4xf32>
    scf.for %n = %i to %i step %i {
      memref.store %x, %b[%n] : !lds
    }
    amdgpu.gather_to_lds async %in[%i], %a[%i] : f32, !global, !lds
    gpu.return
  }

  // An ordinary load shares the counter of gfx9's copies, but not that of gfx1250's.
  // CHECK-LABEL: @counters
  // CHECK-NEXT: amdgpu.global_load_async_to_lds
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: amdgpu.gather_to_lds
  gpu.func @counters(%in: !global, %i: index) workgroup(%a: !lds, %b: !lds) kernel {
    %x = memref.load %in[%i] : !global
    amdgpu.gather_to_lds async %in[%i], %a[%i] : f32, !global, !lds
    amdgpu.global_load_async_to_lds %in[%i], %b[%i] : f32, !global, !lds
    gpu.return
  }

  // CHECK-LABEL: @arguments
  // CHECK-NEXT: memref.store %{{.*}}, %arg1
  // CHECK-NEXT: amdgpu.global_load_async_to_lds
  // CHECK-NEXT: memref.store %{{.*}}, %arg2
  gpu.func @arguments(%in: !global {llvm.noalias}, %any: !global, %apart: !global {llvm.noalias},
                      %i: index, %x: f32) workgroup(%a: !lds) kernel {
    memref.store %x, %any[%i] : !global
    memref.store %x, %apart[%i] : !global
    amdgpu.global_load_async_to_lds %in[%i], %a[%i] : f32, !global, !lds
    gpu.return
  }

  // A copy that arrives at a barrier tells others that the accesses above it are done.
  // CHECK-LABEL: @tensors
  // CHECK: atomicBarrier
  // CHECK-NEXT: amdgpu.make_dma_descriptor
  // CHECK-NEXT: amdgpu.tensor_load_to_lds
  // CHECK-NEXT: memref.load
  // CHECK-NEXT: amdgpu.tensor_load_to_lds
  // CHECK-NEXT: rocdl.sched.barrier
  gpu.func @tensors(%in: !global, %i: index) workgroup(%a: !lds, %b: !lds, %full: !barrier) kernel {
    %base = amdgpu.make_dma_base %in[%i], %a[%i] : !global, !lds -> !amdgpu.tdm_base<f32>
    %arriving = amdgpu.make_dma_descriptor %base globalSize [64] globalStride [1] sharedSize [64]
      atomicBarrier(%full[] : !barrier) : !amdgpu.tdm_base<f32> -> !amdgpu.tdm_descriptor
    %quiet = amdgpu.make_dma_descriptor %base globalSize [64] globalStride [1] sharedSize [64]
      : !amdgpu.tdm_base<f32> -> !amdgpu.tdm_descriptor
    %x = memref.load %b[%i] : !lds
    rocdl.sched.barrier ldsdma
    amdgpu.tensor_load_to_lds %quiet : !amdgpu.tdm_descriptor
    amdgpu.tensor_load_to_lds %arriving : !amdgpu.tdm_descriptor
    gpu.return
  }
}

llvm.mlir.global internal @first() {addr_space = 3 : i32} : !llvm.array<64 x f32>
llvm.mlir.global internal @second() {addr_space = 3 : i32} : !llvm.array<64 x f32>
llvm.mlir.global external @dynamic() {addr_space = 3 : i32} : !llvm.array<0 x f32>
llvm.mlir.global external @also_dynamic() {addr_space = 3 : i32} : !llvm.array<0 x f32>

// CHECK-LABEL: @lowered
// CHECK: llvm.extractvalue
// CHECK-NEXT: rocdl.global.load.async.lds
// CHECK-NEXT: llvm.load
// CHECK-NEXT: rocdl.mfma
llvm.func @lowered(%in: !llvm.ptr<1>, %sum: vector<4xf32>) {
  %a = llvm.mlir.addressof @first : !llvm.ptr<3>
  %b = llvm.mlir.addressof @second : !llvm.ptr<3>
  %blank = llvm.mlir.poison : !llvm.struct<(ptr<3>, ptr<3>)>
  %half = llvm.insertvalue %a, %blank[0] : !llvm.struct<(ptr<3>, ptr<3>)>
  %pair = llvm.insertvalue %b, %half[1] : !llvm.struct<(ptr<3>, ptr<3>)>
  %to = llvm.extractvalue %pair[0] : !llvm.struct<(ptr<3>, ptr<3>)>
  %x = llvm.load %b : !llvm.ptr<3> -> f32
  %y = rocdl.mfma.f32.16x16x4f32 %x, %x, %sum, 0, 0, none : (f32, f32, vector<4xf32>) -> vector<4xf32>
  rocdl.global.load.async.lds %in, %to, 4, 0, 0 : !llvm.ptr<1>, !llvm.ptr<3>
  llvm.return
}

// CHECK-LABEL: @dynamic_memory
// CHECK: llvm.load
// CHECK-NEXT: rocdl.global.load.async.lds
llvm.func @dynamic_memory(%in: !llvm.ptr<1>) {
  %a = llvm.mlir.addressof @dynamic : !llvm.ptr<3>
  %b = llvm.mlir.addressof @also_dynamic : !llvm.ptr<3>
  %x = llvm.load %b : !llvm.ptr<3> -> f32
  rocdl.global.load.async.lds %in, %a, 4, 0, 0 : !llvm.ptr<1>, !llvm.ptr<3>
  llvm.return
}
