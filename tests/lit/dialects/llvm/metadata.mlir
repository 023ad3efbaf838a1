// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc opt %s --mlir-print-op-generic | barrierc opt | filecheck %s

#domain = #llvm.alias_scope_domain<id = distinct[0]<>, description = "tile">
#scope = #llvm.alias_scope<id = "a", domain = #domain>
#group = #llvm.access_group<id = distinct[1]<>>
#float = #llvm.tbaa_type_desc<id = "float", members = {<#llvm.tbaa_root<id = "root">, 0>}>
#tag = #llvm.tbaa_tag<base_type = #float, access_type = #float, offset = 0>
#loop = #llvm.loop_annotation<mustProgress = true, unroll = <count = 4 : i32>, parallelAccesses = #group>
#file = #llvm.di_file<"k.py" in "src">
#unit = #llvm.di_compile_unit<id = distinct[2]<>, sourceLanguage = DW_LANG_Python, file = #file, emissionKind = Full>
#kernel = #llvm.di_subprogram<compileUnit = #unit, name = "k", subprogramFlags = "Optimized|Definition">
#real = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "real", sizeInBits = 32, encoding = DW_ATE_float>
#variable = #llvm.di_local_variable<scope = #kernel, name = "x", type = #real, flags = Artificial>

llvm.func @f(%p: !llvm.ptr, %n: i8 {llvm.range = #llvm.constant_range<i8, 0, 200>}) {
  llvm.intr.experimental.noalias.scope.decl #scope
  %0 = llvm.load %p {alias_scopes = [#scope], access_groups = [#group], tbaa = [#tag], llvm.mmra = #llvm.mmra_tag<"a":"b">} : !llvm.ptr -> f32
  llvm.intr.dbg.declare #variable = %p : !llvm.ptr
  llvm.intr.dbg.value #variable #llvm.di_expression<[DW_OP_deref, DW_OP_LLVM_convert(16, DW_ATE_signed)]> = %0 : f32
  llvm.intr.dbg.label #llvm.di_label<scope = #kernel, name = "top">
  %1 = llvm.mlir.metadata_as_value #llvm.md_string<"sp">
  llvm.br ^body
^body:
  llvm.br ^body {loop_annotation = #loop}
}

module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<index, 32>, "dlti.endianness" = "little">} {
  llvm.func @types(!llvm.struct<"list", (i8, struct<"list">)>, !llvm.target<"spirv.Image", f32, 1>, !llvm.byte<8>)
}

// CHECK: #access_group = #llvm.access_group<id = distinct[0]<>>
// CHECK: #alias_scope_domain = #llvm.alias_scope_domain<id = distinct[1]<>, description = "tile">
// CHECK: #di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "real", sizeInBits = 32, encoding = DW_ATE_float>
// CHECK: #di_file = #llvm.di_file<"k.py" in "src">
// CHECK: #loop_unroll = #llvm.loop_unroll<count = 4 : i32>
// CHECK: #mmra_tag = #llvm.mmra_tag<"a":"b">
// CHECK: #tbaa_root = #llvm.tbaa_root<id = "root">
// CHECK: #alias_scope = #llvm.alias_scope<id = "a", domain = #alias_scope_domain>
// CHECK: #di_compile_unit = #llvm.di_compile_unit<id = distinct[2]<>, sourceLanguage = DW_LANG_Python, file = #di_file, emissionKind = Full>
// CHECK: #loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll, mustProgress = true, parallelAccesses = #access_group>
// CHECK: #di_subprogram = #llvm.di_subprogram<compileUnit = #di_compile_unit, name = "k", subprogramFlags = "Definition|Optimized">
// CHECK: #tbaa_type_desc = #llvm.tbaa_type_desc<id = "float", members = {<#tbaa_root, 0>}>
// CHECK: #di_label = #llvm.di_label<scope = #di_subprogram, name = "top">
// CHECK: #di_local_variable = #llvm.di_local_variable<scope = #di_subprogram, name = "x", type = #di_basic_type, flags = Artificial>
// CHECK: #tbaa_tag = #llvm.tbaa_tag<base_type = #tbaa_type_desc, access_type = #tbaa_type_desc, offset = 0>
// CHECK: llvm.func @f(%arg0: !llvm.ptr, %arg1: i8 {llvm.range = #llvm.constant_range<i8, 0, -56>}) {
// CHECK: llvm.intr.experimental.noalias.scope.decl #alias_scope
// CHECK: %0 = llvm.load %arg0 {access_groups = [#access_group], alias_scopes = [#alias_scope], llvm.mmra = #mmra_tag, tbaa = [#tbaa_tag]} : !llvm.ptr -> f32
// CHECK: llvm.intr.dbg.declare #di_local_variable = %arg0 : !llvm.ptr
// CHECK: llvm.intr.dbg.value #di_local_variable #llvm.di_expression<[DW_OP_deref, DW_OP_LLVM_convert(16, DW_ATE_signed)]> = %0 : f32
// CHECK: llvm.intr.dbg.label #di_label
// CHECK: %1 = llvm.mlir.metadata_as_value #llvm.md_string<"sp">
// CHECK: llvm.br ^bb1
// CHECK: ^bb1:
// CHECK: llvm.br ^bb1 {loop_annotation = #loop_annotation}
// CHECK: module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i64, "dlti.endianness" = "little">} {
// CHECK: llvm.func @types(!llvm.struct<"list", (i8, struct<"list">)>, !llvm.target<"spirv.Image", f32, 1>, !llvm.byte<8>)
