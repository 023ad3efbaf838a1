// RUN: barrierc opt %s --convert-math-to-llvm --convert-index-to-llvm --convert-ub-to-llvm | filecheck %s

func.func @math(%x: f32, %v: vector<2x4xf32>, %n: i32, %ns: vector<2x4xi32>, %z: vector<f32>) {
  %0 = math.powf %x, %x fastmath<afn> : f32
  %1 = math.rsqrt %v : vector<2x4xf32>
  %2 = math.log1p %x : f32
  %3 = math.expm1 %z : vector<f32>
  %4 = math.cttz %ns : vector<2x4xi32>
  %5 = math.isnan %x : f32
  %6:2 = math.sincos %x : f32
  %7 = math.erf %x : f32
  return
}

func.func @index(%a: index, %b: index) -> index {
  %0 = index.maxu %a, %b
  %1 = index.cmp slt(%a, %b)
  %2 = index.casts %a : index to i16
  %3 = index.sizeof
  %4 = index.ceildivu %a, %b
  %5 = index.ceildivs %a, %b
  %6 = index.floordivs %a, %b
  %7 = ub.poison : index
  ub.unreachable
}

// CHECK: func.func @math(%arg0: f32, %arg1: vector<2x4xf32>, %arg2: i32, %arg3: vector<2x4xi32>, %arg4: vector<f32>) {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg3 : vector<2x4xi32> to !llvm.array<2 x vector<4xi32>>
// CHECK: %1 = builtin.unrealized_conversion_cast %arg4 : vector<f32> to vector<1xf32>
// CHECK: %2 = builtin.unrealized_conversion_cast %arg1 : vector<2x4xf32> to !llvm.array<2 x vector<4xf32>>
// CHECK: %3 = llvm.intr.pow(%arg0, %arg0) {fastmathFlags = #llvm.fastmath<afn>} : (f32, f32) -> f32
// CHECK: %4 = llvm.mlir.poison : !llvm.array<2 x vector<4xf32>>
// CHECK: %5 = llvm.extractvalue %2[0] : !llvm.array<2 x vector<4xf32>>
// CHECK: %6 = llvm.mlir.constant(dense<1.000000e+00> : vector<4xf32>) : vector<4xf32>
// CHECK: %7 = llvm.intr.sqrt(%5) : (vector<4xf32>) -> vector<4xf32>
// CHECK: %8 = llvm.fdiv %6, %7 : vector<4xf32>
// CHECK: %9 = llvm.insertvalue %8, %4[0] : !llvm.array<2 x vector<4xf32>>
// CHECK: %10 = llvm.extractvalue %2[1] : !llvm.array<2 x vector<4xf32>>
// CHECK: %11 = llvm.mlir.constant(dense<1.000000e+00> : vector<4xf32>) : vector<4xf32>
// CHECK: %12 = llvm.intr.sqrt(%10) : (vector<4xf32>) -> vector<4xf32>
// CHECK: %13 = llvm.fdiv %11, %12 : vector<4xf32>
// CHECK: %14 = llvm.insertvalue %13, %9[1] : !llvm.array<2 x vector<4xf32>>
// CHECK: %15 = llvm.mlir.constant(1.000000e+00 : f32) : f32
// CHECK: %16 = llvm.fadd %15, %arg0 : f32
// CHECK: %17 = llvm.intr.log(%16) : (f32) -> f32
// CHECK: %18 = llvm.mlir.constant(dense<1.000000e+00> : vector<1xf32>) : vector<1xf32>
// CHECK: %19 = llvm.intr.exp(%1) : (vector<1xf32>) -> vector<1xf32>
// CHECK: %20 = llvm.fsub %19, %18 : vector<1xf32>
// CHECK: %21 = llvm.mlir.poison : !llvm.array<2 x vector<4xi32>>
// CHECK: %22 = llvm.extractvalue %0[0] : !llvm.array<2 x vector<4xi32>>
// CHECK: %23 = "llvm.intr.cttz"(%22) <{is_zero_poison = false}> : (vector<4xi32>) -> vector<4xi32>
// CHECK: %24 = llvm.insertvalue %23, %21[0] : !llvm.array<2 x vector<4xi32>>
// CHECK: %25 = llvm.extractvalue %0[1] : !llvm.array<2 x vector<4xi32>>
// CHECK: %26 = "llvm.intr.cttz"(%25) <{is_zero_poison = false}> : (vector<4xi32>) -> vector<4xi32>
// CHECK: %27 = llvm.insertvalue %26, %24[1] : !llvm.array<2 x vector<4xi32>>
// CHECK: %28 = "llvm.intr.is.fpclass"(%arg0) <{bit = 3 : i32}> : (f32) -> i1
// CHECK: %29 = llvm.intr.sincos(%arg0) : (f32) -> !llvm.struct<(f32, f32)>
// CHECK: %30 = llvm.extractvalue %29[0] : !llvm.struct<(f32, f32)>
// CHECK: %31 = llvm.extractvalue %29[1] : !llvm.struct<(f32, f32)>
// CHECK: %32 = math.erf %arg0 : f32
// CHECK: return
// CHECK: func.func @index(%arg0: index, %arg1: index) -> index {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg1 : index to i64
// CHECK: %1 = builtin.unrealized_conversion_cast %arg0 : index to i64
// CHECK: %2 = llvm.intr.umax(%1, %0) : (i64, i64) -> i64
// CHECK: %3 = llvm.icmp "slt" %1, %0 : i64
// CHECK: %4 = llvm.trunc %1 : i64 to i16
// CHECK: %5 = llvm.mlir.constant(64 : i64) : i64
// CHECK: %6 = llvm.mlir.constant(0 : i64) : i64
// CHECK: %7 = llvm.mlir.constant(1 : i64) : i64
// CHECK: %8 = llvm.sub %1, %7 : i64
// CHECK: %9 = llvm.udiv %8, %0 : i64
// CHECK: %10 = llvm.add %9, %7 : i64
// CHECK: %11 = llvm.icmp "eq" %1, %6 : i64
// CHECK: %12 = llvm.select %11, %6, %10 : i1, i64
// CHECK: %13 = llvm.mlir.constant(0 : i64) : i64
// CHECK: %14 = llvm.mlir.constant(1 : i64) : i64
// CHECK: %15 = llvm.sdiv %1, %0 : i64
// CHECK: %22 = llvm.select %20, %21, %15 : i1, i64
// CHECK: %25 = llvm.sdiv %1, %0 : i64
// CHECK: %32 = llvm.select %30, %31, %25 : i1, i64
// CHECK: %33 = llvm.mlir.poison : i64
// CHECK: llvm.unreachable
