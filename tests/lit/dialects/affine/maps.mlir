// RUN: barrierc opt %s --allow-unregistered-dialect --mlir-print-local-scope | filecheck %s

// CHECK: affine_map<(d0, d1)[s0] -> (d0 + s0 + 5, d1 * 6, -d0, d0 - d1 * 2)>
"t.order"() {v = affine_map<(x, y)[n] -> (2 + x + n + 3, 2 * y * 3, 0 - x, x - 2 * y)>} : () -> ()
// CHECK: affine_map<(d0, d1) -> (d0 * 2 + d1 floordiv 4, d1 mod 4, d0 mod 3, -3, 2)>
"t.division"() {v = affine_map<(x, y) -> (
  (x * 8 + y) floordiv 4, (x * 8 + y) mod 4, x - x floordiv 3 * 3, -7 floordiv 3, -7 mod 3)>} : () -> ()
// CHECK: affine_map<(d0)[s0] -> (d0 mod s0)>
"t.keywords_as_names"() {v = affine_map<(mod)[floordiv] -> (mod mod floordiv)>} : () -> ()
// CHECK: affine_set<(d0)[s0] : (d0 - 1 >= 0, -d0 + s0 >= 0, d0 mod 2 == 0)>
"t.set"() {v = affine_set<(x)[n] : (x >= 1, x <= n, x mod 2 == 0)>} : () -> ()
// CHECK: () -> memref<2x3xf32>
"t.identity_layout"() : () -> memref<2x3xf32, affine_map<(x, y) -> (x, y)>>
