// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc opt %s --mlir-print-op-generic | barrierc opt | filecheck %s

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">

module attributes {gpu.container_module} {
  // CHECK: gpu.module @device<#gpu.select_object<0 : i64>> [#nvvm.target<chip = "sm_90">] {
  gpu.module @device <#gpu.select_object<0>> [#nvvm.target<chip = "sm_90">] {
    // CHECK: gpu.func @ids(%arg0: f32) workgroup(%arg1 : memref<4xf32, 3> {llvm.align = 8 : i64}) private(%arg2 : memref<f32>) kernel {
    gpu.func @ids(%x: f32) workgroup(%w: memref<4xf32, 3> {llvm.align = 8}) private(%p: memref<f32>) kernel {
      // CHECK-NEXT: %thread_id_x = gpu.thread_id x upper_bound 64
      // CHECK-NEXT: %block_dim_y = gpu.block_dim y
      // CHECK-NEXT: %block_id_z = gpu.block_id z
      // CHECK-NEXT: %grid_dim_x = gpu.grid_dim x
      // CHECK-NEXT: %global_id_x = gpu.global_id x
      // CHECK-NEXT: %cluster_id_x = gpu.cluster_id x
      // CHECK-NEXT: %cluster_dim_x = gpu.cluster_dim x
      // CHECK-NEXT: %cluster_block_id_x = gpu.cluster_block_id x
      // CHECK-NEXT: %cluster_dim_blocks_x = gpu.cluster_dim_blocks x
      // CHECK-NEXT: gpu.lane_id
      // CHECK-NEXT: gpu.subgroup_id upper_bound 2 : index
      // CHECK-NEXT: gpu.subgroup_size : index
      // CHECK-NEXT: gpu.num_subgroups : index
      // CHECK-NEXT: gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      // CHECK-NEXT: gpu.printf "x is %f\0A", %arg0 : f32
      %0 = gpu.thread_id x upper_bound 64
      %1 = gpu.block_dim y
      %2 = gpu.block_id z
      %3 = gpu.grid_dim x
      %4 = gpu.global_id x
      %5 = gpu.cluster_id x
      %6 = gpu.cluster_dim x
      %7 = gpu.cluster_block_id x
      %8 = gpu.cluster_dim_blocks x
      %9 = gpu.lane_id
      %10 = gpu.subgroup_id upper_bound 2 : index
      %11 = gpu.subgroup_size : index
      %12 = gpu.num_subgroups : index
      %13 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "x is %f\n", %x : f32
      gpu.return
    }

    // CHECK: gpu.func @together
    gpu.func @together(%n: i32, %p: i1, %lane: index, %v: vector<1xf32>) -> i32 {
      // CHECK-NEXT: %0 = gpu.initialize_named_barrier %arg0 : i32 -> !gpu.named_barrier
      // CHECK-NEXT: gpu.barrier named(%0 : !gpu.named_barrier)
      // CHECK-NEXT: gpu.barrier memfence [#gpu.address_space<global>] scope <cluster>
      // CHECK-NEXT: %shuffleResult, %valid = gpu.shuffle down %arg0, %arg0, %arg0 : i32
      // CHECK-NEXT: %rotateResult, %valid_0 = gpu.rotate %arg0, 3, 8 : i32
      // CHECK-NEXT: gpu.ballot %arg1 : i64
      // CHECK-NEXT: gpu.subgroup_broadcast %arg0, specific_lane %arg0 : i32
      // CHECK-NEXT: gpu.subgroup_reduce minui %arg0 uniform cluster(size = 8, stride = 2) : (i32) -> i32
      // CHECK-NEXT: gpu.all_reduce %arg0 {
      // CHECK: gpu.yield %arg5 : i32
      // CHECK: gpu.warp_execute_on_lane_0(%arg2)[16] args(%arg3 : vector<1xf32>) -> (vector<1xf32>) {
      %barrier = gpu.initialize_named_barrier %n : i32 -> !gpu.named_barrier
      gpu.barrier named(%barrier : !gpu.named_barrier)
      gpu.barrier scope <cluster> memfence [#gpu.address_space<global>]
      %0:2 = gpu.shuffle down %n, %n, %n : i32
      %1:2 = gpu.rotate %n, 3, 8 : i32
      %2 = gpu.ballot %p : i64
      %3 = gpu.subgroup_broadcast %n, specific_lane %n : i32
      %4 = gpu.subgroup_reduce minui %n uniform cluster(size = 8, stride = 2) : (i32) -> i32
      %5 = gpu.all_reduce %n {
      ^bb0(%left: i32, %right: i32):
        gpu.yield %right : i32
      } : (i32) -> i32
      %6 = gpu.warp_execute_on_lane_0(%lane)[16] args(%v : vector<1xf32>) -> vector<1xf32> {
      ^bb0(%whole: vector<16xf32>):
        gpu.yield %whole : vector<16xf32>
      }
      gpu.return %5 : i32
    }

    // CHECK: gpu.func @matrices
    gpu.func @matrices(%in: memref<256xf16>, %out: memref<256xf32>, %i: index, %x: f32, %b: !b) {
      // CHECK-NEXT: gpu.subgroup_mma_load_matrix %arg0[%arg2] {leadDimension = 16 : index} : memref<256xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
      // CHECK-NEXT: gpu.subgroup_mma_constant_matrix %arg3 : !gpu.mma_matrix<16x16xf32, "COp">
      // CHECK-NEXT: gpu.subgroup_mma_compute %0, %arg4, %1 {b_transpose} :
      // CHECK-NEXT: gpu.subgroup_mma_elementwise mulf %2, %1 :
      // CHECK-NEXT: gpu.subgroup_mma_extract_thread_local %3[%arg2] :
      // CHECK-NEXT: gpu.subgroup_mma_insert_thread_local %4, %1[%arg2] :
      // CHECK-NEXT: gpu.subgroup_mma_store_matrix %5, %arg1[%arg2] {leadDimension = 16 : index, transpose} :
      %a = gpu.subgroup_mma_load_matrix %in[%i] {leadDimension = 16 : index} : memref<256xf16> -> !a
      %c = gpu.subgroup_mma_constant_matrix %x : !c
      %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !a, !b -> !c
      %e = gpu.subgroup_mma_elementwise mulf %d, %c : (!c, !c) -> !c
      %f = gpu.subgroup_mma_extract_thread_local %e[%i] : !c -> f32
      %g = gpu.subgroup_mma_insert_thread_local %f, %c[%i] : f32, !c -> !c
      gpu.subgroup_mma_store_matrix %g, %out[%i] {leadDimension = 16 : index, transpose} : !c, memref<256xf32>
      gpu.return
    }
  }

