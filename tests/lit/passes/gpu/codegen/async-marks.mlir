// RUN: barrierc opt %s --prepare-for-llc=async-marks=false --split-input-file --verify-diagnostics | filecheck %s

gpu.module @m [#rocdl.target<chip = "gfx950">] {
  // CHECK-LABEL: llvm.func @cdna
  llvm.func @cdna(%from: !llvm.ptr<1>, %to: !llvm.ptr<3>) {
    // CHECK-NEXT: rocdl.load.to.lds %arg0, %arg1, 16, 4, 0
    rocdl.load.async.to.lds %from, %to, 16, 4, 0 : !llvm.ptr<1>, !llvm.ptr<3>
    rocdl.asyncmark
    // CHECK-NEXT: rocdl.s.waitcnt 3952
    // expected-warning @below {{the kernel waits here for all of its copies}}
    rocdl.wait.asyncmark 1
    llvm.return
  }
}

// -----

gpu.module @m [#rocdl.target<chip = "gfx1250">] {
  // CHECK-LABEL: llvm.func @own_counters
  llvm.func @own_counters() {
    // CHECK-NEXT: rocdl.s.wait.asynccnt 0
    // CHECK-NEXT: rocdl.s.wait.tensorcnt 0
    rocdl.wait.asyncmark 0
    llvm.return
  }
}
