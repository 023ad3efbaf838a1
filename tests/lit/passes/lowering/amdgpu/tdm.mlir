// RUN: barrierc opt %s --verify-roundtrip | filecheck %s --check-prefix=SYNTAX
// RUN: barrierc opt %s --convert-amdgpu-to-rocdl=chipset=gfx1250 --convert-arith-to-llvm --convert-func-to-llvm --reconcile-unrealized-casts | barrierc translate --to-llvmir | filecheck %s

!global = memref<4096xi32, 1>
!lds = memref<4096xi32, 3>
!barriers = memref<2x!amdgpu.ds_barrier_state, 3>
!fields = !llvm.struct<(ptr<3>, ptr<3>, i64, array<1 x i64>, array<1 x i64>)>
!base = !amdgpu.tdm_base<i32>

// Group 2 ends in tile_dim3, the 7, shifted by 16.
// SYNTAX: amdgpu.make_dma_descriptor %0 globalSize [10, 9, 8, 4] globalStride [288, 32, 4, 1] sharedSize [7, 3, 2, 4] :
// CHECK-LABEL: @fourth_dimension(
// CHECK: @llvm.amdgcn.tensor.store.from.lds({{.*}}, <4 x i32> <i32 9, i32 10, i32 288, i32 458752>, <4 x i32> zeroinitializer,
func.func @fourth_dimension(%words: vector<4xi32>) {
  %base = builtin.unrealized_conversion_cast %words : vector<4xi32> to !base
  %d = amdgpu.make_dma_descriptor %base globalSize [10, 9, 8, 4] globalStride [288, 32, 4, 1]
    sharedSize [7, 3, 2, 4] : !base -> !amdgpu.tdm_descriptor
  amdgpu.tensor_store_from_lds %d : !amdgpu.tdm_descriptor
  return
}

// Bit 21 follows earlyTimeout, not the presence of a mask.
// CHECK-LABEL: @early_timeout(
// CHECK: %[[BIT:.*]] = zext i1 %2 to i32
// CHECK-NEXT: shl i32 %[[BIT]], 21
// CHECK: call void @llvm.amdgcn.tensor.load.to.lds
// CHECK-NOT: , 21
// CHECK-NOT: 2097152
// CHECK: ret void
func.func @early_timeout(%words: vector<4xi32>, %mask: vector<16xi1>, %early: i1) {
  %base = builtin.unrealized_conversion_cast %words : vector<4xi32> to !base
  %with = amdgpu.make_dma_descriptor %base globalSize [64] globalStride [1] sharedSize [64]
    workgroupMask %mask earlyTimeout %early : !base -> !amdgpu.tdm_descriptor
  amdgpu.tensor_load_to_lds %with : !amdgpu.tdm_descriptor
  %without = amdgpu.make_dma_descriptor %base globalSize [64] globalStride [1] sharedSize [64]
    workgroupMask %mask : !base -> !amdgpu.tdm_descriptor
  amdgpu.tensor_load_to_lds %without : !amdgpu.tdm_descriptor
  return
}

// CHECK-LABEL: @bases(
// CHECK: insertelement <4 x i32> <i32 1, i32 poison, i32 poison, i32 poison>
// CHECK: insertelement <4 x i32> <i32 -2147483647, i32 poison, i32 poison, i32 poison>
// CHECK: insertelement <4 x i32> <i32 -1073741823, i32 poison, i32 poison, i32 poison>
func.func @bases(%g: !global, %l: !lds, %i: index) {
  %0 = amdgpu.make_dma_base %g[%i], %l[%i] : !global, !lds -> !base
  %1 = amdgpu.make_gather_dma_base %g[%i], %l[%i] : !global, !lds -> !amdgpu.tdm_gather_base<i32, i16>
  %2 = amdgpu.make_gather_dma_base %g[%i], %l[%i] : !global, !lds -> !amdgpu.tdm_gather_base<i32, i32>
  return
}

// SYNTAX: amdgpu.make_gather_dma_descriptor %0[%cst] globalSize [128, 64]
// CHECK-LABEL: @gather(
// CHECK: i32 3, i32 64, i32 0, i32 0>, <4 x i32> <i32 131073, i32 3, i32 poison, i32 poison>, <4 x i32> poison,
func.func @gather(%words: vector<4xi32>) {
  %base = builtin.unrealized_conversion_cast %words : vector<4xi32> to !amdgpu.tdm_gather_base<i32, i16>
  %rows = arith.constant dense<[1, 2, 3]> : vector<3xi16>
  %d = amdgpu.make_gather_dma_descriptor %base[%rows] globalSize [128, 64] globalStride [64, 1]
    sharedSize [3, 32] : !amdgpu.tdm_gather_base<i32, i16>, vector<3xi16> -> !amdgpu.tdm_descriptor
  amdgpu.tensor_load_to_lds %d : !amdgpu.tdm_descriptor
  return
}

// SYNTAX: atomicBarrier(%0[%arg2] : memref<2x!amdgpu.ds_barrier_state, 3>)
// CHECK-LABEL: @barrier(
// CHECK: store atomic i64 12884901891, ptr addrspace(3) %{{.*}} syncscope("workgroup") release, align 8
// CHECK: %[[ADDRESS:.*]] = ptrtoint ptr addrspace(3)
// CHECK-NEXT: lshr i32 %[[ADDRESS]], 3
// CHECK: call void @llvm.amdgcn.ds.atomic.async.barrier.arrive.b64(
// CHECK: %[[OLD:.*]] = call i64 @llvm.amdgcn.ds.atomic.barrier.arrive.rtn.b64(ptr addrspace(3) %{{.*}}, i64 2)
// CHECK: lshr i64 %[[OLD]], 32
// CHECK: and i32 %{{.*}}, 536870911
// CHECK: load atomic i64, ptr addrspace(3) %{{.*}} syncscope("workgroup") acquire, align 8
// CHECK: lshr i32 %{{.*}}, 29
// CHECK: trunc i32 %{{.*}} to i1
func.func @barrier(%words: vector<4xi32>, %fields: !fields, %i: index) {
  %bars = builtin.unrealized_conversion_cast %fields : !fields to !barriers
  %base = builtin.unrealized_conversion_cast %words : vector<4xi32> to !base
  %four = arith.constant 4 : i32
  %two = arith.constant 2 : i64
  amdgpu.ds_barrier_init %bars[%i], %four : !barriers, i32
  %d = amdgpu.make_dma_descriptor %base globalSize [64] globalStride [1] sharedSize [64]
    atomicBarrier(%bars[%i] : !barriers) : !base -> !amdgpu.tdm_descriptor
  amdgpu.ds_async_barrier_arrive %bars[%i] : !barriers
  %old = amdgpu.ds_barrier_arrive %bars[%i], %two : !barriers, i64 -> !amdgpu.ds_barrier_state
  %0 = amdgpu.ds_barrier_state_init_count %old : !amdgpu.ds_barrier_state -> i32
  %1 = amdgpu.ds_barrier_state_pending_count %old : !amdgpu.ds_barrier_state -> i32
  %now = amdgpu.ds_barrier_poll_state %bars[%i] : !barriers -> !amdgpu.ds_barrier_state
  %2 = amdgpu.ds_barrier_state_phase %now : !amdgpu.ds_barrier_state -> i32
  %3 = amdgpu.ds_barrier_state_phase_parity %now : !amdgpu.ds_barrier_state -> i1
  return
}
