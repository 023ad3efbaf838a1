// RUN: barrierc opt %s -allow-unregistered-dialect | filecheck %s
// RUN: not barrierc opt %s 2>&1 | filecheck %s --check-prefix=REFUSED
// RUN: not barrierc opt %s -verify-diagnostics 2>&1 | filecheck %s --check-prefix=UNEXPECTED
// RUN: barrierc opt %s -verify-diagnostics=only-expected

// CHECK:        "mine.op"() : () -> ()
// REFUSED:      unregistered.mlir:11:{{[0-9]+}}: error: {{.*}}unregistered dialect
// REFUSED-NEXT: "mine.op"() : () -> ()
// REFUSED-NEXT: ^
// UNEXPECTED:   error: unexpected error: {{.*}}unregistered dialect
"mine.op"() : () -> ()
