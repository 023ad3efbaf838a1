// RUN: barrierc compile %s --split-input-file | filecheck %s
// RUN: barrierc compile %s --split-input-file --target gfx1030 2>&1 | filecheck %s --check-prefix=FLAG

// FLAG-COUNT-3: ; llc -mcpu=gfx1030

// CHECK: ; llc -mcpu=sm_90a -mattr=+ptx{{[0-9]+}} --nvptx-short-ptr
module attributes {ttg.target = "cuda:90"} {
  llvm.func @k() { llvm.return }
}

// -----

// CHECK: ; llc -mcpu=gfx950
module attributes {ttg.target = "hip:gfx950"} {
  llvm.func @k() { llvm.return }
}

// -----

// CHECK: ; llc -mcpu=gfx1201
// CHECK: target triple = "amdgcn-amd-amdhsa"
module attributes {llvm.target_triple = "amdgpu12.01-amd-amdhsa"} {
  llvm.func @k() { llvm.return }
}
