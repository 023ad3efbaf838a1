// RUN: not barrierc translate --to-llvmir --split-input-file %s 2>&1 | filecheck %s

// CHECK: a.c:1:2: error: 'llvm.func' op has debug info that refers to 'distinct[0]<>' from outside it
#self = #llvm.di_subprogram<recId = distinct[0]<>, isRecSelf = true>
llvm.func @f() loc(fused<#self>["a.c":1:2])

// -----

// CHECK: a.c:3:4: error: an op has debug info that holds '1 : i64' in place of a node
#function = #llvm.di_subprogram<name = "f", retainedNodes = [1]>
llvm.func @f() {
  llvm.return loc(fused<#function>["a.c":3:4])
}

// -----

// CHECK: error: 'llvm.func' op has a '#llvm.di_compile_unit' without a file, which LLVM does not allow
#unit = #llvm.di_compile_unit<sourceLanguage = DW_LANG_C>
llvm.func @f() loc(fused<#llvm.di_subprogram<compileUnit = #unit>>["a.c":1:2])

// -----

// CHECK: error: 'llvm.intr.dbg.value' op has debug info whose 'arg' is over 65535
#function = #llvm.di_subprogram<name = "f">
llvm.func @f(%x: i32) {
  llvm.intr.dbg.value #llvm.di_local_variable<scope = #function, arg = 65536> = %x : i32
  llvm.return
} loc(fused<#function>["a.c":1:2])
