// RUN: barrierc compile %s --target gfx1201 | filecheck %s
// RUN: not barrierc compile %s --target gfx1250 2>&1 | filecheck %s --check-prefix=REFUSED
// RUN: barrierc compile %s --target gfx1250 --features +wavefrontsize32 | filecheck %s --check-prefix=TOLD
// RUN: not barrierc compile %s --target host 2>&1 | filecheck %s --check-prefix=HOST

// Code that was lowered for one chip keeps its wave size on another.
// CHECK: "target-cpu"="gfx1201" "target-features"="+wavefrontsize64"
// REFUSED: asks for 64 lanes, but a wave of gfx1250 has 32
// TOLD: "target-cpu"="gfx1250"
// HOST: is device code
module attributes {llvm.target_triple = "amdgcn-amd-amdhsa"} {
  llvm.func amdgpu_kernelcc @k() attributes {target_cpu = "gfx942"} { llvm.return }
}
