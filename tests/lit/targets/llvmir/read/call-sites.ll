; RUN: barrierc translate --import-llvm %s | FileCheck %s
; RUN: barrierc translate --import-llvm %s | barrierc translate --to-llvmir | FileCheck %s --check-prefix=BACK
; RUN: barrierc compile %s --target gfx942 | FileCheck %s --check-prefix=BACK

; CHECK: llvm.inline_asm {{.*}}{convergent} "v_readfirstlane_b32 $0, $1"
; CHECK: llvm.call_intrinsic "llvm.amdgcn.global.load.lds"{{.*}} {alias_scopes = [#{{.*}}], noalias_scopes = [#{{.*}}]}

; BACK: asm "v_readfirstlane_b32 $0, $1", "=s,v"(i32 %{{.*}}) #[[GROUP:[0-9]+]]
; BACK: call void @llvm.amdgcn.global.load.lds({{.*}}), !alias.scope !{{[0-9]+}}, !noalias !
; BACK: attributes #[[GROUP]] = { convergent }
define amdgpu_kernel void @copy(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 %n) {
  %first = call i32 asm "v_readfirstlane_b32 $0, $1", "=s,v"(i32 %n) #0
  store i32 %first, ptr addrspace(1) %from
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) %to, i32 4, i32 0, i32 0), !alias.scope !3, !noalias !4
  ret void
}

declare void @llvm.amdgcn.global.load.lds(ptr addrspace(1), ptr addrspace(3), i32, i32, i32)

attributes #0 = { convergent nounwind }

!0 = distinct !{!0, !"stages"}
!1 = distinct !{!1, !0, !"even"}
!2 = distinct !{!2, !0, !"odd"}
!3 = !{!1}
!4 = !{!2}
