// A pass refuses to leave ops in a module whose target lacks them, with or without the verifier.
// RUN: not barrierc opt %s --verify-each=false --convert-gpu-to-rocdl=chipset=gfx942 2>&1 | filecheck %s --check-prefix=AMD
// RUN: not barrierc opt %s --verify-each=false --convert-gpu-to-nvvm --nvvm-attach-target=chip=sm_80 2>&1 | filecheck %s --check-prefix=OLD
// RUN: not barrierc opt %s --verify-each=false --convert-gpu-to-nvvm --rocdl-attach-target 2>&1 | filecheck %s --check-prefix=BOTH

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  gpu.func @lane() -> index {
    // AMD: error: 'rocdl.workitem.id.x' op is not supported on sm_90
    // BOTH: error: 'nvvm.read.ptx.sreg.tid.x' op is not supported on gfx900
    %id = gpu.thread_id x
    gpu.return %id : index
  }
}

gpu.module @n {
  llvm.func @wait() {
    // OLD: error: 'nvvm.cluster.wait' op is not supported on sm_80
    nvvm.cluster.wait
    llvm.return
  }
}
