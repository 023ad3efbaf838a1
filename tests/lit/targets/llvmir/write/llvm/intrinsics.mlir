// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc opt %s --mlir-print-op-generic | barrierc opt | filecheck %s
// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s --check-prefix=IR

// The uniform families are driven from their tables by tests/unit/test_llvm_dialect.py.

// IR: call i32 @llvm.abs.i32(i32 %1, i1 true)
// IR: call void @llvm.memcpy.p0.p0.i32(
// IR: call <4 x float> @llvm.matrix.transpose.v4f32(
llvm.func @f(%x: f32, %n: i32, %p: !llvm.ptr, %c: i1, %y: i8, %v: vector<4xf32>, %m: vector<4xi1>, %ps: vector<4x!llvm.ptr>, ...) {
  %0 = "llvm.intr.abs"(%n) <{is_int_min_poison = true}> : (i32) -> i32
  %1 = "llvm.intr.ctlz"(%n) <{is_zero_poison = false}> : (i32) -> i32
  %2 = "llvm.intr.cttz"(%n) <{is_zero_poison = true}> : (i32) -> i32
  %3 = llvm.intr.scmp(%n, %n) : (i32, i32) -> i8
  %4 = llvm.intr.ucmp(%n, %n) : (i32, i32) -> i8
  %5 = llvm.intr.lrint(%x) : (f32) -> i32
  %6 = llvm.intr.llrint(%x) : (f32) -> i64
  %7 = llvm.intr.lround(%x) : (f32) -> i32
  %8 = llvm.intr.llround(%x) : (f32) -> i64
  %9 = llvm.intr.powi(%x, %n) : (f32, i32) -> f32
  %10 = llvm.intr.ldexp(%x, %n) : (f32, i32) -> f32
  %11 = llvm.intr.frexp(%x) : (f32) -> !llvm.struct<(f32, i32)>
  %12 = llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f32)>
  %13 = "llvm.intr.is.fpclass"(%x) <{bit = 3 : i32}> : (f32) -> i1
  %wide = llvm.zext %n : i32 to i64
  %14 = llvm.intr.ptrmask %p, %wide : (!llvm.ptr, i64) -> !llvm.ptr
  "llvm.intr.memcpy"(%p, %p, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memmove"(%p, %p, %n) <{isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
  "llvm.intr.memcpy.inline"(%p, %p) <{isVolatile = false, len = 8 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
  "llvm.intr.memset"(%p, %y, %n) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
  "llvm.intr.memset.inline"(%p, %y) <{isVolatile = false, len = 8 : i32}> : (!llvm.ptr, i8) -> ()
  "llvm.intr.prefetch"(%p) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
  %slot = llvm.alloca %n x i8 : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.intr.lifetime.end %slot : !llvm.ptr
  %promise = llvm.intr.invariant.start 4, %p : !llvm.ptr
  llvm.intr.invariant.end %promise, 4, %p : !llvm.ptr
  %15 = llvm.intr.launder.invariant.group %p : !llvm.ptr
  %16 = llvm.intr.strip.invariant.group %p : !llvm.ptr
  %top = llvm.intr.stacksave : !llvm.ptr
  llvm.intr.stackrestore %top : !llvm.ptr
  %local = llvm.mlir.addressof @local : !llvm.ptr
  %17 = "llvm.intr.threadlocal.address"(%local) : (!llvm.ptr) -> !llvm.ptr
  llvm.intr.vastart %p : !llvm.ptr
  llvm.intr.vacopy %p to %slot : !llvm.ptr, !llvm.ptr
  llvm.intr.vaend %p : !llvm.ptr
  llvm.intr.trap
  llvm.intr.debugtrap
  llvm.intr.ubsantrap <{failureKind = 1 : i8}>
  %true = llvm.mlir.constant(true) : i1
  llvm.intr.assume %true ["align"(%p, %n : !llvm.ptr, i32)] : i1
  %18 = llvm.intr.expect %n, %n : i32
  %19 = llvm.intr.expect.with.probability %n, %n, 0.75 : i32
  %20 = "llvm.intr.is.constant"(%n) : (i32) -> i1
  %21 = llvm.intr.ssa.copy %x : f32
  llvm.intr.fake.use %x, %n : f32, i32
  %22 = "llvm.intr.annotation"(%n, %p, %p, %n) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
  %23 = "llvm.intr.ptr.annotation"(%p, %p, %p, %n, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
  "llvm.intr.var.annotation"(%p, %p, %p, %n, %p) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
  %24 = "llvm.intr.vector.reduce.fadd"(%x, %v) : (f32, vector<4xf32>) -> f32
  %25 = "llvm.intr.vector.reduce.fmul"(%x, %v) : (f32, vector<4xf32>) -> f32
  %26 = "llvm.intr.vscale"() : () -> i64
  %27 = llvm.intr.stepvector : vector<[4]xi32>
  %28 = llvm.intr.get.active.lane.mask %n, %n : i32, i32 to vector<4xi1>
  %half = llvm.intr.vector.extract %v[2] : vector<2xf32> from vector<4xf32>
  %29 = llvm.intr.vector.insert %half, %v[0] : vector<2xf32> into vector<4xf32>
  %30 = "llvm.intr.vector.interleave2"(%half, %half) : (vector<2xf32>, vector<2xf32>) -> vector<4xf32>
  %31 = "llvm.intr.vector.deinterleave2"(%v) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
  %32 = llvm.intr.masked.load %p, %m, %v {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  llvm.intr.masked.store %v, %p, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  %33 = llvm.intr.masked.gather %ps, %m {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>
  llvm.intr.masked.scatter %v, %ps, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
  %34 = "llvm.intr.masked.expandload"(%p, %m, %v) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  "llvm.intr.masked.compressstore"(%v, %p, %m) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  %35 = llvm.intr.matrix.column.major.load %p, <stride = %n> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<4xf32> from !llvm.ptr stride i32
  llvm.intr.matrix.column.major.store %v, %p, <stride = %n> {isVolatile = false, rows = 2 : i32, columns = 2 : i32} : vector<4xf32> to !llvm.ptr stride i32
  %36 = llvm.intr.matrix.multiply %v, %v {lhs_rows = 2 : i32, lhs_columns = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
  %37 = llvm.intr.matrix.transpose %v {rows = 2 : i32, columns = 2 : i32} : vector<4xf32> into vector<4xf32>
  llvm.return
}
llvm.mlir.global thread_local @local(0 : i32) : i32

// CHECK: llvm.func @f(%arg0: f32, %arg1: i32, %arg2: !llvm.ptr, %arg3: i1, %arg4: i8, %arg5: vector<4xf32>, %arg6: vector<4xi1>, %arg7: vector<4x!llvm.ptr>, ...) {
// CHECK: %0 = "llvm.intr.abs"(%arg1) <{is_int_min_poison = true}> : (i32) -> i32
// CHECK: %1 = "llvm.intr.ctlz"(%arg1) <{is_zero_poison = false}> : (i32) -> i32
// CHECK: %2 = "llvm.intr.cttz"(%arg1) <{is_zero_poison = true}> : (i32) -> i32
// CHECK: %3 = llvm.intr.scmp(%arg1, %arg1) : (i32, i32) -> i8
// CHECK: %4 = llvm.intr.ucmp(%arg1, %arg1) : (i32, i32) -> i8
// CHECK: %5 = llvm.intr.lrint(%arg0) : (f32) -> i32
// CHECK: %6 = llvm.intr.llrint(%arg0) : (f32) -> i64
// CHECK: %7 = llvm.intr.lround(%arg0) : (f32) -> i32
// CHECK: %8 = llvm.intr.llround(%arg0) : (f32) -> i64
// CHECK: %9 = llvm.intr.powi(%arg0, %arg1) : (f32, i32) -> f32
// CHECK: %10 = llvm.intr.ldexp(%arg0, %arg1) : (f32, i32) -> f32
// CHECK: %11 = llvm.intr.frexp(%arg0) : (f32) -> !llvm.struct<(f32, i32)>
// CHECK: %12 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
// CHECK: %13 = "llvm.intr.is.fpclass"(%arg0) <{bit = 3 : i32}> : (f32) -> i1
// CHECK: %14 = llvm.zext %arg1 : i32 to i64
// CHECK: %15 = llvm.intr.ptrmask %arg2, %14 : (!llvm.ptr, i64) -> !llvm.ptr
// CHECK: "llvm.intr.memcpy"(%arg2, %arg2, %arg1) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
// CHECK: "llvm.intr.memmove"(%arg2, %arg2, %arg1) <{isVolatile = true}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
// CHECK: "llvm.intr.memcpy.inline"(%arg2, %arg2) <{isVolatile = false, len = 8 : i64}> : (!llvm.ptr, !llvm.ptr) -> ()
// CHECK: "llvm.intr.memset"(%arg2, %arg4, %arg1) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
// CHECK: "llvm.intr.memset.inline"(%arg2, %arg4) <{isVolatile = false, len = 8 : i32}> : (!llvm.ptr, i8) -> ()
// CHECK: "llvm.intr.prefetch"(%arg2) <{cache = 1 : i32, hint = 3 : i32, rw = 0 : i32}> : (!llvm.ptr) -> ()
// CHECK: %16 = llvm.alloca %arg1 x i8 : (i32) -> !llvm.ptr
// CHECK: llvm.intr.lifetime.start %16 : !llvm.ptr
// CHECK: llvm.intr.lifetime.end %16 : !llvm.ptr
// CHECK: %17 = llvm.intr.invariant.start 4, %arg2 : !llvm.ptr
// CHECK: llvm.intr.invariant.end %17, 4, %arg2 : !llvm.ptr
// CHECK: %18 = llvm.intr.launder.invariant.group %arg2 : !llvm.ptr
// CHECK: %19 = llvm.intr.strip.invariant.group %arg2 : !llvm.ptr
// CHECK: %20 = llvm.intr.stacksave : !llvm.ptr
// CHECK: llvm.intr.stackrestore %20 : !llvm.ptr
// CHECK: %21 = llvm.mlir.addressof @local : !llvm.ptr
// CHECK: %22 = "llvm.intr.threadlocal.address"(%21) : (!llvm.ptr) -> !llvm.ptr
// CHECK: llvm.intr.vastart %arg2 : !llvm.ptr
// CHECK: llvm.intr.vacopy %arg2 to %16 : !llvm.ptr, !llvm.ptr
// CHECK: llvm.intr.vaend %arg2 : !llvm.ptr
// CHECK: llvm.intr.trap
// CHECK: llvm.intr.debugtrap
// CHECK: llvm.intr.ubsantrap <{failureKind = 1 : i8}>
// CHECK: %23 = llvm.mlir.constant(true) : i1
// CHECK: llvm.intr.assume %23 ["align"(%arg2, %arg1 : !llvm.ptr, i32)] : i1
// CHECK: %24 = llvm.intr.expect %arg1, %arg1 : i32
// CHECK: %25 = llvm.intr.expect.with.probability %arg1, %arg1, 7.500000e-01 : i32
// CHECK: %26 = "llvm.intr.is.constant"(%arg1) : (i32) -> i1
// CHECK: %27 = llvm.intr.ssa.copy %arg0 : f32
// CHECK: llvm.intr.fake.use %arg0, %arg1 : f32, i32
// CHECK: %28 = "llvm.intr.annotation"(%arg1, %arg2, %arg2, %arg1) : (i32, !llvm.ptr, !llvm.ptr, i32) -> i32
// CHECK: %29 = "llvm.intr.ptr.annotation"(%arg2, %arg2, %arg2, %arg1, %arg2) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> !llvm.ptr
// CHECK: "llvm.intr.var.annotation"(%arg2, %arg2, %arg2, %arg1, %arg2) : (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32, !llvm.ptr) -> ()
// CHECK: %30 = "llvm.intr.vector.reduce.fadd"(%arg0, %arg5) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
// CHECK: %31 = "llvm.intr.vector.reduce.fmul"(%arg0, %arg5) <{fastmathFlags = #llvm.fastmath<none>}> : (f32, vector<4xf32>) -> f32
// CHECK: %32 = "llvm.intr.vscale"() : () -> i64
// CHECK: %33 = llvm.intr.stepvector : vector<[4]xi32>
// CHECK: %34 = llvm.intr.get.active.lane.mask %arg1, %arg1 : i32, i32 to vector<4xi1>
// CHECK: %35 = llvm.intr.vector.extract %arg5[2] : vector<2xf32> from vector<4xf32>
// CHECK: %36 = llvm.intr.vector.insert %35, %arg5[0] : vector<2xf32> into vector<4xf32>
// CHECK: %37 = "llvm.intr.vector.interleave2"(%35, %35) : (vector<2xf32>, vector<2xf32>) -> vector<4xf32>
// CHECK: %38 = "llvm.intr.vector.deinterleave2"(%arg5) : (vector<4xf32>) -> !llvm.struct<(vector<2xf32>, vector<2xf32>)>
// CHECK: %39 = llvm.intr.masked.load %arg2, %arg6, %arg5 {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
// CHECK: llvm.intr.masked.store %arg5, %arg2, %arg6 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
// CHECK: %40 = llvm.intr.masked.gather %arg7, %arg6 {alignment = 4 : i32} : (vector<4x!llvm.ptr>, vector<4xi1>) -> vector<4xf32>
// CHECK: llvm.intr.masked.scatter %arg5, %arg7, %arg6 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into vector<4x!llvm.ptr>
// CHECK: %41 = "llvm.intr.masked.expandload"(%arg2, %arg6, %arg5) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
// CHECK: "llvm.intr.masked.compressstore"(%arg5, %arg2, %arg6) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
// CHECK: %42 = llvm.intr.matrix.column.major.load %arg2, <stride = %arg1> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> from !llvm.ptr stride i32
// CHECK: llvm.intr.matrix.column.major.store %arg5, %arg2, <stride = %arg1> {columns = 2 : i32, isVolatile = false, rows = 2 : i32} : vector<4xf32> to !llvm.ptr stride i32
// CHECK: %43 = llvm.intr.matrix.multiply %arg5, %arg5 {lhs_columns = 2 : i32, lhs_rows = 2 : i32, rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>
// CHECK: %44 = llvm.intr.matrix.transpose %arg5 {columns = 2 : i32, rows = 2 : i32} : vector<4xf32> into vector<4xf32>
// CHECK: llvm.return
// CHECK: llvm.mlir.global external thread_local @local(0 : i32) {addr_space = 0 : i32} : i32
