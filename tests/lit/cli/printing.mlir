// RUN: barrierc opt %s --verify-roundtrip --mlir-disable-threading | filecheck %s
// RUN: barrierc opt < %s -mlir-print-op-generic | filecheck %s --check-prefix=GENERIC
// RUN: barrierc opt %s -mlir-print-debuginfo -mlir-print-local-scope | filecheck %s --check-prefix=LOCATED
// RUN: barrierc opt %s -no-implicit-module | filecheck %s --check-prefix=BARE

// CHECK:      module {
// CHECK-NEXT:   func.func @f() {
// GENERIC:    "func.return"() : () -> ()
// LOCATED:    return loc("kernel.py":3:4)
// BARE-NOT:   module
// BARE:       func.func @f() {
func.func @f() {
  return loc("kernel.py":3:4)
}
