// A pass refuses to leave ops in a module whose target lacks them, with or without the verifier.
// RUN: not barrierc opt %s --verify-each=false --convert-gpu-to-rocdl=chipset=gfx942 2>&1 | filecheck %s --check-prefix=AMD
// RUN: not barrierc opt %s --verify-each=false --convert-gpu-to-nvvm --nvvm-attach-target=chip=sm_80 2>&1 | filecheck %s --check-prefix=OLD
// RUN: not barrierc opt %s --verify-each=false --convert-gpu-to-nvvm --rocdl-attach-target 2>&1 | filecheck %s --check-prefix=BOTH
// RUN: not barrierc opt %s --verify-each=false --convert-math-to-rocdl=chipset=gfx942 2>&1 | filecheck %s --check-prefix=MATH

gpu.module @m [#nvvm.target<chip = "sm_90">] {
  gpu.func @lane() -> index {
    // AMD: error: 'rocdl.workitem.id.x' op is not supported on sm_90
    // BOTH: error: 'nvvm.read.ptx.sreg.tid.x' op is not supported on gfx900
    %id = gpu.thread_id x
    gpu.return %id : index
  }
  llvm.func @clamp(%x: f32) -> f32 {
    // MATH: error: 'rocdl.fmed3' op is not supported on sm_90
    %0 = math.clampf %x to [%x, %x] : f32
    llvm.return %0 : f32
  }
}

gpu.module @n {
  llvm.func @wait() {
    // OLD: error: 'nvvm.cluster.wait' op is not supported on sm_80
    nvvm.cluster.wait
    llvm.return
  }
}
