// RUN: barrierc opt %s --convert-to-llvm | filecheck %s

// Each entry of the shape is read at its own width.
// CHECK-LABEL: @narrow_shape
// CHECK: %[[SIZE:.*]] = llvm.load %{{.*}} : !llvm.ptr -> i32
// CHECK-NEXT: llvm.sext %[[SIZE]] : i32 to i64
func.func @narrow_shape(%m: memref<8xf32>, %shape: memref<?xi32>) {
  %0 = memref.reshape %m(%shape) : (memref<8xf32>, memref<?xi32>) -> memref<*xf32>
  return
}

// `free` takes a pointer in the default address space.
// CHECK-LABEL: @far_dealloc
// CHECK: %[[NEAR:.*]] = llvm.addrspacecast %{{.*}} : !llvm.ptr<1> to !llvm.ptr
// CHECK-NEXT: llvm.call @free(%[[NEAR]])
func.func @far_dealloc(%m: memref<8xf32, 1>) {
  memref.dealloc %m : memref<8xf32, 1>
  return
}

// Flags reach the instruction, and the default rounding needs no constrained intrinsic.
// CHECK-LABEL: @flags
// CHECK-SAME: attributes {no_inline}
// CHECK: llvm.fptrunc %{{.*}} fastmath<contract> : f32 to f16
func.func @flags(%x: f32) -> f16 attributes {no_inline} {
  %0 = arith.truncf %x to_nearest_even fastmath<contract> : f32 to f16
  return %0 : f16
}

// The cases lose their signedness with the flag.
// CHECK-LABEL: @unsigned_switch
// CHECK: llvm.switch %arg0 : i8, ^bb1 [
// CHECK-NEXT: -1: ^bb1
func.func @unsigned_switch(%flag: ui8) {
  cf.switch %flag : ui8, [default: ^end, 255: ^end]
^end:
  return
}
