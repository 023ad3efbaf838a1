// Nothing keeps the first warp from ending a second phase before the other has seen the first.
// RUN: not barrierc check %s --block 64 2>&1 | filecheck %s

// CHECK: error: barrier-misuse: this wait can be lapped: phase 1 of {{.*}} can end before thread 32 has seen it begin

!group = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
func.func @runs_ahead() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %even = arith.constant false
  %tid = gpu.thread_id x
  %first = arith.cmpi eq, %tid, %c0 : index
  %group = nvgpu.mbarrier.create -> !group
  nvgpu.mbarrier.init %group[%c0], %c1, predicate = %first : !group
  gpu.barrier
  scf.if %first {
    %0 = nvgpu.mbarrier.arrive %group[%c0] : !group -> !nvgpu.mbarrier.token
    %1 = nvgpu.mbarrier.arrive %group[%c0] : !group -> !nvgpu.mbarrier.token
  }
  %waits = arith.cmpi uge, %tid, %c32 : index
  scf.if %waits {
    nvgpu.mbarrier.try_wait.parity %group[%c0], %even, %c32 : !group
  }
  return
}