  // CHECK: gpu.binary @built [#gpu.object<#rocdl.target, kernels = <[#gpu.kernel_metadata<"a", () -> ()>, #gpu.kernel_metadata<"b", () -> (), metadata = {lds}>]>, bin = "code">]
  gpu.binary @built [#gpu.object<#rocdl.target, kernels = #gpu.kernel_table<[
    #gpu.kernel_metadata<"b", () -> (), metadata = {lds}>, #gpu.kernel_metadata<"a", () -> ()>]>, bin = "code">]

  // CHECK: func.func @host
  // CHECK-SAME: {dim = #gpu.loop_dim_map<processor = thread_y, map = (d0) -> (d0), bound = (d0) -> (d0)>, on = [#gpu.warp<linear_dim_1>, #gpu.mask<15>]}
  func.func @host(%n: index, %bytes: i32, %x: f32, %any: memref<*xf32>, %stream: !llvm.ptr) attributes {
      on = [#gpu.warp<linear_dim_1>, #gpu.mask<0xf>],
      dim = #gpu.loop_dim_map<processor = thread_y, map = (i) -> (i), bound = (i) -> (i)>} {
    // CHECK-NEXT: gpu.set_default_device %arg1
    // CHECK-NEXT: gpu.host_register %arg3 : memref<*xf32>
    // CHECK-NEXT: gpu.host_unregister %arg3 : memref<*xf32>
    // CHECK-NEXT: %0 = gpu.wait async
    // CHECK-NEXT: %memref, %asyncToken = gpu.alloc async [%0] (%arg0) : memref<?xf32>
    // CHECK-NEXT: gpu.memset [%asyncToken] %memref, %arg2 : memref<?xf32>, f32
    // CHECK-NEXT: gpu.memcpy %memref, %memref : memref<?xf32>, memref<?xf32>
    // CHECK-NEXT: gpu.dealloc %memref : memref<?xf32>
    // CHECK-NEXT: %1 = gpu.launch_func async [%0] @device::@ids blocks in (%arg0, %arg0, %arg0) threads in (%arg0, %arg0, %arg0) dynamic_shared_memory_size %arg1 args(%arg2 : f32)
    // CHECK-NEXT: gpu.launch <%arg4 : !llvm.ptr> clusters(%arg17, %arg18, %arg19) in (%arg20 = %arg0, %arg21 = %arg0, %arg22 = %arg0) blocks(%arg5,
    // CHECK-SAME: function(@named) cooperative workgroup(%arg23 : memref<2xf32, 3>) {
    // CHECK-NEXT: gpu.terminator
    gpu.set_default_device %bytes
    gpu.host_register %any : memref<*xf32>
    gpu.host_unregister %any : memref<*xf32>
    %start = gpu.wait async
    %m, %made = gpu.alloc async [%start] (%n) : memref<?xf32>
    gpu.memset [%made] %m, %x : memref<?xf32>, f32
    gpu.memcpy %m, %m : memref<?xf32>, memref<?xf32>
    gpu.dealloc %m : memref<?xf32>
    %done = gpu.launch_func async [%start] @device::@ids blocks in (%n, %n, %n) threads in (%n, %n, %n)
        dynamic_shared_memory_size %bytes args(%x : f32)
    gpu.launch <%stream : !llvm.ptr> clusters(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
        blocks(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) threads(%o, %p, %q) in (%r = %n, %s = %n, %t = %n)
        function(@named) cooperative workgroup(%w : memref<2xf32, 3>) {
      gpu.terminator
    }
    return
  }
}
