// RUN: barrierc opt %s --llvm-legalize-for-export | filecheck %s --check-prefix=EDGES
// RUN: barrierc opt %s --llvm-request-c-wrappers --convert-func-to-llvm | filecheck %s --check-prefix=C
// RUN: barrierc opt %s --set-llvm-module-datalayout=data-layout=p:32:32 | filecheck %s --check-prefix=LAYOUT
// RUN: not barrierc opt %s --set-llvm-module-datalayout=data-layout=z 2>&1 | filecheck %s --check-prefix=BAD
// RUN: barrierc opt %s --convert-func-to-llvm --ensure-debug-info-scope-on-llvm-func --mlir-print-debuginfo \
// RUN:   | barrierc translate --to-llvmir | filecheck %s --check-prefix=LINES

// EDGES: llvm.cond_br %arg0, ^bb1(%arg1 : i32), ^bb2(%arg2 : i32)
// EDGES: ^bb2(%[[PASSED:.*]]: i32):
// EDGES-NEXT: llvm.br ^bb1(%[[PASSED]] : i32)
// C: llvm.func @_mlir_ciface_choose
// LAYOUT: llvm.data_layout = "p:32:32"
// BAD: error: invalid data layout descriptor
// LINES: emissionKind: LineTablesOnly
// LINES: !DISubprogram(name: "choose", {{.*}} line: 3,
// LINES: !DILocation(line: 20, column: 2, scope: ![[SCOPE:[0-9]+]], inlinedAt:
// LINES: ![[SCOPE]] = {{.*}}!DILexicalBlockFile({{.*}} file: ![[FILE:[0-9]+]]
// LINES: ![[FILE]] = !DIFile(filename: "helper.py", directory: "lib")
func.func @choose(%c: i1, %a: i32, %b: i32) -> i32 {
  llvm.cond_br %c, ^end(%a : i32), ^end(%b : i32) loc("main.py":4:1)
^end(%x: i32):
  return %x : i32 loc(callsite("lib/helper.py":20:2 at "main.py":5:1))
} loc("main.py":3:1)
