// RUN: barrierc opt %s --split-input-file --verify-diagnostics

func.func @few_indices(%m: memref<2x2xf32>, %i: index) {
  // expected-error @+1 {{invalid number of indices for accessed memref, expected 2 but got 1}}
  %0 = memref.load %m[%i] : memref<2x2xf32>
  return
}
// -----
// expected-error @+1 {{requires an ancestor op with AutomaticAllocationScope trait}}
%0 = memref.alloca() : memref<f32>
// -----
func.func @wrong_offset(%m: memref<8xf32>) {
  // expected-error @+1 {{expected result type to be 'memref<2xf32, strided<[1], offset: 3>>' or a rank-reduced version. (mismatch of result layout)}}
  %0 = memref.subview %m[3] [2] [1] : memref<8xf32> to memref<2xf32>
  return
}
// -----
func.func @past_the_end(%m: memref<8xf32>) {
  // expected-error @+1 {{slice along dimension 0 runs out-of-bounds: 9 >= 8}}
  %0 = memref.subview %m[0] [4] [3] : memref<8xf32> to memref<4xf32, strided<[3]>>
  return
}
// -----
func.func @gaps(%m: memref<2x3xf32, strided<[8, 1]>>) {
  // expected-error @+1 {{collapsing non-contiguous dims}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32, strided<[8, 1]>> into memref<6xf32>
  return
}
// -----
func.func @other_size(%m: memref<2xf32>) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = memref.cast %m : memref<2xf32> to memref<3xf32>
  return
}
// -----
func.func @effect_in_atomic(%m: memref<f32>) {
  %0 = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%old: f32):
    // expected-error @+1 {{should contain only operations with no side effects}}
    memref.store %old, %m[] : memref<f32>
    memref.atomic_yield %old : f32
  }
  return
}
// -----
memref.global @g : memref<2xi8>
func.func @other_type() {
  // expected-error @+1 {{does not match type 'memref<2xi8>' of the global memref @g}}
  %0 = memref.get_global @g : memref<3xi8>
  return
}
