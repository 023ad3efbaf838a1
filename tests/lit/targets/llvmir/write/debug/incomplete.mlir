// RUN: barrierc translate --to-llvmir %s | filecheck %s
// Upstream leaves these fields out, and then LLVM cannot read the text, or `llc` crashes.

#file = #llvm.di_file<"a.c" in "/">
#unit = #llvm.di_compile_unit<sourceLanguage = DW_LANG_C, file = #file, emissionKind = Full>
#function = #llvm.di_subprogram<compileUnit = #unit, scope = #file, name = "f", file = #file, subprogramFlags = Definition>

// CHECK: !DISubprogram(name: "f", scope: !1, file: !1, type: !4,
// CHECK: !4 = !DISubroutineType(types: !5)
// CHECK: !DILabel(scope: !3, name: "", file: null, line: 0)
llvm.func @f() {
  llvm.intr.dbg.label #llvm.di_label<scope = #function>
  llvm.return
} loc(fused<#function>["a.c":1:1])
