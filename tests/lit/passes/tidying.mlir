// RUN: barrierc opt %s --reconcile-unrealized-casts | filecheck %s
// RUN: barrierc opt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | filecheck %s --check-prefix=STRIPPED

// CHECK-LABEL: @chain
// CHECK-NEXT: %[[KEPT:.*]] = builtin.unrealized_conversion_cast %arg0 : i64 to index
// CHECK-NEXT: return %arg0, %[[KEPT]]
// STRIPPED: %arg0: i64 loc(unknown)
// STRIPPED: return {{.*}} loc(unknown)
func.func @chain(%a: i64 loc("argument")) -> (i64, index) {
  %0 = builtin.unrealized_conversion_cast %a : i64 to index
  %1:2 = builtin.unrealized_conversion_cast %0 : index to i32, i32
  %2 = builtin.unrealized_conversion_cast %1#0, %1#1 : i32, i32 to i64
  return %2, %0 : i64, index loc("kernel.cu":3:1)
}
