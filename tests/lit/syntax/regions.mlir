// RUN: barrierc opt %s --allow-unregistered-dialect --verify-roundtrip | filecheck %s
// RUN: barrierc opt %s --allow-unregistered-dialect --mlir-print-op-generic | filecheck %s --check-prefix GENERIC

// CHECK-LABEL: func.func @forward_references(%arg0: i1) -> i32 {
// CHECK-NEXT:    cf.br ^bb2
// CHECK-NEXT:  ^bb1:  // pred: ^bb2
// CHECK-NEXT:    return %0#1 : i32
// CHECK-NEXT:  ^bb2:  // pred: ^bb0
// CHECK-NEXT:    %0:3 = "t.three"() : () -> (i32, i32, f32)
// CHECK-NEXT:    cf.br ^bb1
// CHECK-NEXT:  ^bb3(%1: f32):  // no predecessors
func.func @forward_references(%flag: i1) -> i32 {
  cf.br ^make
^use:
  return %pair#1 : i32
^make:
  %pair:2, %last = "t.three"() : () -> (i32, i32, f32)
  cf.br ^use
^dead(%unused: f32):
  cf.br ^dead2
^dead2:
  "t.stop"() : () -> ()
}

// Sibling regions share numbers, except in the generic form.
// CHECK-LABEL: func.func @siblings
// CHECK:         %1 = "t.left"
// CHECK:         %1 = "t.right"
// GENERIC:       %4 = "t.left"
// GENERIC:       %3 = "t.right"
func.func @siblings() {
  %0 = "t.both"() ({
    %x = "t.left"() : () -> i8
  }, {
    %x = "t.right"() : () -> i8
  }) : () -> i8
  return
}

// CHECK-LABEL: module @inner attributes {t.note} {
// CHECK-NEXT:    %0 = unrealized_conversion_cast %1 : i8 to f32
// CHECK-NEXT:    %1 = unrealized_conversion_cast to i8
builtin.module @inner attributes {t.note} {
  %wide = builtin.unrealized_conversion_cast %narrow : i8 to f32
  %narrow = builtin.unrealized_conversion_cast to i8
}
