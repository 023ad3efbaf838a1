; RUN: barrierc translate --import-llvm %s | FileCheck %s
; RUN: %if llvm %{ barrierc translate --import-llvm --to-llvmir %s | llvm-as -o %t %}

@head = global ptr null, !dbg !12

define i32 @f(i32 %x) !dbg !3 {
    #dbg_value(i32 %x, !6, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value), !7)
    #dbg_value(!DIArgList(i32 %x, i32 1), !6, !DIExpression(DW_OP_LLVM_arg, 0), !7)
  %y = add i32 %x, 1, !dbg !8
    #dbg_label(!11, !7)
  ret i32 %y
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, producer: "me", isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/src", checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 3, type: !4, spFlags: DISPFlagDefinition, unit: !0, retainedNodes: !{!6})
!4 = !DISubroutineType(types: !{null, !5})
!5 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "x", arg: 1, scope: !3, file: !1, line: 3, type: !5, flags: DIFlagArtificial | DIFlagObjectPointer)
!7 = !DILocation(line: 3, column: 9, scope: !3)
!8 = !DILocation(line: 1, column: 2, scope: !9, inlinedAt: !7)
!9 = distinct !DILexicalBlock(scope: !10, file: !1, line: 1)
!10 = distinct !DISubprogram(name: "inlined", file: !1, type: !4, isLocal: true, unit: !0)
!11 = !DILabel(scope: !3, name: "out", file: !1, line: 4)
!12 = !DIGlobalVariableExpression(var: !13, expr: !DIExpression())
!13 = distinct !DIGlobalVariable(name: "head", scope: !0, file: !1, line: 2, type: !14, isLocal: false, isDefinition: true)
!14 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !15, size: 64)
!15 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "list", size: 128, elements: !{!16, !17})
!16 = !DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !14)
!17 = !DIDerivedType(tag: DW_TAG_member, name: "data", baseType: !18, offset: 64)
!18 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, elements: !{!DISubrange(count: 2)})

; CHECK: #di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
; CHECK: #di_composite_type = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
; CHECK: #di_file = #llvm.di_file<"a.c" in "/src">
; CHECK: #di_null_type = #llvm.di_null_type
; CHECK: #di_subprogram = #llvm.di_subprogram<recId = distinct[1]<>, isRecSelf = true>
; CHECK: #loc2 = loc("a.c":3:0)
; CHECK: #di_compile_unit = #llvm.di_compile_unit<id = distinct[2]<>, sourceLanguage = DW_LANG_C11, file = #di_file, producer = "me", isOptimized = true, emissionKind = Full>
; CHECK: #di_composite_type1 = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #di_basic_type, elements = #llvm.di_subrange<count = 2 : i64>>
; CHECK: #di_derived_type = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #di_composite_type, sizeInBits = 64>
; CHECK: #di_local_variable = #llvm.di_local_variable<scope = #di_subprogram, name = "x", file = #di_file, line = 3, arg = 1, type = #di_basic_type, flags = "Artificial|ObjectPointer">
; CHECK: #di_subroutine_type = #llvm.di_subroutine_type<types = #di_null_type, #di_basic_type>
; CHECK: #di_derived_type1 = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #di_derived_type>
; CHECK: #di_derived_type2 = #llvm.di_derived_type<tag = DW_TAG_member, name = "data", baseType = #di_composite_type1, offsetInBits = 64>
; CHECK: #di_subprogram1 = #llvm.di_subprogram<recId = distinct[1]<>, id = distinct[3]<>, compileUnit = #di_compile_unit, scope = #di_file, name = "f", file = #di_file, line = 3, subprogramFlags = Definition, type = #di_subroutine_type, retainedNodes = [#di_local_variable]>
; CHECK: #di_composite_type2 = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, name = "list", sizeInBits = 128, elements = #di_derived_type1, #di_derived_type2>
; CHECK: #di_label = #llvm.di_label<scope = #di_subprogram1, name = "out", file = #di_file, line = 4>
; CHECK: #di_local_variable1 = #llvm.di_local_variable<scope = #di_subprogram1, name = "x", file = #di_file, line = 3, arg = 1, type = #di_basic_type, flags = "Artificial|ObjectPointer">
; CHECK: #loc5 = loc(fused<#di_subprogram1>[#loc2])
; CHECK: #di_derived_type3 = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #di_composite_type2, sizeInBits = 64>
; CHECK: #di_global_variable = #llvm.di_global_variable<scope = #di_compile_unit, name = "head", file = #di_file, line = 2, type = #di_derived_type3, isDefined = true>
; CHECK: #di_global_variable_expression = #llvm.di_global_variable_expression<var = #di_global_variable, expr = <>>
; CHECK: module attributes {{.*}}llvm.data_layout = "", llvm.target_triple = ""} {
; CHECK:   llvm.mlir.global external @head() {addr_space = 0 : i32, dbg_exprs = [#di_global_variable_expression]} : !llvm.ptr {
; CHECK:     %0 = llvm.mlir.zero : !llvm.ptr loc(#loc1)
; CHECK:     llvm.return %0 : !llvm.ptr loc(#loc)
; CHECK:   } loc(#loc)
; CHECK:   llvm.module_flags [#llvm.mlir.module_flag<warning, "Debug Info Version", 3 : i32>] loc(#loc)
; CHECK:   llvm.func @f(%arg0: i32 loc(fused<#di_subprogram1>[#loc2])) -> i32 {
; CHECK:     llvm.intr.dbg.value #di_local_variable1 #llvm.di_expression<[DW_OP_LLVM_convert(32, DW_ATE_signed), DW_OP_stack_value]> = %arg0 : i32 loc(#loc6)
; CHECK:     %0 = llvm.mlir.constant(1 : i32) : i32 loc(#loc1)
; CHECK:     %1 = llvm.add %arg0, %0 : i32 loc(#loc8)
; CHECK:     llvm.intr.dbg.label #di_label loc(#loc6)
; CHECK:     llvm.return %1 : i32 loc(#loc1)
; CHECK:   } loc(#loc5)
; CHECK: } loc(#loc)
; CHECK: #loc = loc("{{.*}}":0:0)
; CHECK: #loc1 = loc(unknown)
; CHECK: #loc3 = loc("a.c":3:9)
; CHECK: #loc4 = loc("a.c":1:2)
; CHECK: #di_subprogram2 = #llvm.di_subprogram<id = distinct[4]<>, compileUnit = #di_compile_unit, name = "inlined", file = #di_file, subprogramFlags = "LocalToUnit|Definition", type = #di_subroutine_type>
; CHECK: #di_lexical_block = #llvm.di_lexical_block<scope = #di_subprogram2, file = #di_file, line = 1>
; CHECK: #loc6 = loc(fused<#di_subprogram1>[#loc3])
; CHECK: #loc7 = loc(fused<#di_lexical_block>[#loc4])
; CHECK: #loc8 = loc(callsite(#loc7 at #loc6))
