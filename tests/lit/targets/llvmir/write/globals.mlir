// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// Globals, with constants of every kind.

llvm.comdat @groups {
  llvm.comdat_selector @shared any
  llvm.comdat_selector @biggest largest
}
llvm.mlir.global external @declared() : i32
llvm.mlir.global internal @undefined() : i32
llvm.mlir.global weak_odr hidden thread_local unnamed_addr @shared(1 : i8) comdat(@groups::@shared) {addr_space = 1 : i32, alignment = 8, section = "data"} : i8
llvm.mlir.global external @marked(0 : i1) {dso_local, externally_initialized, target_specific_attrs = [["k", "v"]]} : i1
llvm.mlir.global private constant @"odd name"("a\"\\\0A\00")
llvm.mlir.global @floats(dense<[0.5, 0.1, 3.14159274, 0x7F800000, 0x7FC00000, 0xFF800001]> : tensor<6xf32>) : !llvm.array<6 x f32>
llvm.mlir.global @matrix(dense<[[1, 2], [0, 0]]> : vector<2x2xi16>) : !llvm.array<2 x vector<2xi16>>
llvm.mlir.global @filled(dense<7> : tensor<2x2xi64>) : !llvm.array<2 x array<2 x i64>>
llvm.mlir.global @complex(dense<(1.0, 2.0)> : tensor<1xcomplex<f64>>) : !llvm.array<1 x struct<(f64, f64)>>
llvm.mlir.global @pair() : !llvm.struct<"pair", packed (struct<"link", (ptr)>, f128)> {
  %0 = llvm.mlir.undef : !llvm.struct<"pair", packed (struct<"link", (ptr)>, f128)>
  %1 = llvm.mlir.addressof @pair : !llvm.ptr
  %2 = llvm.insertvalue %1, %0[0, 0] : !llvm.struct<"pair", packed (struct<"link", (ptr)>, f128)>
  llvm.return %2 : !llvm.struct<"pair", packed (struct<"link", (ptr)>, f128)>
}
llvm.mlir.alias private @second : i8 {
  %0 = llvm.mlir.addressof @floats : !llvm.ptr
  %1 = llvm.getelementptr %0[1] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.return %1 : !llvm.ptr
}
llvm.mlir.ifunc external @chosen : !llvm.func<void ()>, !llvm.ptr @choose
llvm.mlir.global_ctors ctors = [@start], priorities = [5 : i32], data = [#llvm.zero]
llvm.mlir.global_dtors dtors = [@start], priorities = [6 : i32], data = [@filled]
llvm.func @choose() -> !llvm.ptr {
  %0 = llvm.dso_local_equivalent @start : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
llvm.func linkonce @start() comdat(@groups::@biggest) {
  llvm.return
}

// CHECK: %pair = type <{ %link, fp128 }>
// CHECK-NEXT: %link = type { ptr }
// CHECK: $biggest = comdat largest
// CHECK: $shared = comdat any
// CHECK: @declared = external global i32
// CHECK-NEXT: @undefined = internal global i32 undef
// CHECK-NEXT: @shared = weak_odr hidden thread_local unnamed_addr addrspace(1) global i8 1, section "data", comdat, align 8
// CHECK-NEXT: @marked = dso_local externally_initialized global i1 false #0
// CHECK-NEXT: @"odd name" = private constant [5 x i8] c"a\22\\\0A\00"
// CHECK-NEXT: @floats = global [6 x float] [float 5.000000e-01, float 1.000000e-01, float f0x40490FDB, float +inf, float +qnan, float -snan(0x1)]
// CHECK-NEXT: @matrix = global [2 x <2 x i16>] [<2 x i16> <i16 1, i16 2>, <2 x i16> zeroinitializer]
// CHECK-NEXT: @filled = global [2 x [2 x i64]] {{\[}}[2 x i64] [i64 7, i64 7], [2 x i64] [i64 7, i64 7]]
// CHECK-NEXT: @complex = global [1 x { double, double }] [{ double, double } { double 1.000000e+00, double 2.000000e+00 }]
// CHECK-NEXT: @pair = global %pair <{ %link { ptr @pair }, fp128 undef }>
// CHECK-NEXT: @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 5, ptr @start, ptr null }]
// CHECK-NEXT: @llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 6, ptr @start, ptr @filled }]
// CHECK: @second = private alias i8, getelementptr inbounds nuw (i8, ptr @floats, i64 4)
// CHECK: @chosen = ifunc void (), ptr @choose
// CHECK: define ptr @choose() {
// CHECK-NEXT: ret ptr dso_local_equivalent @start
// CHECK: define linkonce void @start() comdat($biggest) {
// CHECK-NEXT: ret void
// CHECK: attributes #0 = { "k"="v" }
// CHECK: !llvm.module.flags = !{!0}
// CHECK: !0 = !{i32 2, !"Debug Info Version", i32 3}
