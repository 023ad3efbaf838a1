; RUN: barrierc translate --import-llvm %s | FileCheck %s
; RUN: %if llvm %{ barrierc translate --import-llvm --to-llvmir %s | llvm-as -o %t %}

define void @accesses(ptr %p, i1 %c) !prof !20 !reqd_work_group_size !21 {
entry:
  br label %loop
loop:
  %a = load ptr, ptr %p, align 8, !tbaa !0, !alias.scope !4, !invariant.load !7, !dereferenceable_or_null !8
  store ptr %a, ptr %p, align 8, !noalias !4, !nontemporal !9, !llvm.access.group !10
  call void @llvm.experimental.noalias.scope.decl(metadata !4)
  fence release, !mmra !11
  br i1 %c, label %loop, label %done, !llvm.loop !12, !prof !19
done:
  ret void
}

!llvm.module.flags = !{!22, !23}
!llvm.ident = !{!24}
!llvm.linker.options = !{!25}

!0 = !{!1, !2, i64 8}
!1 = !{!"pair", !2, i64 0, !2, i64 8}
!2 = !{!"pointer", !3, i64 0}
!3 = !{!"root"}
!4 = !{!5}
!5 = distinct !{!5, !6, !"scope"}
!6 = !{!"domain"}
!7 = !{}
!8 = !{i64 16}
!9 = !{i32 1}
!10 = distinct !{}
!11 = !{!"amdgpu-synchronize-as", !"local"}
!12 = distinct !{!12, !13, !14, !15, !16, !17}
!13 = !{!"llvm.loop.mustprogress"}
!14 = !{!"llvm.loop.vectorize.enable", i1 false}
!15 = !{!"llvm.loop.unroll.count", i32 4}
!16 = !{!"llvm.loop.parallel_accesses", !10}
!17 = !{!"llvm.loop.unroll.followup_all", !18}
!18 = distinct !{!18, !{!"llvm.loop.unroll.disable"}}
!19 = !{!"branch_weights", i32 9, i32 1}
!20 = !{!"function_entry_count", i64 42}
!21 = !{i32 64, i32 1, i32 1}
!22 = !{i32 1, !"wchar_size", i32 4}
!23 = !{i32 5, !"CG Profile", !{!{ptr @accesses, null, i64 3}}}
!24 = !{!"my compiler"}
!25 = !{!"-lm"}

; CHECK: #access_group = #llvm.access_group<id = distinct[0]<>>
; CHECK: #alias_scope_domain = #llvm.alias_scope_domain<id = "domain">
; CHECK: #loop_unroll = #llvm.loop_unroll<disable = true>
; CHECK: #loop_vectorize = #llvm.loop_vectorize<disable = true>
; CHECK: #mmra_tag = #llvm.mmra_tag<"amdgpu-synchronize-as":"local">
; CHECK: #tbaa_root = #llvm.tbaa_root<id = "root">
; CHECK: #alias_scope = #llvm.alias_scope<id = distinct[1]<>, domain = #alias_scope_domain, description = "scope">
; CHECK: #loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll>
; CHECK: #loop_unroll1 = #llvm.loop_unroll<count = 4 : i32, followupAll = #loop_annotation>
; CHECK: #tbaa_type_desc = #llvm.tbaa_type_desc<id = "pointer", members = {<#tbaa_root, 0>}>
; CHECK: #loop_annotation1 = #llvm.loop_annotation<vectorize = #loop_vectorize, unroll = #loop_unroll1, mustProgress = true, parallelAccesses = #access_group>
; CHECK: #tbaa_type_desc1 = #llvm.tbaa_type_desc<id = "pair", members = {<#tbaa_type_desc, 0>, <#tbaa_type_desc, 8>}>
; CHECK: #tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc1, access_type = #tbaa_type_desc, offset = 8>
; CHECK: module attributes {{.*}}llvm.data_layout = "", llvm.ident = "my compiler", llvm.target_triple = ""} {
; CHECK:   llvm.module_flags [#llvm.mlir.module_flag<error, "wchar_size", 4 : i32>, #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @accesses, count = 3>]>]
; CHECK:   llvm.linker_options ["-lm"]
; CHECK:   llvm.func @accesses(%arg0: !llvm.ptr, %arg1: i1) attributes {function_entry_count = #llvm.function_entry_count<entry_count = 42>, reqd_work_group_size = array<i32: 64, 1, 1>} {
; CHECK:     llvm.br ^bb1
; CHECK:   ^bb1:
; CHECK:     %0 = llvm.load %arg0 invariant dereferenceable<bytes = 16, mayBeNull = true> {alias_scopes = [#alias_scope], alignment = 8 : i64, tbaa = [#tbaa_tag]} : !llvm.ptr -> !llvm.ptr
; CHECK:     llvm.store %0, %arg0 {access_groups = [#access_group], alignment = 8 : i64, noalias_scopes = [#alias_scope], nontemporal} : !llvm.ptr, !llvm.ptr
; CHECK:     llvm.intr.experimental.noalias.scope.decl #alias_scope
; CHECK:     llvm.fence release {llvm.mmra = #mmra_tag}
; CHECK:     llvm.cond_br %arg1 weights([9, 1]), ^bb1, ^bb2 {loop_annotation = #loop_annotation1}
; CHECK:   ^bb2:
