; What LLVM upgrades when it reads the text of an earlier release.
; RUN: barrierc translate --import-llvm %s | FileCheck %s

; CHECK: llvm.mlir.global external @unified(0 : i32) {addr_space = 1 : i32, nvvm.managed}
@unified = addrspace(1) global i32 0

; CHECK: llvm.named_metadata "nvvm.annotations" {{.*}}@kernel>, #llvm.md_string<"align">

; CHECK: llvm.func ptx_kernelcc @kernel(%arg0: !llvm.ptr<1> {llvm.nocapture}, %arg1: !llvm.ptr {llvm.byval = i32, nvvm.grid_constant})
; CHECK-SAME: float_output_mode = preservesign
; CHECK-SAME: other = none, argMem = read,
; CHECK-SAME: passthrough = {{\[\[}}"nvvm.maxnreg", "40"], ["nvvm.maxntid", "32,1,2"]]
define void @kernel(float addrspace(1)* nocapture %p, i32* byval(i32) %q) argmemonly readonly "denormal-fp-math-f32"="preserve-sign,ieee" {
  %slot = alloca i8
  ; CHECK: llvm.intr.lifetime.start
  call void @llvm.lifetime.start.p0i8(i64 1, i8* %slot)
  ret void
}

!nvvm.annotations = !{!0, !1, !2}
!0 = !{ptr @kernel, !"kernel", i32 1, !"maxntidz", i32 2, !"maxntidx", i32 32, !"align", i32 8}
!1 = !{ptr @kernel, !"maxnreg", i32 40, !"grid_constant", !{i32 2}}
!2 = !{ptr addrspace(1) @unified, !"managed", i32 1}
