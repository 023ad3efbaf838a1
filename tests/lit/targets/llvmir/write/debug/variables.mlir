// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s --check-prefixes=CHECK,UPSTREAM
// RUN: barrierc translate --to-llvmir %s | filecheck %s --check-prefix=RELEASE

#file = #llvm.di_file<"list.cu" in "/src">
#space = #llvm.di_namespace<name = "util", exportSymbols = false>
#import = #llvm.di_imported_entity<tag = DW_TAG_imported_module, scope = #file, entity = #space, file = #file, line = 2>
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C_plus_plus_14, sourceLanguageDialect = DW_LLVM_LANG_DIALECT_simt, file = #file, emissionKind = Full, nameTableKind = None, importedEntities = #import>
#int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32, encoding = DW_ATE_signed>
#array = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, sizeInBits = 128, elements = #llvm.di_subrange<count = 4, lowerBound = 0>>
#self = #llvm.di_composite_type<recId = distinct[1]<>, isRecSelf = true>
#next = #llvm.di_derived_type<tag = DW_TAG_member, name = "next", baseType = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self, dwarfAddressSpace = 0>, flags = "Public|Artificial">
#list = #llvm.di_composite_type<recId = distinct[1]<>, tag = DW_TAG_structure_type, name = "List", elements = #next>
#pointer = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #list, dwarfAddressSpace = 0>
#inside = #llvm.di_subprogram<recId = distinct[2]<>, isRecSelf = true>
#walk = #llvm.di_subprogram<recId = distinct[2]<>, id = distinct[3]<>, compileUnit = #unit, scope = #file, name = "walk", file = #file, subprogramFlags = Definition, type = #llvm.di_subroutine_type<types = #llvm.di_null_type, #pointer>, retainedNodes = [#llvm.di_local_variable<scope = #inside, name = "head", arg = 1, type = #pointer>], annotations = #llvm.di_annotation<name = "tag", value = "hot">>
#head = #llvm.di_local_variable<scope = #walk, name = "head", arg = 1, type = #pointer>
#count = #llvm.di_local_variable<scope = #walk, name = "count", type = #array>
#table = #llvm.di_global_variable<scope = #unit, name = "table", file = #file, line = 3, type = #array, isDefined = true>
#calls = #llvm.di_global_variable<scope = #walk, name = "calls", file = #file, line = 6, type = #int, isLocalToUnit = true, isDefined = true>

// CHECK: @table = external global [4 x i32], align 16, !dbg !0
// CHECK: @calls = internal global i32 0, !dbg !12
llvm.mlir.global @table() {alignment = 16, dbg_exprs = [#llvm.di_global_variable_expression<var = #table>]} : !llvm.array<4 x i32>
llvm.mlir.global internal @calls(0 : i32) {dbg_exprs = [#llvm.di_global_variable_expression<var = #calls, expr = <>>]} : i32

// CHECK: declare !dbg !{{[0-9]+}} void @elsewhere()
llvm.func @elsewhere() loc(fused<#llvm.di_subprogram<name = "elsewhere", type = #llvm.di_subroutine_type<>>>["list.cu":1:1])

// CHECK: define void @walk(ptr %0) !dbg !14 {
// CHECK-NEXT: #dbg_declare(ptr %0, !22, !DIExpression(DW_OP_deref), ![[AT:[0-9]+]])
// CHECK-NEXT: #dbg_value(i32 7, !{{[0-9]+}}, !DIExpression(DW_OP_LLVM_convert, 32, DW_ATE_signed, DW_OP_stack_value, DW_OP_LLVM_fragment, 96, 32), ![[AT]])
// CHECK-NEXT: #dbg_label(!{{[0-9]+}}, ![[AT]])
// CHECK-NEXT: ret void
llvm.func @walk(%p: !llvm.ptr) {
  %seven = llvm.mlir.constant(7 : i32) : i32
  llvm.intr.dbg.declare #head #llvm.di_expression<[DW_OP_deref]> = %p : !llvm.ptr loc("list.cu":5:1)
  llvm.intr.dbg.value #count #llvm.di_expression<[DW_OP_LLVM_convert(32, DW_ATE_signed), DW_OP_stack_value, DW_OP_LLVM_fragment(32, 32), DW_OP_LLVM_fragment(64, 64)]> = %seven : i32 loc("list.cu":5:1)
  llvm.intr.dbg.label #llvm.di_label<scope = #walk, name = "done", file = #file, line = 9> loc("list.cu":5:1)
  llvm.intr.dbg.value #head = %p : !llvm.ptr loc(unknown)
  llvm.return
} loc(fused<#walk>["list.cu":5:1])

// UPSTREAM: !0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
// UPSTREAM: !2 = distinct !DICompileUnit({{.*}} emissionKind: FullDebug, globals: !4, imports: !5, nameTableKind: None, dialect: DW_LLVM_LANG_DIALECT_simt)
// UPSTREAM: !4 = !{!0}
// UPSTREAM: !6 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !3, entity: !7, file: !3, line: 2)
// UPSTREAM: !7 = !DINamespace(name: "util", scope: null)
// UPSTREAM: !11 = !DISubrange(count: 4, lowerBound: 0)
// UPSTREAM: !14 = distinct !DISubprogram(name: "walk", {{.*}} retainedNodes: !21, annotations: !23)
// UPSTREAM: !16 = !{null, !17}
// UPSTREAM: !17 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !18, dwarfAddressSpace: 0)
// UPSTREAM: !18 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "List", elements: !19)
// UPSTREAM: !20 = !DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !17, flags: DIFlagPublic | DIFlagArtificial)
// UPSTREAM: !21 = !{!22, !12}
// UPSTREAM: !24 = !{!"tag", !"hot"}

// LLVM 22 has no dialect, and finds a function's static variables in the unit.
// RELEASE: @calls = internal global i32 0, !dbg ![[CALLS:[0-9]+]]
// RELEASE: !DICompileUnit({{.*}} globals: !4, imports: !{{[0-9]+}}, nameTableKind: None)
// RELEASE: !4 = !{!0, ![[CALLS]]}
