// REQUIRES: llvm, lld, ptxas
// RUN: barrierc opt %s --gpu-module-to-binary='format=isa section=.gpu' | filecheck %s --check-prefix=ISA
// RUN: barrierc opt %s --gpu-module-to-binary=format=llvm | filecheck %s --check-prefix=LLVM
// RUN: barrierc opt %s --gpu-module-to-binary | filecheck %s
// RUN: not barrierc opt %s --gpu-module-to-binary=opts=--nonsense 2>&1 | filecheck %s --check-prefix=OPTS
// RUN: not barrierc opt %s --gpu-module-to-binary=format=elf 2>&1 | filecheck %s --check-prefix=FORMAT
// RUN: echo 'gpu.module @m {}' | not barrierc opt --gpu-module-to-binary 2>&1 | filecheck %s --check-prefix=NONE

// ISA: gpu.binary @m <#gpu.select_object<1 : i64>>
// ISA-SAME: <chip = "sm_80">, properties = {O = 2 : i32, section = ".gpu"}, assembly = "{{.*}}.entry k
// ISA-SAME: <chip = "gfx90a", abi = "500">, {{.*}}.amdhsa_code_object_version 5{{.*}}.amdhsa_kernel k
// LLVM: offload = "BC{{.*}}offload = "BC
// CHECK: bin = "\7FELF{{.*}}bin = "\7FELF
// OPTS: nonsense
// FORMAT: error: Invalid format specified: 'elf'
// NONE: error: the module has no target attributes
gpu.module @m <#gpu.select_object<1>> [#nvvm.target<chip = "sm_80">, #rocdl.target<chip = "gfx90a", abi = "500">] {
  llvm.func @k(%p: !llvm.ptr, %v: f32) attributes {gpu.kernel} {
    llvm.store %v, %p : f32, !llvm.ptr
    llvm.return
  }
}
