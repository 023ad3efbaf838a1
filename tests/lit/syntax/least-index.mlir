// RUN: barrierc opt %s --verify-roundtrip | filecheck %s

// CHECK: affine_map<(d0) -> (d0 + -9223372036854775808)>
module attributes {t.map = affine_map<(i) -> (i - 1 - 9223372036854775807)>} {}
