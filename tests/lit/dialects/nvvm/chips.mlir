// RUN: not barrierc opt %s --split-input-file 2>&1 | filecheck %s

// The same op needs a later chip once it has a count.
gpu.module @ampere [#nvvm.target<chip = "sm_80">] {
  llvm.func @arrive(%barrier: !llvm.ptr<3>, %count: i32) {
    %0 = nvvm.mbarrier.arrive %barrier : !llvm.ptr<3> -> i64
    // CHECK: chips.mlir:9:10: error: 'nvvm.mbarrier.arrive' op is not supported on sm_80
    // CHECK: help: as written, it needs sm_90 or later
    %1 = nvvm.mbarrier.arrive %barrier, %count : !llvm.ptr<3> -> i64
    llvm.return
  }
}

// -----

// A later chip does not inherit what is special to an architecture, but a family shares its own.
gpu.module @blackwell [#nvvm.target<chip = "sm_103a">] {
  llvm.func @fences() {
    nvvm.tcgen05.fence <before>
    // CHECK: error: 'nvvm.wgmma.fence.aligned' op is not supported on sm_103a
    // CHECK: help: as written, it needs sm_90a
    nvvm.wgmma.fence.aligned
    llvm.return
  }
}

// -----

// CHECK: gpu.module @unchecked
gpu.module @unchecked [#nvvm.target<chip = "sm_70", verifyTarget = false>] {
  llvm.func @wait() {
    nvvm.cluster.wait
    llvm.return
  }
}
