// A known finding passes, is listed, and hides no other.
// RUN: barrierc check %s --block 2 --accept race:20 --accept race:accepting.mlir:21 | filecheck %s
// RUN: not barrierc check %s --block 2 --accept race:21 --accept race:other.mlir:22 2>&1 | filecheck %s --check-prefix=OTHER
// RUN: barrierc check %s --block 2 --accept race:20 --accept race:21 --format json | filecheck %s --check-prefix=JSON
// RUN: not barrierc check %s --accept rase:20 2>&1 | filecheck %s --check-prefix=KIND

// CHECK: k: clean
// CHECK-NEXT: accepted: {{.*}}accepting.mlir:20:3: race:
// CHECK-NEXT: accepted: {{.*}}accepting.mlir:21:3: race:
// OTHER: accepting.mlir:20:3: error: race:
// OTHER: k: 1 finding
// JSON: "findings": [],
// JSON: "accepted": [
// JSON: "kind": "race"
// KIND: did you mean 'race'?
func.func @k(%out: memref<2xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  memref.store %t, %out[%c0] : memref<2xindex>
  memref.store %t, %out[%c1] : memref<2xindex>
  return
}
