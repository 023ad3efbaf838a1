// RUN: barrierc opt %s --prepare-for-llc=llvm22 --verify-diagnostics

gpu.module @m [#rocdl.target<chip = "gfxnext">] {
  llvm.func @f() {
    // expected-error @below {{waits for copies that 'gfxnext' is not known to have}}
    rocdl.wait.asyncmark 0
    llvm.return
  }
}
