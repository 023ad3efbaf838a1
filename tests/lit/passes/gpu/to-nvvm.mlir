// RUN: barrierc opt %s --convert-gpu-to-nvvm=has-redux | filecheck %s

!shared = memref<4xf32, #gpu.address_space<workgroup>>
!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">

gpu.module @m {
  // CHECK: llvm.mlir.global internal @__wg_memory_0() {addr_space = 3 : i32} : !llvm.array<4 x f32>
  // CHECK-NEXT: llvm.func @memory(%arg0: f32) attributes {gpu.kernel, gpu.known_block_size = array<i32: 4, 1, 1>, nvvm.kernel, nvvm.maxntid = array<i32: 4, 1, 1>}
  // CHECK: llvm.alloca %{{.*}} x f32
  // CHECK: nvvm.read.ptx.sreg.tid.x range <i32, 0, 4> : i32
  // CHECK: nvvm.barrier
  // CHECK: llvm.mlir.addressof @__dynamic_shmem__0
  gpu.func @memory(%x: f32) workgroup(%w: !shared) private(%p: memref<f32, #gpu.address_space<private>>)
      kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
    %i = gpu.thread_id x
    memref.store %x, %w[%i] : !shared
    gpu.barrier
    %byte = arith.constant 1 : i8
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    memref.store %byte, %bytes[%i] : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.return
  }

  // Shuffling up reaches down to lane 0, however few lanes take part.
  // CHECK-LABEL: llvm.func @shuffle_up
  // CHECK: %[[LOWEST:.*]] = llvm.mlir.constant(0 : i32)
  // CHECK-NEXT: nvvm.shfl.sync up %{{.*}}, %arg0, %arg1, %[[LOWEST]] : f32 -> f32
  gpu.func @shuffle_up(%x: f32, %offset: i32, %width: i32) -> f32 {
    %r, %valid = gpu.shuffle up %x, %offset, %width : f32
    gpu.return %r : f32
  }

  // CHECK-LABEL: llvm.func @lanes
  // CHECK: nvvm.vote.sync ballot
  // CHECK: nvvm.redux.sync max
  // CHECK: nvvm.barrier id = %{{.*}} number_of_threads =
  gpu.func @lanes(%p: i1, %warps: i32) -> i32 {
    %mask = gpu.ballot %p : i32
    %most = gpu.subgroup_reduce maxsi %mask uniform : (i32) -> i32
    %barrier = gpu.initialize_named_barrier %warps : i32 -> !gpu.named_barrier
    gpu.barrier named(%barrier : !gpu.named_barrier)
    gpu.return %most : i32
  }

  // In a loop, a third barrier keeps the next round from overwriting the result.
  // CHECK-LABEL: llvm.func @repeated_reduction
  // CHECK-COUNT-2: nvvm.barrier
  // CHECK: llvm.load
  // CHECK-NEXT: nvvm.barrier
  gpu.func @repeated_reduction(%x: f32, %again: i1) kernel {
    cf.br ^loop(%x : f32)
  ^loop(%value: f32):
    %sum = gpu.all_reduce add %value uniform {} : (f32) -> f32
    cf.cond_br %again, ^loop(%sum : f32), ^end
  ^end:
    gpu.return
  }

  // vprintf reads four bytes for each %d.
  // CHECK-LABEL: llvm.func @report
  // CHECK: llvm.alloca %{{.*}} x !llvm.struct<(i32, f64)>
  // CHECK: llvm.call @vprintf
  // CHECK: llvm.call @__assertfail
  gpu.func @report(%small: i8, %x: f32, %ok: i1) {
    gpu.printf "%d %f\n", %small, %x : i8, f32
    cf.assert %ok, "not ok"
    gpu.return
  }

  // CHECK-LABEL: llvm.func @library
  // CHECK: llvm.call @__nv_fast_expf
  // CHECK: llvm.call @__nv_sincosf
  gpu.func @library(%x: f32) -> f32 {
    %e = math.exp %x fastmath<afn> : f32
    %sin, %cos = math.sincos %e : f32
    gpu.return %cos : f32
  }

  // CHECK-LABEL: llvm.func @matrices
  // CHECK: nvvm.wmma.load {{.*}} frag = #nvvm.mma_frag<a>, k = 16 : i32, layout = #nvvm.mma_layout<col>
  // CHECK: nvvm.wmma.mma {{.*}} {eltypeA = #nvvm.mma_type<f16>, eltypeB = #nvvm.mma_type<f32>
  // CHECK-COUNT-8: llvm.fsub
  // CHECK: nvvm.wmma.store
  gpu.func @matrices(%in: memref<256xf16>, %out: memref<256xf32>, %i: index, %x: f32, %b: !b) {
    %a = gpu.subgroup_mma_load_matrix %in[%i] {leadDimension = 16 : index, transpose} : memref<256xf16> -> !a
    %c = gpu.subgroup_mma_constant_matrix %x : !c
    %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
    %e = gpu.subgroup_mma_elementwise subf %d, %c : (!c, !c) -> !c
    gpu.subgroup_mma_store_matrix %e, %out[%i] {leadDimension = 16 : index} : !c, memref<256xf32>
    gpu.return
  }
}
