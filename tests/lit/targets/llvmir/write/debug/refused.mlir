// RUN: not barrierc translate --to-llvmir --split-input-file %s 2>&1 | filecheck %s

// CHECK: a.c:1:2: error: 'llvm.func' op has debug info that refers to 'distinct[0]<>' from outside it
#self = #llvm.di_subprogram<recId = distinct[0]<>, isRecSelf = true>
llvm.func @f() loc(fused<#self>["a.c":1:2])

// -----

// CHECK: a.c:3:4: error: has debug info that holds '1 : i64' in place of a node
#function = #llvm.di_subprogram<name = "f", retainedNodes = [1]>
llvm.func @f() {
  llvm.return loc(fused<#function>["a.c":3:4])
}
