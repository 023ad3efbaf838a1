; RUN: barrierc translate --import-llvm %s 2>&1 | FileCheck %s --implicit-check-not=warning
; RUN: barrierc translate --import-llvm --mlir-print-debuginfo=false --import-structs-as-literals \
; RUN:   --prefer-unregistered-intrinsics --drop-di-composite-type-elements --emit-expensive-warnings %s 2>&1 \
; RUN:   | FileCheck %s --check-prefix=FLAGS --implicit-check-not='loc(' --implicit-check-not=DW_TAG_member,

; FLAGS: flags.ll:[[@LINE+12]]:3: warning: unhandled metadata
; CHECK: di_derived_type<tag = DW_TAG_member, name = "x">
; CHECK: !llvm.struct<"pair", (i32, i32)>
; FLAGS: !llvm.struct<(i32, i32)>
%pair = type { i32, i32 }

define void @f(%pair %unused, ptr %p) !dbg !0 {
  ; CHECK: llvm.intr.trap loc(
  ; FLAGS: llvm.call_intrinsic "llvm.trap"()
  call void @llvm.trap()
  ; CHECK: llvm.load
  ; FLAGS: llvm.load
  load ptr, ptr %p, !nonnull !{}
  ret void
}

!0 = distinct !DISubprogram(name: "f", scope: !1)
!1 = !DICompositeType(tag: DW_TAG_class_type, elements: !{!2})
!2 = !DIDerivedType(tag: DW_TAG_member, name: "x", baseType: null)
