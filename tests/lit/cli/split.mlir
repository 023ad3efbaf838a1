// RUN: not barrierc opt %s -split-input-file 2> %t | filecheck %s
// RUN: filecheck %s --check-prefix=ERROR < %t
// RUN: not barrierc opt %s --split-input-file --output-split-marker=NEXT | filecheck %s --check-prefix=MARKER
// RUN: barrierc opt %s -split-input-file -verify-diagnostics -o %t
// RUN: filecheck %s < %t

// CHECK:      func.func private @f(i32)
// CHECK-NEXT: }
// CHECK-EMPTY:
// CHECK-NEXT: // ---{{--}}
// CHECK-NEXT: // ---{{--}}
// CHECK-NEXT: module {
// CHECK-NEXT:   func.func private @f(f32)

// MARKER:      @f(i32)
// MARKER:      NEXT
// MARKER-NEXT: NEXT
// MARKER:      @f(f32)

!t = i32
func.func private @f(!t)

// -----

// ERROR: split.mlir:27:{{[0-9]+}}: error: undefined symbol alias id 't'
// expected-error @below {{undefined symbol alias id 't'}}
func.func private @f(!t)

// -----

!t = f32
func.func private @f(!t)
