// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// CHECK: %0 = type { i16 }
// CHECK: %outer = type { i8, %0 }
// CHECK: declare void @unnamed(%outer, %0)
llvm.func @unnamed(!llvm.struct<"outer", (i8, struct<"", (i16)>)>, !llvm.struct<"", (i16)>)

// The types in an intrinsic's name come from its operands, whatever the input says.
llvm.func @overloads(%x: f32, %i: i32) {
  // CHECK: call float @llvm.round.f32(float %0)
  %0 = llvm.call_intrinsic "llvm.round.f64"(%x) : (f32) -> f32
  // CHECK: call i32 @llvm.amdgcn.frexp.exp.i32.f32(float %0)
  %1 = llvm.call_intrinsic "llvm.amdgcn.frexp.exp"(%x) : (f32) -> i32
  // CHECK: call i32 @llvm.nvvm.fshl.clamp.i32(i32 %1, i32 %1, i32 %1)
  %2 = llvm.call_intrinsic "llvm.nvvm.fshl.clamp"(%i, %i, %i) : (i32, i32, i32) -> i32
  llvm.return
}

llvm.func @forward(%n: i32, ...) {
  // CHECK: alloca i16, i32 %0
  %0 = llvm.alloca %n x ui16 : (i32) -> !llvm.ptr
  // CHECK: musttail call void (i32, ...) @forward(i32 %0, ...)
  llvm.call musttail @forward(%n) vararg(!llvm.func<void (i32, ...)>) : (i32) -> ()
  llvm.return
}
