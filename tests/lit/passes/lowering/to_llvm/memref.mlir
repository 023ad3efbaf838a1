// RUN: barrierc opt %s --finalize-memref-to-llvm | filecheck %s

memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 8}
memref.global @scalar : memref<f32, 1> = dense<1.0>

func.func @allocation(%n: index) {
  %0 = memref.alloc(%n) : memref<?x4xvector<2xf32>>
  memref.dealloc %0 : memref<?x4xvector<2xf32>>
  memref.alloca_scope {
    %1 = memref.alloca() {alignment = 16} : memref<i8>
  }
  %2 = memref.get_global @scalar : memref<f32, 1>
  return
}

func.func @access(%m: memref<4x?xi32, strided<[?, 1], offset: 2>>, %d: memref<4x?xi32>, %i: index, %x: i32) {
  %0 = memref.load %m[%i, %i] {nontemporal = true} : memref<4x?xi32, strided<[?, 1], offset: 2>>
  memref.store %0, %d[%i, %i] {alignment = 4} : memref<4x?xi32>
  %1 = memref.atomic_rmw maxu %x, %d[%i, %i] : (i32, memref<4x?xi32>) -> i32
  memref.copy %m, %d : memref<4x?xi32, strided<[?, 1], offset: 2>> to memref<4x?xi32>
  %2 = memref.dim %d, %i : memref<4x?xi32>
  return
}

func.func @atomic_loop(%m: memref<f32>) -> f32 {
  %0 = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%old: f32):
    %new = llvm.fmul %old, %old : f32
    memref.atomic_yield %new : f32
  }
  return %0 : f32
}

func.func @views(%bytes: memref<?xi8>, %u: memref<*xf32>, %n: index) {
  %0 = memref.view %bytes[%n][%n, %n] : memref<?xi8> to memref<?x?xf32>
  %1 = memref.reinterpret_cast %u to offset: [%n], sizes: [2], strides: [%n] : memref<*xf32> to memref<2xf32, strided<[?], offset: ?>>
  %2 = memref.memory_space_cast %u : memref<*xf32> to memref<*xf32, 1>
  %3 = memref.cast %u : memref<*xf32> to memref<3xf32>
  %4 = memref.rank %u : memref<*xf32>
  return
}

