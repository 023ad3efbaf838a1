// RUN: barrierc opt %s --mlir-print-skip-regions | filecheck %s --check-prefix=SKIPPED
// RUN: barrierc opt %s --mlir-print-skip-regions --mlir-print-op-generic | filecheck %s --check-prefix=GENERIC
// RUN: barrierc opt %s --mlir-print-unique-ssa-ids | filecheck %s --check-prefix=UNIQUE
// RUN: barrierc opt %s --mlir-use-nameloc-as-prefix | filecheck %s --check-prefix=NAMED
// RUN: barrierc opt %s --mlir-print-debuginfo --mlir-pretty-debuginfo --mlir-print-local-scope \
// RUN:   | filecheck %s --check-prefix=PRETTY

// SKIPPED:     module {...}
// SKIPPED-NOT: func
// GENERIC:     "builtin.module"() ({...}) : () -> ()

// UNIQUE:      @first(%arg1: i32, %arg2: i32)
// UNIQUE-NEXT:   %1 = arith.addi %arg1, %arg2
// NAMED:       @first(%row_start: i32, %arg1: i32)
// NAMED-NEXT:    %at = arith.addi %row_start, %arg1
// NAMED-NEXT:    %at_0 = arith.muli %at, %at
// NAMED-NEXT:    %_2nd, %_2nd_1 = arith.addui_extended
// PRETTY:      arith.addi {{.*}} : i32 "at"(k.py:2:3)
// PRETTY-NEXT: arith.muli {{.*}} : i32 k.py:4:5
// PRETTY-NEXT: at "at"
// PRETTY-NEXT: arith.addui_extended {{.*}} i1 [k.py:6:7, "2nd"]
// PRETTY-NEXT: return [unknown]
func.func @first(%a: i32 loc("row start"), %b: i32) {
  %c = arith.addi %a, %b : i32 loc("at"("k.py":2:3))
  %d = arith.muli %c, %c : i32 loc(callsite("k.py":4:5 at "at"))
  %e:2 = arith.addui_extended %d, %d : i32, i1 loc(fused["k.py":6:7, "2nd"])
  return loc(unknown)
}

// UNIQUE:      @second(%arg0: i32)
// UNIQUE-NEXT:   %0 = arith.addi
func.func @second(%a: i32) {
  %b = arith.addi %a, %a : i32
  return
}
