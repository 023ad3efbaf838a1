// RUN: barrierc translate --to-llvmir %s | llc -mtriple=nvptx64 -mcpu=sm_80 -mattr=+ptx71 | filecheck %s
// REQUIRES: llvm

// The scoped intrinsic, which upstream always uses for a drop, would make llc abort.
gpu.module @ampere [#nvvm.target<chip = "sm_80">] {
  // CHECK: mbarrier.arrive_drop.shared.b64
  llvm.func @leave(%barrier: !llvm.ptr<3>) -> i64 {
    %state = nvvm.mbarrier.arrive_drop %barrier : !llvm.ptr<3> -> i64
    llvm.return %state : i64
  }
}
