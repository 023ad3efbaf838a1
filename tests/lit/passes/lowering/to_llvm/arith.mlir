// RUN: barrierc opt %s --convert-arith-to-llvm=index-bitwidth=32 | filecheck %s

func.func @integers(%a: i64, %b: i64, %i: index) {
  %0 = arith.addi %a, %b overflow<nsw> : i64
  %1 = arith.divui %a, %b exact : i64
  %2 = arith.index_cast %a : i64 to index
  %3 = arith.index_castui %i : index to i64
  %4:2 = arith.subui_extended %a, %b : i64, i1
  %5:2 = arith.mului_extended %a, %b : i64
  %6 = arith.ceildivsi %a, %b : i64
  %7 = arith.floordivsi %a, %b : i64
  %8 = arith.ceildivui %a, %b : i64
  %9 = arith.constant 7 : index
  return
}

func.func @rows(%v: vector<2x4xf16>, %w: vector<2x4xf16>, %c: i1) {
  %0 = arith.cmpf ult, %v, %w fastmath<nnan> : vector<2x4xf16>
  %1 = arith.select %c, %v, %w : vector<2x4xf16>
  %2 = arith.extf %v : vector<2x4xf16> to vector<2x4xf32>
  %3 = arith.convertf %v : vector<2x4xf16> to vector<2x4xbf16>
  return
}

// LLVM has no such float: its bits can move, but not be added.
func.func @narrow(%x: f8E4M3FN, %y: f8E4M3FN) -> i8 {
  %0 = arith.addf %x, %y : f8E4M3FN
  %1 = arith.bitcast %0 : f8E4M3FN to i8
  return %1 : i8
}

