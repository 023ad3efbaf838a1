// RUN: barrierc opt %s | barrierc opt | filecheck %s
// RUN: barrierc opt %s --mlir-print-op-generic | filecheck %s --check-prefix=GENERIC

// CHECK-LABEL: @undefined
// CHECK-NEXT: ub.poison : vector<2xf16>
// CHECK-NEXT: ub.poison : index
// CHECK-NEXT: ub.unreachable
// GENERIC: "ub.poison"() <{value = #ub.poison}> : () -> vector<2xf16>
func.func @undefined() {
  %0 = ub.poison : vector<2xf16>
  %1 = ub.poison <#ub.poison> : index
  ub.unreachable
}
