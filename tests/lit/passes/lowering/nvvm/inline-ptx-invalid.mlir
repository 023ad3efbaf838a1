// RUN: barrierc opt %s --convert-nvvm-to-llvm --split-input-file --verify-diagnostics

llvm.func @f(%c: i8) {
  // expected-error @below {{type 'i8', which fits no PTX register}}
  nvvm.inline_ptx "op {$r0};" ro(%c : i8)
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @below {{but has only 1 of that kind}}
  nvvm.inline_ptx "op {$r1};" ro(%i : i32)
  llvm.return
}

// -----

llvm.func @f() {
  %v = ub.poison : vector<2x2xf16>
  // expected-error @below {{type 'vector<2x2xf16>', which fits no PTX register}}
  nvvm.inline_ptx "op {$r0};" ro(%v : vector<2x2xf16>)
  llvm.return
}