// CHECK: llvm.func @memrefCopy(i64, !llvm.ptr, !llvm.ptr)
// CHECK: llvm.func @free(!llvm.ptr)
// CHECK: llvm.func @malloc(i64) -> !llvm.ptr
// CHECK: llvm.mlir.global private constant @table(dense<[1, 2]> : tensor<2xi32>) {addr_space = 0 : i32, alignment = 8 : i64} : !llvm.array<2 x i32>
// CHECK: llvm.mlir.global external @scalar(1.000000e+00 : f32) {addr_space = 1 : i32} : f32
// CHECK: func.func @allocation(%arg0: index) {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg0 : index to i64
// CHECK: %1 = llvm.mlir.constant(4 : index) : i64
// CHECK: %2 = llvm.mlir.constant(1 : index) : i64
// CHECK: %3 = llvm.mul %1, %0 : i64
// CHECK: %4 = llvm.mlir.zero : !llvm.ptr
// CHECK: %5 = llvm.getelementptr %4[%3]
// CHECK: %6 = llvm.ptrtoint %5 : !llvm.ptr to i64
// CHECK: %7 = llvm.mlir.zero : !llvm.ptr
// CHECK: %8 = llvm.getelementptr %7[1]
// CHECK: %9 = llvm.ptrtoint %8 : !llvm.ptr to i64
// CHECK: %10 = llvm.add %6, %9 : i64
// CHECK: %11 = llvm.call @malloc(%10) : (i64) -> !llvm.ptr
// CHECK: %12 = llvm.ptrtoint %11 : !llvm.ptr to i64
// CHECK: %13 = llvm.mlir.constant(1 : index) : i64
// CHECK: %14 = llvm.sub %9, %13 : i64
// CHECK: %15 = llvm.add %12, %14 : i64
// CHECK: %16 = llvm.urem %15, %9 : i64
// CHECK: %17 = llvm.sub %15, %16 : i64
// CHECK: %18 = llvm.inttoptr %17 : i64 to !llvm.ptr
// CHECK: %19 = llvm.mlir.poison
// CHECK: %20 = llvm.insertvalue %11, %19[0]
// CHECK: %21 = llvm.insertvalue %18, %20[1]
// CHECK: %22 = llvm.mlir.constant(0 : index) : i64
// CHECK: %23 = llvm.insertvalue %22, %21[2]
// CHECK: %24 = llvm.insertvalue %0, %23[3, 0]
// CHECK: %25 = llvm.insertvalue %1, %24[3, 1]
// CHECK: %26 = llvm.insertvalue %1, %25[4, 0]
// CHECK: %27 = llvm.insertvalue %2, %26[4, 1]
// CHECK: %28 = llvm.extractvalue %27[0]
// CHECK: llvm.call @free(%28) : (!llvm.ptr) -> ()
// CHECK: %29 = llvm.intr.stacksave : !llvm.ptr
// CHECK: llvm.br ^bb1
// CHECK: ^bb1:
// CHECK: %30 = llvm.mlir.constant(1 : index) : i64
// CHECK: %31 = llvm.alloca %30 x i8 {alignment = 16 : i64} : (i64) -> !llvm.ptr
// CHECK: %32 = llvm.mlir.poison
// CHECK: %33 = llvm.insertvalue %31, %32[0]
// CHECK: %34 = llvm.insertvalue %31, %33[1]
// CHECK: %35 = llvm.mlir.constant(0 : index) : i64
// CHECK: %36 = llvm.insertvalue %35, %34[2]
// CHECK: llvm.intr.stackrestore %29 : !llvm.ptr
// CHECK: llvm.br ^bb2
// CHECK: ^bb2:
// CHECK: %37 = llvm.mlir.constant(1 : index) : i64
// CHECK: %38 = llvm.mlir.zero : !llvm.ptr
// CHECK: %39 = llvm.getelementptr %38[%37]
// CHECK: %40 = llvm.ptrtoint %39 : !llvm.ptr to i64
// CHECK: %41 = llvm.mlir.addressof @scalar : !llvm.ptr<1>
// CHECK: %42 = llvm.getelementptr %41[0] : (!llvm.ptr<1>) -> !llvm.ptr<1>, f32
// CHECK: %43 = llvm.mlir.constant(3735928559 : index) : i64
// CHECK: %44 = llvm.inttoptr %43 : i64 to !llvm.ptr<1>
// CHECK: %45 = llvm.mlir.poison
// CHECK: %46 = llvm.insertvalue %44, %45[0]
// CHECK: %47 = llvm.insertvalue %42, %46[1]
// CHECK: %48 = llvm.mlir.constant(0 : index) : i64
// CHECK: %49 = llvm.insertvalue %48, %47[2]
// CHECK: return
// CHECK: func.func @access(%arg0: memref<4x?xi32, strided<[?, 1], offset: 2>>, %arg1: memref<4x?xi32>, %arg2: index, %arg3: i32) {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg1 : memref<4x?xi32> to !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
// CHECK: %1 = builtin.unrealized_conversion_cast %arg2 : index to i64
// CHECK: %2 = builtin.unrealized_conversion_cast %arg0 : memref<4x?xi32, strided<[?, 1], offset: 2>> to !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)>
// CHECK: %3 = llvm.extractvalue %2[1]
// CHECK: %4 = llvm.mlir.constant(2 : index) : i64
// CHECK: %5 = llvm.getelementptr %3[%4]
// CHECK: %6 = llvm.extractvalue %2[4, 0]
// CHECK: %7 = llvm.mul %1, %6 overflow<nsw> : i64
// CHECK: %8 = llvm.add %7, %1 overflow<nsw> : i64
// CHECK: %9 = llvm.getelementptr inbounds %5[%8]
// CHECK: %10 = llvm.load %9 {nontemporal} : !llvm.ptr -> i32
// CHECK: %11 = llvm.extractvalue %0[1]
// CHECK: %12 = llvm.extractvalue %0[4, 0]
// CHECK: %13 = llvm.mul %1, %12 overflow<nsw> : i64
// CHECK: %14 = llvm.add %13, %1 overflow<nsw> : i64
// CHECK: %15 = llvm.getelementptr inbounds %11[%14]
// CHECK: llvm.store %10, %15 {alignment = 4 : i64} : i32, !llvm.ptr
// CHECK: %16 = llvm.extractvalue %0[1]
// CHECK: %17 = llvm.extractvalue %0[4, 0]
// CHECK: %18 = llvm.mul %1, %17 : i64
// CHECK: %19 = llvm.add %18, %1 : i64
// CHECK: %20 = llvm.getelementptr %16[%19]
// CHECK: %21 = llvm.atomicrmw umax %20, %arg3 acq_rel : !llvm.ptr, i32
// CHECK: %22 = llvm.intr.stacksave : !llvm.ptr
// CHECK: %23 = llvm.mlir.constant(2 : i64) : i64
// CHECK: %24 = llvm.mlir.constant(1 : index) : i64
// CHECK: %25 = llvm.alloca %24 x !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> : (i64) -> !llvm.ptr
// CHECK: llvm.store %2, %25
// CHECK: %26 = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
// CHECK: %27 = llvm.insertvalue %23, %26[0] : !llvm.struct<(i64, ptr)>
// CHECK: %28 = llvm.insertvalue %25, %27[1] : !llvm.struct<(i64, ptr)>
// CHECK: %29 = llvm.mlir.constant(2 : i64) : i64
// CHECK: %30 = llvm.mlir.constant(1 : index) : i64
// CHECK: %31 = llvm.alloca %30 x !llvm.struct<(ptr, ptr, i64, array<2 x i64>, array<2 x i64>)> : (i64) -> !llvm.ptr
// CHECK: llvm.store %0, %31
// CHECK: %32 = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
// CHECK: %33 = llvm.insertvalue %29, %32[0] : !llvm.struct<(i64, ptr)>
// CHECK: %34 = llvm.insertvalue %31, %33[1] : !llvm.struct<(i64, ptr)>
// CHECK: %35 = llvm.mlir.constant(1 : index) : i64
// CHECK: %36 = llvm.alloca %35 x !llvm.struct<(i64, ptr)> : (i64) -> !llvm.ptr
// CHECK: llvm.store %28, %36 : !llvm.struct<(i64, ptr)>, !llvm.ptr
// CHECK: %37 = llvm.alloca %35 x !llvm.struct<(i64, ptr)> : (i64) -> !llvm.ptr
// CHECK: llvm.store %34, %37 : !llvm.struct<(i64, ptr)>, !llvm.ptr
// CHECK: %38 = llvm.mlir.zero : !llvm.ptr
// CHECK: %39 = llvm.getelementptr %38[1]
// CHECK: %40 = llvm.ptrtoint %39 : !llvm.ptr to i64
// CHECK: llvm.call @memrefCopy(%40, %36, %37) : (i64, !llvm.ptr, !llvm.ptr) -> ()
// CHECK: llvm.intr.stackrestore %22 : !llvm.ptr
// CHECK: %41 = llvm.mlir.constant(1 : index) : i64
// CHECK: %42 = llvm.extractvalue %0[3]
// CHECK: %43 = llvm.alloca %41 x !llvm.array<2 x i64> : (i64) -> !llvm.ptr
// CHECK: llvm.store %42, %43 : !llvm.array<2 x i64>, !llvm.ptr
// CHECK: %44 = llvm.getelementptr %43[0, %1]
// CHECK: %45 = llvm.load %44 : !llvm.ptr -> i64
// CHECK: return
// CHECK: func.func @atomic_loop(%arg0: memref<f32>) -> f32 {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg0 : memref<f32> to !llvm.struct<(ptr, ptr, i64)>
// CHECK: %1 = llvm.extractvalue %0[1]
// CHECK: %2 = llvm.load %1 : !llvm.ptr -> f32
// CHECK: %3 = llvm.bitcast %2 : f32 to i32
// CHECK: llvm.br ^bb1(%3 : i32)
// CHECK: ^bb1(%4: i32):
// CHECK: %5 = llvm.bitcast %4 : i32 to f32
// CHECK: %6 = llvm.fmul %5, %5 : f32
// CHECK: %7 = llvm.bitcast %6 : f32 to i32
// CHECK: %8 = llvm.cmpxchg %1, %4, %7 acq_rel monotonic : !llvm.ptr, i32
// CHECK: %9 = llvm.extractvalue %8[0] : !llvm.struct<(i32, i1)>
// CHECK: %10 = llvm.extractvalue %8[1] : !llvm.struct<(i32, i1)>
// CHECK: llvm.cond_br %10, ^bb2, ^bb1(%9 : i32)
// CHECK: ^bb2:
// CHECK: %11 = llvm.bitcast %9 : i32 to f32
// CHECK: return %11 : f32
// CHECK: func.func @views(%arg0: memref<?xi8>, %arg1: memref<*xf32>, %arg2: index) {
// CHECK: %0 = builtin.unrealized_conversion_cast %arg1 : memref<*xf32> to !llvm.struct<(i64, ptr)>
// CHECK: %1 = builtin.unrealized_conversion_cast %arg2 : index to i64
// CHECK: %2 = builtin.unrealized_conversion_cast %arg0 : memref<?xi8> to !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK: %3 = llvm.mlir.poison
// CHECK: %4 = llvm.extractvalue %2[0]
// CHECK: %5 = llvm.insertvalue %4, %3[0]
// CHECK: %6 = llvm.extractvalue %2[1]
// CHECK: %7 = llvm.getelementptr %6[%1]
// CHECK: %8 = llvm.insertvalue %7, %5[1]
// CHECK: %9 = llvm.mlir.constant(0 : index) : i64
// CHECK: %10 = llvm.insertvalue %9, %8[2]
// CHECK: %11 = llvm.insertvalue %1, %10[3, 1]
// CHECK: %12 = llvm.mlir.constant(1 : index) : i64
// CHECK: %13 = llvm.insertvalue %12, %11[4, 1]
// CHECK: %14 = llvm.insertvalue %1, %13[3, 0]
// CHECK: %15 = llvm.mul %12, %1 : i64
// CHECK: %16 = llvm.insertvalue %15, %14[4, 0]
// CHECK: %17 = llvm.mlir.poison
// CHECK: %18 = llvm.extractvalue %0[1] : !llvm.struct<(i64, ptr)>
// CHECK: %19 = llvm.load %18 : !llvm.ptr -> !llvm.ptr
// CHECK: %20 = llvm.getelementptr %18[1]
// CHECK: %21 = llvm.load %20 : !llvm.ptr -> !llvm.ptr
// CHECK: %22 = llvm.insertvalue %19, %17[0]
// CHECK: %23 = llvm.insertvalue %21, %22[1]
// CHECK: %24 = llvm.insertvalue %1, %23[2]
// CHECK: %25 = llvm.mlir.constant(2 : index) : i64
// CHECK: %26 = llvm.insertvalue %25, %24[3, 0]
// CHECK: %27 = llvm.insertvalue %1, %26[4, 0]
// CHECK: %28 = llvm.extractvalue %0[0] : !llvm.struct<(i64, ptr)>
// CHECK: %29 = llvm.extractvalue %0[1] : !llvm.struct<(i64, ptr)>
// CHECK: %30 = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
// CHECK: %31 = llvm.insertvalue %28, %30[0] : !llvm.struct<(i64, ptr)>
// CHECK: %32 = llvm.mlir.constant(1 : index) : i64
// CHECK: %33 = llvm.mlir.constant(2 : index) : i64
// CHECK: %34 = llvm.mlir.constant(8 : index) : i64
// CHECK: %35 = llvm.mlir.constant(8 : index) : i64
// CHECK: %36 = llvm.mul %33, %35 : i64
// CHECK: %37 = llvm.extractvalue %31[0] : !llvm.struct<(i64, ptr)>
// CHECK: %38 = llvm.mul %33, %37 : i64
// CHECK: %39 = llvm.add %38, %32 : i64
// CHECK: %40 = llvm.mul %39, %34 : i64
// CHECK: %41 = llvm.add %36, %40 : i64
// CHECK: %42 = llvm.alloca %41 x i8 : (i64) -> !llvm.ptr
// CHECK: %43 = llvm.insertvalue %42, %31[1] : !llvm.struct<(i64, ptr)>
// CHECK: %44 = llvm.load %29 : !llvm.ptr -> !llvm.ptr
// CHECK: %45 = llvm.getelementptr %29[1]
// CHECK: %46 = llvm.load %45 : !llvm.ptr -> !llvm.ptr
// CHECK: %47 = llvm.addrspacecast %44 : !llvm.ptr to !llvm.ptr<1>
// CHECK: %48 = llvm.addrspacecast %46 : !llvm.ptr to !llvm.ptr<1>
// CHECK: llvm.store %47, %42 : !llvm.ptr<1>, !llvm.ptr
// CHECK: %49 = llvm.getelementptr %42[1]
// CHECK: llvm.store %48, %49 : !llvm.ptr<1>, !llvm.ptr
// CHECK: %50 = llvm.getelementptr %29[2]
// CHECK: %51 = llvm.getelementptr %42[2]
// CHECK: %52 = llvm.mlir.constant(16 : index) : i64
// CHECK: %53 = llvm.sub %41, %52 : i64
// CHECK: "llvm.intr.memcpy"(%51, %50, %53) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
// CHECK: %54 = llvm.extractvalue %0[1] : !llvm.struct<(i64, ptr)>
// CHECK: %55 = llvm.load %54 : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
// CHECK: %56 = llvm.extractvalue %0[0] : !llvm.struct<(i64, ptr)>
// CHECK: return
