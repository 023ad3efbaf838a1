// RUN: barrierc opt %s --convert-gpu-to-rocdl='chipset=gfx1250 runtime=HIP' --mlir-print-local-scope | filecheck %s
// RUN: not barrierc opt %s --convert-gpu-to-rocdl='chipset=gfx942 runtime=OpenCL' 2>&1 | filecheck %s --check-prefix=OLD

// CHECK: gpu.module @m attributes {llvm.data_layout = "e-p:64:64-{{.*}}-A5-G1-ni:7:8:9"}
gpu.module @m {
  // CHECK: llvm.func @ids({{.*}} rocdl.flat_work_group_size = "128,128", rocdl.kernel, rocdl.reqd_work_group_size = array<i32: 64, 2, 1>}
  // CHECK: rocdl.workitem.id.y range <i32, 0, 2>
  // CHECK: llvm.call @__ockl_get_num_groups
  // CHECK: rocdl.wave.id
  // CHECK: llvm.call @__ockl_printf_append_args
  gpu.func @ids() kernel attributes {known_block_size = array<i32: 64, 2, 1>} {
    %y = gpu.thread_id y
    %blocks = gpu.grid_dim x
    %wave = gpu.subgroup_id : index
    gpu.printf "%ld %ld %ld", %y, %blocks, %wave : index, index, index
    gpu.return
  }

  // CHECK-LABEL: llvm.func @barriers
  // CHECK: llvm.fence syncscope("workgroup") release {llvm.mmra = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">}
  // CHECK-NEXT: rocdl.s.barrier.signal id = -1
  // CHECK-NEXT: rocdl.s.barrier.wait id = -1
  // CHECK-NEXT: llvm.fence syncscope("workgroup") acquire
  // CHECK: rocdl.s.barrier.init %{{.*}} member_cnt = 2
  // CHECK: rocdl.s.barrier.join
  // OLD: error: 'gpu.initialize_named_barrier' op named barriers require gfx12+
  gpu.func @barriers() {
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    %two = arith.constant 2 : i32
    %barrier = gpu.initialize_named_barrier %two : i32 -> !gpu.named_barrier
    gpu.barrier named(%barrier : !gpu.named_barrier) memfence []
    gpu.return
  }

  // A lane whose source lies below its group has no valid result.
  // CHECK-LABEL: llvm.func @shuffle_up
  // CHECK: rocdl.ds_bpermute
  // CHECK: %[[VALID:.*]] = llvm.icmp "sge"
  // CHECK-NEXT: llvm.return %[[VALID]]
  gpu.func @shuffle_up(%x: f16, %offset: i32, %width: i32) -> i1 {
    %r, %valid = gpu.shuffle up %x, %offset, %width : f16
    gpu.return %valid : i1
  }

  // CHECK-LABEL: llvm.func @fixed_distances
  // CHECK: rocdl.ds_swizzle
  // CHECK: rocdl.permlane16.swap
  // CHECK: rocdl.ds_bpermute
  gpu.func @fixed_distances(%x: i32) -> i32 {
    %c2 = arith.constant 2 : i32
    %c16 = arith.constant 16 : i32
    %c32 = arith.constant 32 : i32
    %wave = arith.constant 64 : i32
    %0:2 = gpu.shuffle xor %x, %c2, %wave : i32
    %1:2 = gpu.shuffle xor %0#0, %c16, %wave : i32
    %2:2 = gpu.shuffle xor %1#0, %c32, %wave : i32
    gpu.return %2#0 : i32
  }

  // Three groups of lanes are no power of two, so the shuffles keep their full width.
  // CHECK-LABEL: llvm.func @reduction
  // CHECK: rocdl.ds_bpermute
  // CHECK: %[[PARTNER:.*]] = llvm.xor
  // CHECK-NEXT: %[[ACTIVE:.*]] = llvm.icmp "slt" %[[PARTNER]]
  // CHECK-NEXT: llvm.cond_br %[[ACTIVE]]
  gpu.func @reduction(%x: i32) -> i32 attributes {known_block_size = array<i32: 96, 1, 1>} {
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    gpu.return %sum : i32
  }

  // CHECK-LABEL: llvm.func @lanes
  // CHECK: rocdl.ballot
  // CHECK: rocdl.readfirstlane
  // CHECK: llvm.intr.trap
  gpu.func @lanes(%p: i1) -> i32 {
    %mask = gpu.ballot %p : i32
    %first = gpu.subgroup_broadcast %mask, first_active_lane : i32
    cf.assert %p, "must hold"
    gpu.return %first : i32
  }
}
