// RUN: barrierc opt %s --prepare-for-llc=llvm22 --verify-diagnostics

gpu.module @m [#rocdl.target<chip = "future">] {
  llvm.func @f() {
    // expected-error @below {{waits for copies that 'future' is not known to have}}
    rocdl.wait.asyncmark 0
    llvm.return
  }
}
