// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// Every intrinsic op, under the name that LLVM overloads for its types.

// CHECK: define void @floats(float %0, i32 %1) {
// CHECK-NEXT: %3 = call float @llvm.acos.f32(float %0)
// CHECK-NEXT: %4 = call float @llvm.asin.f32(float %0)
// CHECK-NEXT: %5 = call float @llvm.atan.f32(float %0)
// CHECK-NEXT: %6 = call float @llvm.ceil.f32(float %0)
// CHECK-NEXT: %7 = call float @llvm.cos.f32(float %0)
// CHECK-NEXT: %8 = call float @llvm.cosh.f32(float %0)
// CHECK-NEXT: %9 = call float @llvm.exp.f32(float %0)
// CHECK-NEXT: %10 = call float @llvm.exp10.f32(float %0)
// CHECK-NEXT: %11 = call float @llvm.exp2.f32(float %0)
// CHECK-NEXT: %12 = call float @llvm.fabs.f32(float %0)
// CHECK-NEXT: %13 = call float @llvm.floor.f32(float %0)
// CHECK-NEXT: %14 = call float @llvm.log.f32(float %0)
// CHECK-NEXT: %15 = call float @llvm.log10.f32(float %0)
// CHECK-NEXT: %16 = call float @llvm.log2.f32(float %0)
// CHECK-NEXT: %17 = call float @llvm.nearbyint.f32(float %0)
// CHECK-NEXT: %18 = call float @llvm.rint.f32(float %0)
// CHECK-NEXT: %19 = call float @llvm.round.f32(float %0)
// CHECK-NEXT: %20 = call float @llvm.roundeven.f32(float %0)
// CHECK-NEXT: %21 = call float @llvm.sin.f32(float %0)
// CHECK-NEXT: %22 = call float @llvm.sinh.f32(float %0)
// CHECK-NEXT: %23 = call float @llvm.sqrt.f32(float %0)
// CHECK-NEXT: %24 = call float @llvm.tan.f32(float %0)
// CHECK-NEXT: %25 = call float @llvm.tanh.f32(float %0)
// CHECK-NEXT: %26 = call float @llvm.trunc.f32(float %0)
// CHECK-NEXT: %27 = call float @llvm.arithmetic.fence.f32(float %0)
// CHECK-NEXT: %28 = call float @llvm.atan2.f32(float %0, float %0)
// CHECK-NEXT: %29 = call float @llvm.copysign.f32(float %0, float %0)
// CHECK-NEXT: %30 = call float @llvm.maximum.f32(float %0, float %0)
// CHECK-NEXT: %31 = call float @llvm.maxnum.f32(float %0, float %0)
// CHECK-NEXT: %32 = call float @llvm.minimum.f32(float %0, float %0)
// CHECK-NEXT: %33 = call float @llvm.minnum.f32(float %0, float %0)
// CHECK-NEXT: %34 = call float @llvm.pow.f32(float %0, float %0)
// CHECK-NEXT: %35 = call contract float @llvm.fma.f32(float %0, float %0, float %0)
// CHECK-NEXT: %36 = call contract float @llvm.fmuladd.f32(float %0, float %0, float %0)
// CHECK-NEXT: %37 = call float @llvm.ldexp.f32.i32(float %0, i32 %1)
// CHECK-NEXT: %38 = call float @llvm.powi.f32.i32(float %0, i32 %1)
// CHECK-NEXT: %39 = call i64 @llvm.lrint.i64.f32(float %0)
// CHECK-NEXT: %40 = call i64 @llvm.lround.i64.f32(float %0)
// CHECK-NEXT: %41 = call i64 @llvm.llrint.i64.f32(float %0)
// CHECK-NEXT: %42 = call i64 @llvm.llround.i64.f32(float %0)
// CHECK-NEXT: %43 = call { float, i32 } @llvm.frexp.f32.i32(float %0)
// CHECK-NEXT: %44 = call { float, float } @llvm.sincos.f32(float %0)
// CHECK-NEXT: %45 = call i1 @llvm.is.fpclass.f32(float %0, /* (nan pinf) */ i32 515)
llvm.func @floats(%f: f32, %i: i32) {
  %0 = "llvm.intr.acos"(%f) : (f32) -> f32
  %1 = "llvm.intr.asin"(%f) : (f32) -> f32
  %2 = "llvm.intr.atan"(%f) : (f32) -> f32
  %3 = "llvm.intr.ceil"(%f) : (f32) -> f32
  %4 = "llvm.intr.cos"(%f) : (f32) -> f32
  %5 = "llvm.intr.cosh"(%f) : (f32) -> f32
  %6 = "llvm.intr.exp"(%f) : (f32) -> f32
  %7 = "llvm.intr.exp10"(%f) : (f32) -> f32
  %8 = "llvm.intr.exp2"(%f) : (f32) -> f32
  %9 = "llvm.intr.fabs"(%f) : (f32) -> f32
  %10 = "llvm.intr.floor"(%f) : (f32) -> f32
  %11 = "llvm.intr.log"(%f) : (f32) -> f32
  %12 = "llvm.intr.log10"(%f) : (f32) -> f32
  %13 = "llvm.intr.log2"(%f) : (f32) -> f32
  %14 = "llvm.intr.nearbyint"(%f) : (f32) -> f32
  %15 = "llvm.intr.rint"(%f) : (f32) -> f32
  %16 = "llvm.intr.round"(%f) : (f32) -> f32
  %17 = "llvm.intr.roundeven"(%f) : (f32) -> f32
  %18 = "llvm.intr.sin"(%f) : (f32) -> f32
  %19 = "llvm.intr.sinh"(%f) : (f32) -> f32
  %20 = "llvm.intr.sqrt"(%f) : (f32) -> f32
  %21 = "llvm.intr.tan"(%f) : (f32) -> f32
  %22 = "llvm.intr.tanh"(%f) : (f32) -> f32
  %23 = "llvm.intr.trunc"(%f) : (f32) -> f32
  %24 = "llvm.intr.arithmetic.fence"(%f) : (f32) -> f32
  %25 = "llvm.intr.atan2"(%f, %f) : (f32, f32) -> f32
  %26 = "llvm.intr.copysign"(%f, %f) : (f32, f32) -> f32
  %27 = "llvm.intr.maximum"(%f, %f) : (f32, f32) -> f32
  %28 = "llvm.intr.maxnum"(%f, %f) : (f32, f32) -> f32
  %29 = "llvm.intr.minimum"(%f, %f) : (f32, f32) -> f32
  %30 = "llvm.intr.minnum"(%f, %f) : (f32, f32) -> f32
  %31 = "llvm.intr.pow"(%f, %f) : (f32, f32) -> f32
  %32 = "llvm.intr.fma"(%f, %f, %f) <{fastmathFlags = #llvm.fastmath<contract>}> : (f32, f32, f32) -> f32
  %33 = "llvm.intr.fmuladd"(%f, %f, %f) <{fastmathFlags = #llvm.fastmath<contract>}> : (f32, f32, f32) -> f32
  %34 = "llvm.intr.ldexp"(%f, %i) : (f32, i32) -> f32
  %35 = "llvm.intr.powi"(%f, %i) : (f32, i32) -> f32
  %36 = "llvm.intr.lrint"(%f) : (f32) -> i64
  %37 = "llvm.intr.lround"(%f) : (f32) -> i64
  %38 = "llvm.intr.llrint"(%f) : (f32) -> i64
  %39 = "llvm.intr.llround"(%f) : (f32) -> i64
  %40 = "llvm.intr.frexp"(%f) : (f32) -> !llvm.struct<(f32, i32)>
  %41 = "llvm.intr.sincos"(%f) : (f32) -> !llvm.struct<(f32, f32)>
  %42 = "llvm.intr.is.fpclass"(%f) <{bit = 515 : i32}> : (f32) -> i1
  llvm.return
}

// CHECK: define void @integers(i32 %0, i1 %1) {
// CHECK-NEXT: %3 = call i32 @llvm.bitreverse.i32(i32 %0)
// CHECK-NEXT: %4 = call i32 @llvm.bswap.i32(i32 %0)
// CHECK-NEXT: %5 = call i32 @llvm.ctpop.i32(i32 %0)
// CHECK-NEXT: %6 = call i32 @llvm.ssa.copy.i32(i32 %0)
// CHECK-NEXT: %7 = call i32 @llvm.abs.i32(i32 %0, i1 true)
// CHECK-NEXT: %8 = call i32 @llvm.ctlz.i32(i32 %0, i1 false)
// CHECK-NEXT: %9 = call i32 @llvm.cttz.i32(i32 %0, i1 false)
// CHECK-NEXT: %10 = call i32 @llvm.smax.i32(i32 %0, i32 %0)
// CHECK-NEXT: %11 = call i32 @llvm.smin.i32(i32 %0, i32 %0)
// CHECK-NEXT: %12 = call i32 @llvm.umax.i32(i32 %0, i32 %0)
// CHECK-NEXT: %13 = call i32 @llvm.umin.i32(i32 %0, i32 %0)
// CHECK-NEXT: %14 = call i32 @llvm.sadd.sat.i32(i32 %0, i32 %0)
// CHECK-NEXT: %15 = call i32 @llvm.uadd.sat.i32(i32 %0, i32 %0)
// CHECK-NEXT: %16 = call i32 @llvm.ssub.sat.i32(i32 %0, i32 %0)
// CHECK-NEXT: %17 = call i32 @llvm.usub.sat.i32(i32 %0, i32 %0)
// CHECK-NEXT: %18 = call i32 @llvm.sshl.sat.i32(i32 %0, i32 %0)
// CHECK-NEXT: %19 = call i32 @llvm.ushl.sat.i32(i32 %0, i32 %0)
// CHECK-NEXT: %20 = call i32 @llvm.expect.i32(i32 %0, i32 %0)
// CHECK-NEXT: %21 = call i8 @llvm.scmp.i8.i32(i32 %0, i32 %0)
// CHECK-NEXT: %22 = call i8 @llvm.ucmp.i8.i32(i32 %0, i32 %0)
// CHECK-NEXT: %23 = call i32 @llvm.fshl.i32(i32 %0, i32 %0, i32 %0)
// CHECK-NEXT: %24 = call i32 @llvm.fshr.i32(i32 %0, i32 %0, i32 %0)
// CHECK-NEXT: %25 = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %0, i32 %0)
// CHECK-NEXT: %26 = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %0, i32 %0)
// CHECK-NEXT: %27 = call { i32, i1 } @llvm.ssub.with.overflow.i32(i32 %0, i32 %0)
// CHECK-NEXT: %28 = call { i32, i1 } @llvm.usub.with.overflow.i32(i32 %0, i32 %0)
// CHECK-NEXT: %29 = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %0, i32 %0)
// CHECK-NEXT: %30 = call { i32, i1 } @llvm.umul.with.overflow.i32(i32 %0, i32 %0)
// CHECK-NEXT: %31 = call i32 @llvm.expect.with.probability.i32(i32 %0, i32 %0, double 5.000000e-01)
// CHECK-NEXT: %32 = call i1 @llvm.is.constant.i32(i32 %0)
// CHECK-NEXT: call void @llvm.assume(i1 %1)
// CHECK-NEXT: call void (...) @llvm.fake.use(i32 %0, i1 %1)
// CHECK-NEXT: call void @llvm.ubsantrap(i8 3)
// CHECK-NEXT: call void @llvm.trap()
// CHECK-NEXT: call void @llvm.debugtrap()
llvm.func @integers(%i: i32, %c: i1) {
  %0 = "llvm.intr.bitreverse"(%i) : (i32) -> i32
  %1 = "llvm.intr.bswap"(%i) : (i32) -> i32
  %2 = "llvm.intr.ctpop"(%i) : (i32) -> i32
  %3 = "llvm.intr.ssa.copy"(%i) : (i32) -> i32
  %4 = "llvm.intr.abs"(%i) <{is_int_min_poison = true}> : (i32) -> i32
  %5 = "llvm.intr.ctlz"(%i) <{is_zero_poison = false}> : (i32) -> i32
  %6 = "llvm.intr.cttz"(%i) <{is_zero_poison = false}> : (i32) -> i32
  %7 = "llvm.intr.smax"(%i, %i) : (i32, i32) -> i32
  %8 = "llvm.intr.smin"(%i, %i) : (i32, i32) -> i32
  %9 = "llvm.intr.umax"(%i, %i) : (i32, i32) -> i32
  %10 = "llvm.intr.umin"(%i, %i) : (i32, i32) -> i32
  %11 = "llvm.intr.sadd.sat"(%i, %i) : (i32, i32) -> i32
  %12 = "llvm.intr.uadd.sat"(%i, %i) : (i32, i32) -> i32
  %13 = "llvm.intr.ssub.sat"(%i, %i) : (i32, i32) -> i32
  %14 = "llvm.intr.usub.sat"(%i, %i) : (i32, i32) -> i32
  %15 = "llvm.intr.sshl.sat"(%i, %i) : (i32, i32) -> i32
  %16 = "llvm.intr.ushl.sat"(%i, %i) : (i32, i32) -> i32
  %17 = "llvm.intr.expect"(%i, %i) : (i32, i32) -> i32
  %18 = "llvm.intr.scmp"(%i, %i) : (i32, i32) -> i8
  %19 = "llvm.intr.ucmp"(%i, %i) : (i32, i32) -> i8
  %20 = "llvm.intr.fshl"(%i, %i, %i) : (i32, i32, i32) -> i32
  %21 = "llvm.intr.fshr"(%i, %i, %i) : (i32, i32, i32) -> i32
  %22 = "llvm.intr.sadd.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %23 = "llvm.intr.uadd.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %24 = "llvm.intr.ssub.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %25 = "llvm.intr.usub.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %26 = "llvm.intr.smul.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %27 = "llvm.intr.umul.with.overflow"(%i, %i) : (i32, i32) -> !llvm.struct<(i32, i1)>
  %28 = "llvm.intr.expect.with.probability"(%i, %i) <{prob = 0.5 : f64}> : (i32, i32) -> i32
  %29 = "llvm.intr.is.constant"(%i) : (i32) -> i1
  llvm.intr.assume %c : i1
  "llvm.intr.fake.use"(%i, %c) : (i32, i1) -> ()
  "llvm.intr.ubsantrap"() <{failureKind = 3 : i8}> : () -> ()
  "llvm.intr.trap"() : () -> ()
  "llvm.intr.debugtrap"() : () -> ()
  llvm.return
}

// CHECK: define void @vectors(<4 x float> %0, <4 x i32> %1, <2 x float> %2, float %3, i32 %4) {
// CHECK-NEXT: %6 = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %1)
// CHECK-NEXT: %7 = call i32 @llvm.vector.reduce.mul.v4i32(<4 x i32> %1)
// CHECK-NEXT: %8 = call i32 @llvm.vector.reduce.and.v4i32(<4 x i32> %1)
// CHECK-NEXT: %9 = call i32 @llvm.vector.reduce.or.v4i32(<4 x i32> %1)
// CHECK-NEXT: %10 = call i32 @llvm.vector.reduce.xor.v4i32(<4 x i32> %1)
// CHECK-NEXT: %11 = call i32 @llvm.vector.reduce.smax.v4i32(<4 x i32> %1)
// CHECK-NEXT: %12 = call i32 @llvm.vector.reduce.smin.v4i32(<4 x i32> %1)
// CHECK-NEXT: %13 = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %1)
// CHECK-NEXT: %14 = call i32 @llvm.vector.reduce.umin.v4i32(<4 x i32> %1)
// CHECK-NEXT: %15 = call float @llvm.vector.reduce.fadd.v4f32(float %3, <4 x float> %0)
// CHECK-NEXT: %16 = call float @llvm.vector.reduce.fmul.v4f32(float %3, <4 x float> %0)
// CHECK-NEXT: %17 = call float @llvm.vector.reduce.fmax.v4f32(<4 x float> %0)
// CHECK-NEXT: %18 = call float @llvm.vector.reduce.fmin.v4f32(<4 x float> %0)
// CHECK-NEXT: %19 = call float @llvm.vector.reduce.fmaximum.v4f32(<4 x float> %0)
// CHECK-NEXT: %20 = call float @llvm.vector.reduce.fminimum.v4f32(<4 x float> %0)
// CHECK-NEXT: %21 = call <2 x float> @llvm.vector.extract.v2f32.v4f32(<4 x float> %0, i64 2)
// CHECK-NEXT: %22 = call <4 x float> @llvm.vector.insert.v4f32.v2f32(<4 x float> %0, <2 x float> %2, i64 0)
// CHECK-NEXT: %23 = call <4 x float> @llvm.vector.interleave2.v4f32(<2 x float> %2, <2 x float> %2)
// CHECK-NEXT: %24 = call { <2 x float>, <2 x float> } @llvm.vector.deinterleave2.v4f32(<4 x float> %0)
// CHECK-NEXT: %25 = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %4, i32 %4)
// CHECK-NEXT: %26 = call <vscale x 4 x i32> @llvm.stepvector.nxv4i32()
// CHECK-NEXT: %27 = call i64 @llvm.vscale.i64()
// CHECK-NEXT: %28 = call <4 x float> @llvm.matrix.transpose.v4f32(<4 x float> %0, i32 2, i32 2)
// CHECK-NEXT: %29 = call <4 x float> @llvm.matrix.multiply.v4f32.v4f32.v4f32(<4 x float> %0, <4 x float> %0, i32 2, i32 2, i32 2)
llvm.func @vectors(%v: vector<4xf32>, %w: vector<4xi32>, %h: vector<2xf32>, %f: f32, %i: i32) {
  %0 = "llvm.intr.vector.reduce.add"(%w) : (vector<4xi32>) -> i32
  %1 = "llvm.intr.vector.reduce.mul"(%w) : (vector<4xi32>) -> i32
  %2 = "llvm.intr.vector.reduce.and"(%w) : (vector<4xi32>) -> i32
  %3 = "llvm.intr.vector.reduce.or"(%w) : (vector<4xi32>) -> i32
  %4 = "llvm.intr.vector.reduce.xor"(%w) : (vector<4xi32>) -> i32
  %5 = "llvm.intr.vector.reduce.smax"(%w) : (vector<4xi32>) -> i32
  %6 = "llvm.intr.vector.reduce.smin"(%w) : (vector<4xi32>) -> i32
  %7 = "llvm.intr.vector.reduce.umax"(%w) : (vector<4xi32>) -> i32
  %8 = "llvm.intr.vector.reduce.umin"(%w) : (vector<4xi32>) -> i32
  %9 = "llvm.intr.vector.reduce.fadd"(%f, %v) : (f32, vector<4xf32>) -> f32
  %10 = "llvm.intr.vector.reduce.fmul"(%f, %v) : (f32, vector<4xf32>) -> f32
  %11 = "llvm.intr.vector.reduce.fmax"(%v) : (vector<4xf32>) -> f32
  %12 = "llvm.intr.vector.reduce.fmin"(%v) : (vector<4xf32>) -> f32
  %13 = "llvm.intr.vector.reduce.fmaximum"(%v) : (vector<4xf32>) -> f32
  %14 = "llvm.intr.vector.reduce.fminimum"(%v) : (vector<4xf32>) -> f32
  %15 = "llvm.intr.vector.extract"(%v) <{pos = 2}> : (vector<4xf32>) -> vector<2xf32>
  %16 = "llvm.intr.vector.insert"(%v, %h) <{pos = 0}> : (vector<4xf32>, vector<2xf32>) -> vector<4xf32>
  %17 = "llvm.intr.vector.interleave2"(%h, %h) : (vector<2xf32>, vector<2xf32>) -> vector<4xf32>
  %18 = "llvm.intr.vector.deinterleave2"(%v) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
  %19 = "llvm.intr.get.active.lane.mask"(%i, %i) : (i32, i32) -> vector<4xi1>
  %20 = "llvm.intr.stepvector"() : () -> vector<[4]xi32>
  %21 = "llvm.intr.vscale"() : () -> i64
  %22 = "llvm.intr.matrix.transpose"(%v) <{rows = 2 : i32, columns = 2 : i32}> : (vector<4xf32>) -> vector<4xf32>
  %23 = "llvm.intr.matrix.multiply"(%v, %v) <{lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32}> : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  llvm.return
}

// CHECK: define void @memory(ptr %0, <4 x ptr> %1, <4 x float> %2, <4 x i1> %3, i64 %4, i8 %5, i32 %6, ...) {
// CHECK-NEXT: %8 = alloca i8, i64 %4, align 1
// CHECK-NEXT: call void @llvm.lifetime.start.p0(ptr %8)
// CHECK-NEXT: call void @llvm.lifetime.end.p0(ptr %8)
// CHECK-NEXT: call void @llvm.va_start.p0(ptr %8)
// CHECK-NEXT: call void @llvm.va_end.p0(ptr %8)
// CHECK-NEXT: call void @llvm.stackrestore.p0(ptr %8)
// CHECK-NEXT: call void @llvm.va_copy.p0(ptr %8, ptr %0)
// CHECK-NEXT: %9 = call ptr @llvm.stacksave.p0()
// CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr align 4 %0, ptr %8, i64 %4, i1 false)
// CHECK-NEXT: call void @llvm.memmove.p0.p0.i64(ptr align 4 %0, ptr %8, i64 %4, i1 false)
// CHECK-NEXT: call void @llvm.memcpy.inline.p0.p0.i64(ptr %0, ptr %8, i64 8, i1 true)
// CHECK-NEXT: call void @llvm.memset.p0.i64(ptr %0, i8 %5, i64 %4, i1 false)
// CHECK-NEXT: call void @llvm.memset.inline.p0.i64(ptr %0, i8 %5, i64 8, i1 false)
// CHECK-NEXT: %10 = call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 4 %0, <4 x i1> %3, <4 x float> poison), !nontemporal !1
// CHECK-NEXT: call void @llvm.masked.store.v4f32.p0(<4 x float> %2, ptr align 4 %0, <4 x i1> %3)
// CHECK-NEXT: %11 = call <4 x float> @llvm.masked.gather.v4f32.v4p0(<4 x ptr> align 4 %1, <4 x i1> %3, <4 x float> %2)
// CHECK-NEXT: call void @llvm.masked.scatter.v4f32.v4p0(<4 x float> %2, <4 x ptr> align 4 %1, <4 x i1> %3)
// CHECK-NEXT: %12 = call <4 x float> @llvm.masked.expandload.v4f32.p0(ptr %0, <4 x i1> %3, <4 x float> %2)
// CHECK-NEXT: call void @llvm.masked.compressstore.v4f32.p0(<4 x float> %2, ptr %0, <4 x i1> %3)
// CHECK-NEXT: %13 = call <4 x float> @llvm.matrix.column.major.load.v4f32.i64(ptr align 4 %0, i64 %4, i1 false, i32 2, i32 2)
// CHECK-NEXT: call void @llvm.matrix.column.major.store.v4f32.i64(<4 x float> %2, ptr align 4 %0, i64 %4, i1 false, i32 2, i32 2)
// CHECK-NEXT: call void @llvm.prefetch.p0(ptr %0, i32 0, i32 3, i32 1)
// CHECK-NEXT: %14 = call ptr @llvm.ptrmask.p0.i64(ptr %0, i64 %4)
// CHECK-NEXT: %15 = call ptr @llvm.launder.invariant.group.p0(ptr %0)
// CHECK-NEXT: %16 = call ptr @llvm.strip.invariant.group.p0(ptr %0)
// CHECK-NEXT: %17 = call ptr @llvm.invariant.start.p0(i64 4, ptr %0)
// CHECK-NEXT: call void @llvm.invariant.end.p0(ptr %8, i64 4, ptr %0)
// CHECK-NEXT: %18 = call i32 @llvm.annotation.i32.p0(i32 %6, ptr %0, ptr %0, i32 %6)
// CHECK-NEXT: %19 = call ptr @llvm.ptr.annotation.p0.p0(ptr %0, ptr %0, ptr %0, i32 %6, ptr %0)
// CHECK-NEXT: call void @llvm.var.annotation.p0.p0(ptr %0, ptr %0, ptr %0, i32 %6, ptr %0)
// CHECK-NEXT: %20 = call ptr @llvm.threadlocal.address.p0(ptr @local)
llvm.func @memory(%p: !llvm.ptr, %q: vector<4x!llvm.ptr>, %v: vector<4xf32>, %m: vector<4xi1>, %l: i64, %b: i8, %i: i32, ...) {
  %s = llvm.alloca %l x i8 : (i64) -> !llvm.ptr
  %tls = llvm.mlir.addressof @local : !llvm.ptr
  "llvm.intr.lifetime.start"(%s) : (!llvm.ptr) -> ()
  "llvm.intr.lifetime.end"(%s) : (!llvm.ptr) -> ()
  "llvm.intr.vastart"(%s) : (!llvm.ptr) -> ()
  "llvm.intr.vaend"(%s) : (!llvm.ptr) -> ()
  "llvm.intr.stackrestore"(%s) : (!llvm.ptr) -> ()
  "llvm.intr.vacopy"(%s, %p) : (!llvm.ptr, !llvm.ptr) -> ()
  %0 = "llvm.intr.stacksave"() : () -> !llvm.ptr
  "llvm.intr.memcpy"(%p, %s, %l) <{isVolatile = false, arg_attrs = [{llvm.align = 4}, {}, {}]}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memmove"(%p, %s, %l) <{isVolatile = false, arg_attrs = [{llvm.align = 4}, {}, {}]}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  "llvm.intr.memcpy.inline"(%p, %s) <{len = 8, isVolatile = true}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memset"(%p, %b, %l) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  "llvm.intr.memset.inline"(%p, %b) <{len = 8, isVolatile = false}> : (!llvm.ptr, i8) -> ()
  %1 = "llvm.intr.masked.load"(%p, %m) <{alignment = 4 : i32, nontemporal}> : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  "llvm.intr.masked.store"(%v, %p, %m) <{alignment = 4 : i32}> : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  %2 = "llvm.intr.masked.gather"(%q, %m, %v) <{alignment = 4 : i32}> : (vector<4x!llvm.ptr>, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.masked.scatter"(%v, %q, %m) <{alignment = 4 : i32}> : (vector<4xf32>, vector<4x!llvm.ptr>, vector<4xi1>) -> ()
  %3 = "llvm.intr.masked.expandload"(%p, %m, %v) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.masked.compressstore"(%v, %p, %m) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  %4 = "llvm.intr.matrix.column.major.load"(%p, %l) <{isVolatile = false, rows = 2 : i32, columns = 2 : i32}> : (!llvm.ptr, i64) -> vector<4xf32>
  "llvm.intr.matrix.column.major.store"(%v, %p, %l) <{isVolatile = false, rows = 2 : i32, columns = 2 : i32}> : (vector<4xf32>, !llvm.ptr, i64) -> ()
  "llvm.intr.prefetch"(%p) <{rw = 0 : i32, hint = 3 : i32, cache = 1 : i32}> : (!llvm.ptr) -> ()
  %5 = "llvm.intr.ptrmask"(%p, %l) : (!llvm.ptr, i64) -> !llvm.ptr
  %6 = "llvm.intr.launder.invariant.group"(%p) : (!llvm.ptr) -> !llvm.ptr
  %7 = "llvm.intr.strip.invariant.group"(%p) : (!llvm.ptr) -> !llvm.ptr
  %8 = "llvm.intr.invariant.start"(%p) <{size = 4}> : (!llvm.ptr) -> !llvm.ptr
  "llvm.intr.invariant.end"(%s, %p) <{size = 4}> : (!llvm.ptr, !llvm.ptr) -> ()
  %9 = "llvm.intr.annotation"(%i, %p, %p, %i) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
  %10 = "llvm.intr.ptr.annotation"(%p, %p, %p, %i, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
  "llvm.intr.var.annotation"(%p, %p, %p, %i, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
  %11 = "llvm.intr.threadlocal.address"(%tls) : (!llvm.ptr) -> !llvm.ptr
  llvm.return
}

llvm.mlir.global external thread_local @local() : i32

// By name, an intrinsic takes all that LLVM allows, though its op is narrower.
// CHECK-LABEL: @wider_than_the_op
// CHECK-NEXT: call void @llvm.amdgcn.s.barrier.init(ptr addrspace(3) %0, i32 %1)
// CHECK-NEXT: call <2 x half> @llvm.amdgcn.sqrt.v2f16(<2 x half> %2)
// CHECK-NEXT: call <2 x half> @llvm.ldexp.v2f16.v2i32(<2 x half> %2, <2 x i32> %3)
llvm.func @wider_than_the_op(%p: !llvm.ptr<3>, %n: i32, %x: vector<2xf16>, %e: vector<2xi32>) {
  llvm.call_intrinsic "llvm.amdgcn.s.barrier.init"(%p, %n) : (!llvm.ptr<3>, i32) -> ()
  %0 = llvm.call_intrinsic "llvm.amdgcn.sqrt"(%x) : (vector<2xf16>) -> vector<2xf16>
  %1 = llvm.call_intrinsic "llvm.ldexp"(%x, %e) : (vector<2xf16>, vector<2xi32>) -> vector<2xf16>
  llvm.return
}
