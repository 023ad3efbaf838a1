// RUN: barrierc opt %s --allow-unregistered-dialect --verify-roundtrip | filecheck %s

!lane = vector<4 x f16>

// CHECK: func.func private @scalars(i1, si8, ui200, index, none, bf16, tf32, f8E4M3FN, f4E2M1FN)
func.func private @scalars(i1, si8, ui200, index, none, bf16, tf32, f8E4M3FN, f4E2M1FN)

// CHECK: func.func private @vectors(vector<f32>, vector<2x[8]xi8>, vector<4xf16>)
func.func private @vectors(vector<f32>, vector<2x[8]xi8>, !lane)

// A zero extent is not the start of a hexadecimal number.
// CHECK: func.func private @tensors(tensor<0x15xf32>, tensor<*xi1>, tensor<?x3xcomplex<f32>, "tag">)
func.func private @tensors(tensor<0x15xf32>, tensor<*xi1>, tensor<? x 3 x complex<f32>, "tag">)

// The identity layout and memory space 0 are the defaults.
// CHECK: func.func private @memrefs(memref<8xf32>, memref<?x4xi8, strided<[?, 1], offset: 16>, 3>, memref<*xf32, 1>)
func.func private @memrefs(memref<8xf32, affine_map<(i) -> (i)>, 0>,
                           memref<?x4xi8, strided<[?, 1], offset: 16>, 3>, memref<*xf32, 1>)

// CHECK: func.func private @higher_order((i32) -> (i32, f32), tuple<>, tuple<i1, tuple<f64>>) -> (() -> ())
func.func private @higher_order((i32) -> (i32, f32), tuple<>, tuple<i1, tuple<f64>>) -> (() -> ())

// CHECK: func.func private @foreign(!toy.shape<[1 -> "a>b"]>, !toy<"odd name">)
func.func private @foreign(!toy.shape<[1 -> "a>b"]>, !toy<"odd name">)
