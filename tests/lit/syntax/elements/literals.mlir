// RUN: barrierc opt %s --allow-unregistered-dialect --verify-roundtrip | filecheck %s

// CHECK: v = dense<{{\[\[}}1, 2], [3, -1]]> : tensor<2x2xi8>
"t.nested"() {v = dense<[[1, 2], [3, 255]]> : tensor<2x2xi8>} : () -> ()
// CHECK: v = dense<2.500000e+00> : vector<3xf16>
"t.equal_elements_are_a_splat"() {v = dense<[2.5, 2.5, 2.5]> : vector<3xf16>} : () -> ()
// CHECK: v = dense<0> : tensor<1000000000x1000000000xi64>
"t.huge_splat"() {v = dense<0> : tensor<1000000000x1000000000xi64>} : () -> ()
// CHECK: v = dense<[1, 513]> : tensor<2xi16>
"t.bytes"() {v = dense<"0x01000102"> : tensor<2xi16>} : () -> ()
// CHECK: v = dense<[0x7FC00000, 0.333333343]> : tensor<2xf32>
"t.floats"() {v = dense<[0x7FC00000, 0.33333334]> : tensor<2xf32>} : () -> ()
// CHECK: v = dense<[(1,2), (3,4)]> : tensor<2xcomplex<i32>>
"t.complex"() {v = dense<[(1, 2), (3, 4)]> : tensor<2xcomplex<i32>>} : () -> ()
// CHECK: v = dense<["a", "b\0A"]> : tensor<2x!t.text>
"t.strings"() {v = dense<["a", "b\n"]> : tensor<2x!t.text>} : () -> ()
// CHECK: v = dense<> : tensor<2x0xi1>
"t.empty"() {v = dense<[[], []]> : tensor<2x0xi1>} : () -> ()
// CHECK: v = dense<[4, 5]> : tensor<2xi32>
"t.type_first"() {v = dense<tensor<2xi32> : [4 : i32, 5 : i32]>} : () -> ()
// CHECK: v = sparse<{{\[\[}}0, 1], [2, 0]], [7, 8]> : tensor<3x3xi32>
"t.sparse"() {v = sparse<[[0, 1], [2, 0]], [7, 8]> : tensor<3x3xi32>} : () -> ()
// CHECK: a = array<i1: true, false>, b = array<f32: 1.500000e+00>, c = array<i64>
"t.arrays"() {a = array<i1: true, false>, b = array<f32: 1.5>, c = array<i64>} : () -> ()
// CHECK: v = dense_resource<weights> : tensor<2xi8>
"t.resource"() {v = dense_resource<weights> : tensor<2xi8>} : () -> ()

// CHECK: dialect_resources
// CHECK-NOT: unused
// CHECK: weights: "0x04000000AB01"
{-# dialect_resources: { builtin: { unused: "0x0100000000", weights: "0x04000000ab01" } } #-}
