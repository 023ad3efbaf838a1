// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// Instructions on constants fold as they do in LLVM's builder.

llvm.mlir.global @table(dense<0> : tensor<8xi32>) {alignment = 16} : !llvm.array<8 x i32>
llvm.func @use(...)

// CHECK: define void @numbers() {
// CHECK-NEXT: call void (...) @use(i8 -56, i8 poison, i8 -1, i8 100, double -1.680000e+01, i8 poison, half 1.679690e+01)
llvm.func @numbers() {
  %zero = llvm.mlir.constant(0 : i8) : i8
  %big = llvm.mlir.constant(100 : i8) : i8
  %undef = llvm.mlir.undef : i8
  %third = llvm.mlir.constant(0.3 : f64) : f64
  %0 = llvm.add %big, %big : i8
  %1 = llvm.sdiv %big, %zero : i8
  %2 = llvm.or %big, %undef : i8
  %3 = llvm.icmp "slt" %0, %zero : i8
  %4 = llvm.select %3, %big, %zero : i1, i8
  %5 = llvm.sitofp %0 : i8 to f64
  %6 = llvm.fmul %5, %third : f64
  %7 = llvm.fptrunc %6 : f64 to f16
  %8 = llvm.fptoui %6 : f64 to i8
  %9 = llvm.fneg %7 : f16
  llvm.call @use(%0, %1, %2, %4, %6, %8, %9) vararg(!llvm.func<void (...)>) : (i8, i8, i8, i8, f64, i8, f16) -> ()
  llvm.return
}

// CHECK: define void @members() {
// CHECK-NEXT: call void (...) @use(i32 262147, <3 x i16> splat (i16 4), <2 x i16> <i16 9, i16 4>, { i16, i16 } { i16 poison, i16 1 })
llvm.func @members() {
  %one = llvm.mlir.constant(1 : i16) : i16
  %lanes = llvm.mlir.constant(dense<[3, 4]> : vector<2xi16>) : vector<2xi16>
  %empty = llvm.mlir.poison : !llvm.struct<(i16, i16)>
  %0 = llvm.bitcast %lanes : vector<2xi16> to i32
  %1 = llvm.shufflevector %lanes, %lanes [1, 3, 1] : vector<2xi16>
  %2 = llvm.insertelement %one, %lanes[%one : i16] : vector<2xi16>
  %3 = llvm.mul %2, %lanes : vector<2xi16>
  %4 = llvm.insertvalue %one, %empty[1] : !llvm.struct<(i16, i16)>
  llvm.call @use(%0, %1, %3, %4) vararg(!llvm.func<void (...)>) : (i32, vector<3xi16>, vector<2xi16>, !llvm.struct<(i16, i16)>) -> ()
  llvm.return
}

// CHECK: define void @addresses() {
// CHECK-NEXT: %1 = mul i64 ptrtoint (ptr @table to i64), 7
// CHECK-NEXT: call void (...) @use(i64 16, ptr getelementptr inbounds nuw (i8, ptr @table, i64 12), ptr getelementptr (i8, ptr @table, i64 412), i64 0, i64 add (i64 ptrtoint (ptr @table to i64), i64 7), i1 true)
llvm.func @addresses() {
  %null = llvm.mlir.zero : !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %low = llvm.mlir.constant(7 : i64) : i64
  %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, f64)>
  %size = llvm.ptrtoint %end : !llvm.ptr to i64
  %inside = llvm.getelementptr %table[0, 3] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<8 x i32>
  %outside = llvm.getelementptr %inside[100] : (!llvm.ptr) -> !llvm.ptr, i32
  %number = llvm.ptrtoint %table : !llvm.ptr to i64
  %0 = llvm.and %number, %low : i64
  %1 = llvm.add %low, %number : i64
  %stays = llvm.mul %number, %low : i64
  %2 = llvm.icmp "ne" %table, %null : !llvm.ptr
  llvm.call @use(%size, %inside, %outside, %0, %1, %2) vararg(!llvm.func<void (...)>) : (i64, !llvm.ptr, !llvm.ptr, i64, i64, i1) -> ()
  llvm.return
}
