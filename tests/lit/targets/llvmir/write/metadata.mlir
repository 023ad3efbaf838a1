// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// Metadata is numbered as the text meets it, the module's own first.

#domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "copy">
#scope = #llvm.alias_scope<id = "source", domain = #domain>
#group = #llvm.access_group<id = distinct[1]<>>
#root = #llvm.tbaa_root<id = "types">
#int = #llvm.tbaa_type_desc<id = "int", members = {<#root, 0>}>
#tag = #llvm.tbaa_tag<base_type = #int, access_type = #int, offset = 0, constant = true>
#after = #llvm.loop_annotation<disableNonforced = true>
#loop = #llvm.loop_annotation<vectorize = <disable = false, width = 4 : i32, followupAll = #after>, unroll = <runtimeDisable = true, full = true>, licm = <disable = true>, mustProgress = true, parallelAccesses = #group>

module attributes {llvm.data_layout = "e-i64:64", llvm.target_triple = "x86_64-unknown-linux-gnu", llvm.ident = "tool", llvm.module_asm = ["nop"]} {
  llvm.linker_options ["-lm"]
  llvm.named_metadata "versions" [#llvm.md_node<#llvm.md_string<"v">, #llvm.md_const<2 : i32>>]
  llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>, #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @copy, count = 3>]>]
  llvm.func @copy(%p: !llvm.ptr) {
    llvm.intr.experimental.noalias.scope.decl #scope
    llvm.br ^loop
  ^loop:
    %0 = llvm.load %p {alias_scopes = [#scope], tbaa = [#tag], access_groups = [#group]} : !llvm.ptr -> i64
    llvm.store %0, %p {noalias_scopes = [#scope]} : i64, !llvm.ptr
    llvm.fence release {llvm.mmra = #llvm.mmra_tag<"space":"local">}
    llvm.br ^loop {loop_annotation = #loop}
  }
}

// CHECK: target datalayout = "e-i64:64"
// CHECK-NEXT: target triple = "x86_64-unknown-linux-gnu"
// CHECK: module asm
// CHECK-NEXT: "nop"
// CHECK: define void @copy(ptr %0) {
// CHECK-NEXT: call void @llvm.experimental.noalias.scope.decl(metadata !8)
// CHECK-NEXT: br label %2
// CHECK: 2:
// CHECK-NEXT: %3 = load i64, ptr %0, align 8, !tbaa !11, !alias.scope !8, !llvm.access.group !14
// CHECK-NEXT: store i64 %3, ptr %0, align 8, !noalias !8
// CHECK-NEXT: fence release, !mmra !15
// CHECK-NEXT: br label %2, !llvm.loop !16
// CHECK: !llvm.ident = !{!0}
// CHECK-NEXT: !llvm.linker.options = !{!1}
// CHECK-NEXT: !versions = !{!2}
// CHECK-NEXT: !llvm.module.flags = !{!3, !4, !7}
// CHECK: !0 = !{!"tool"}
// CHECK-NEXT: !1 = !{!"-lm"}
// CHECK-NEXT: !2 = !{!"v", i32 2}
// CHECK-NEXT: !3 = !{i32 7, !"PIC Level", i32 2}
// CHECK-NEXT: !4 = !{i32 5, !"CG Profile", !5}
// CHECK-NEXT: !5 = distinct !{!6}
// CHECK-NEXT: !6 = !{ptr @copy, null, i64 3}
// CHECK-NEXT: !7 = !{i32 2, !"Debug Info Version", i32 3}
// CHECK-NEXT: !8 = !{!9}
// CHECK-NEXT: !9 = !{!"source", !10}
// CHECK-NEXT: !10 = distinct !{!10, !"copy"}
// CHECK-NEXT: !11 = !{!12, !12, i64 0, i64 1}
// CHECK-NEXT: !12 = !{!"int", !13, i64 0}
// CHECK-NEXT: !13 = !{!"types"}
// CHECK-NEXT: !14 = distinct !{}
// CHECK-NEXT: !15 = !{!"space", !"local"}
// CHECK-NEXT: !16 = distinct !{!16, !17, !18, !19, !20, !23, !24, !25, !26}
// CHECK-NEXT: !17 = !{!"llvm.loop.mustprogress"}
// CHECK-NEXT: !18 = !{!"llvm.loop.vectorize.enable"}
// CHECK-NEXT: !19 = !{!"llvm.loop.vectorize.width", i32 4}
// CHECK-NEXT: !20 = !{!"llvm.loop.vectorize.followup_all", !21}
// CHECK-NEXT: !21 = distinct !{!21, !22}
// CHECK-NEXT: !22 = !{!"llvm.loop.disable_nonforced"}
// CHECK-NEXT: !23 = !{!"llvm.loop.unroll.runtime.disable", i1 true}
// CHECK-NEXT: !24 = !{!"llvm.loop.unroll.full"}
// CHECK-NEXT: !25 = !{!"llvm.licm.disable"}
// CHECK-NEXT: !26 = !{!"llvm.loop.parallel_accesses", !14}