// CHECK: func.func @integers(%arg0: i64, %arg1: i64, %arg2: index) {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg2 : index to i32
// CHECK: %1 = llvm.add %arg0, %arg1 overflow<nsw> : i64
// CHECK: %2 = llvm.udiv exact %arg0, %arg1 : i64
// CHECK: %3 = llvm.trunc %arg0 : i64 to i32
// CHECK: %4 = llvm.zext %0 : i32 to i64
// CHECK: %5 = "llvm.intr.usub.with.overflow"(%arg0, %arg1) : (i64, i64) -> !llvm.struct<(i64, i1)>
// CHECK: %6 = llvm.extractvalue %5[0] : !llvm.struct<(i64, i1)>
// CHECK: %7 = llvm.extractvalue %5[1] : !llvm.struct<(i64, i1)>
// CHECK: %8 = llvm.zext %arg0 : i64 to i128
// CHECK: %9 = llvm.zext %arg1 : i64 to i128
// CHECK: %10 = llvm.mul %8, %9 : i128
// CHECK: %11 = llvm.trunc %10 : i128 to i64
// CHECK: %12 = llvm.mlir.constant(64 : i128) : i128
// CHECK: %13 = llvm.lshr %10, %12 : i128
// CHECK: %14 = llvm.trunc %13 : i128 to i64
// CHECK: %15 = llvm.mlir.constant(0 : i64) : i64
// CHECK: %16 = llvm.mlir.constant(1 : i64) : i64
// CHECK: %17 = llvm.sdiv %arg0, %arg1 : i64
// CHECK: %18 = llvm.mul %17, %arg1 : i64
// CHECK: %19 = llvm.icmp "ne" %arg0, %18 : i64
// CHECK: %20 = llvm.icmp "slt" %arg0, %15 : i64
// CHECK: %21 = llvm.icmp "slt" %arg1, %15 : i64
// CHECK: %22 = llvm.icmp "eq" %20, %21 : i1
// CHECK: %23 = llvm.and %19, %22 : i1
// CHECK: %24 = llvm.add %17, %16 : i64
// CHECK: %25 = llvm.select %23, %24, %17 : i1, i64
// CHECK: %26 = llvm.sdiv %arg0, %arg1 : i64
// CHECK: %27 = llvm.mul %26, %arg1 : i64
// CHECK: %28 = llvm.icmp "ne" %arg0, %27 : i64
// CHECK: %29 = llvm.mlir.constant(0 : i64) : i64
// CHECK: %30 = llvm.icmp "slt" %arg0, %29 : i64
// CHECK: %31 = llvm.icmp "slt" %arg1, %29 : i64
// CHECK: %32 = llvm.icmp "ne" %30, %31 : i1
// CHECK: %33 = llvm.and %28, %32 : i1
// CHECK: %34 = llvm.mlir.constant(-1 : i64) : i64
// CHECK: %35 = llvm.add %26, %34 : i64
// CHECK: %36 = llvm.select %33, %35, %26 : i1, i64
// CHECK: %37 = llvm.mlir.constant(0 : i64) : i64
// CHECK: %38 = llvm.icmp "eq" %arg0, %37 : i64
// CHECK: %39 = llvm.mlir.constant(1 : i64) : i64
// CHECK: %40 = llvm.sub %arg0, %39 : i64
// CHECK: %41 = llvm.udiv %40, %arg1 : i64
// CHECK: %42 = llvm.add %41, %39 : i64
// CHECK: %43 = llvm.select %38, %37, %42 : i1, i64
// CHECK: %44 = llvm.mlir.constant(7 : index) : i32
// CHECK: return
// CHECK: func.func @rows(%arg0: vector<2x4xf16>, %arg1: vector<2x4xf16>, %arg2: i1) {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg1 : vector<2x4xf16> to !llvm.array<2 x vector<4xf16>>
// CHECK: %1 = builtin.unrealized_conversion_cast %arg0 : vector<2x4xf16> to !llvm.array<2 x vector<4xf16>>
// CHECK: %2 = llvm.mlir.poison : !llvm.array<2 x vector<4xi1>>
// CHECK: %3 = llvm.extractvalue %1[0] : !llvm.array<2 x vector<4xf16>>
// CHECK: %4 = llvm.extractvalue %0[0] : !llvm.array<2 x vector<4xf16>>
// CHECK: %5 = llvm.fcmp "ult" %3, %4 {fastmathFlags = #llvm.fastmath<nnan>} : vector<4xf16>
// CHECK: %6 = llvm.insertvalue %5, %2[0] : !llvm.array<2 x vector<4xi1>>
// CHECK: %7 = llvm.extractvalue %1[1] : !llvm.array<2 x vector<4xf16>>
// CHECK: %8 = llvm.extractvalue %0[1] : !llvm.array<2 x vector<4xf16>>
// CHECK: %9 = llvm.fcmp "ult" %7, %8 {fastmathFlags = #llvm.fastmath<nnan>} : vector<4xf16>
// CHECK: %10 = llvm.insertvalue %9, %6[1] : !llvm.array<2 x vector<4xi1>>
// CHECK: %11 = llvm.select %arg2, %1, %0 : i1, !llvm.array<2 x vector<4xf16>>
// CHECK: %12 = llvm.mlir.poison : !llvm.array<2 x vector<4xf32>>
// CHECK: %13 = llvm.extractvalue %1[0] : !llvm.array<2 x vector<4xf16>>
// CHECK: %14 = llvm.fpext %13 : vector<4xf16> to vector<4xf32>
// CHECK: %15 = llvm.insertvalue %14, %12[0] : !llvm.array<2 x vector<4xf32>>
// CHECK: %16 = llvm.extractvalue %1[1] : !llvm.array<2 x vector<4xf16>>
// CHECK: %17 = llvm.fpext %16 : vector<4xf16> to vector<4xf32>
// CHECK: %18 = llvm.insertvalue %17, %15[1] : !llvm.array<2 x vector<4xf32>>
// CHECK: %19 = llvm.mlir.poison : !llvm.array<2 x vector<4xbf16>>
// CHECK: %20 = llvm.extractvalue %1[0] : !llvm.array<2 x vector<4xf16>>
// CHECK: %21 = llvm.fpext %20 : vector<4xf16> to vector<4xf32>
// CHECK: %22 = llvm.fptrunc %21 : vector<4xf32> to vector<4xbf16>
// CHECK: %23 = llvm.insertvalue %22, %19[0] : !llvm.array<2 x vector<4xbf16>>
// CHECK: %24 = llvm.extractvalue %1[1] : !llvm.array<2 x vector<4xf16>>
// CHECK: %25 = llvm.fpext %24 : vector<4xf16> to vector<4xf32>
// CHECK: %26 = llvm.fptrunc %25 : vector<4xf32> to vector<4xbf16>
// CHECK: %27 = llvm.insertvalue %26, %23[1] : !llvm.array<2 x vector<4xbf16>>
// CHECK: return
// CHECK: func.func @narrow(%arg0: f8E4M3FN, %arg1: f8E4M3FN) -> i8 {
// CHECK: %0 = arith.addf %arg0, %arg1 : f8E4M3FN
// CHECK: %1 = builtin.unrealized_conversion_cast %0 : f8E4M3FN to i8
// CHECK: return %1 : i8
