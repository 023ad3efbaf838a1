// RUN: barrierc opt %s --prepare-for-llc=llvm22 --split-input-file --verify-diagnostics

// expected-error @below {{target features must start with '+' or '-'}}
gpu.module @unsigned_feature [#rocdl.target<chip = "gfx1100", features = "cumode">] {
  llvm.func @f() {
    llvm.return
  }
}

// -----

gpu.module @no_count [#rocdl.target<chip = "gfx942">] {
  llvm.func @f() {
    // expected-error @below {{does not match the signature of 'llvm.amdgcn.wait.asyncmark'}}
    llvm.call_intrinsic "llvm.amdgcn.wait.asyncmark"() : () -> ()
    llvm.return
  }
}

// -----

gpu.module @result [#rocdl.target<chip = "gfx942">] {
  llvm.func @f() -> i32 {
    // expected-error @below {{does not match the signature of 'llvm.amdgcn.asyncmark'}}
    %mark = llvm.call_intrinsic "llvm.amdgcn.asyncmark"() : () -> i32
    llvm.return %mark : i32
  }
}
