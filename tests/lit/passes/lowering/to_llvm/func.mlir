// RUN: barrierc opt %s --convert-to-llvm | filecheck %s

func.func private @pair(%m: memref<?xf32> {llvm.noalias}, %i: index {llvm.signext}) -> (index, memref<f32>) attributes {llvm.emit_c_interface}

func.func @twin(%m: memref<*xf32>, %c: complex<f32>) -> memref<*xf32> attributes {llvm.emit_c_interface, llvm.linkage = #llvm.linkage<internal>} {
  return %m : memref<*xf32>
}

func.func @caller(%m: memref<?xf32>, %u: memref<*xf32>, %i: index, %c: complex<f32>, %ok: i1) -> index {
  %0:2 = call @pair(%m, %i) : (memref<?xf32>, index) -> (index, memref<f32>)
  %f = constant @twin : (memref<*xf32>, complex<f32>) -> memref<*xf32>
  %1 = call_indirect %f(%u, %c) : (memref<*xf32>, complex<f32>) -> memref<*xf32>
  cf.assert %ok, "in range"
  cf.cond_br %ok weights([3, 1]), ^done(%i : index), ^done(%0#0 : index)
^done(%r: index):
  return %r : index
}

func.func private @pure(i32) attributes {llvm.readnone, func.varargs = true}

// CHECK: llvm.func @abort()
// CHECK: llvm.func @puts(!llvm.ptr)
// CHECK: llvm.mlir.global private constant @assert_msg(dense<[105, 110, 32, 114, 97, 110, 103, 101, 0]> : tensor<9xi8>) {addr_space = 0 : i32} : !llvm.array<9 x i8>
// CHECK: llvm.func @free(!llvm.ptr)
// CHECK: llvm.func @malloc(i64) -> !llvm.ptr
// CHECK: llvm.func private @pair(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i64 {llvm.signext}) -> !llvm.struct<(i64, struct<(ptr, ptr, i64)>)> attributes {llvm.emit_c_interface, sym_visibility = "private"} {
// CHECK: %0 = llvm.mlir.constant(1 : index) : i64
// CHECK: %1 = llvm.alloca %0 x !llvm.struct<(i64, struct<(ptr, ptr, i64)>)> : (i64) -> !llvm.ptr
// CHECK: %2 = llvm.mlir.poison
// CHECK: %3 = llvm.insertvalue %arg0, %2[0]
// CHECK: %4 = llvm.insertvalue %arg1, %3[1]
// CHECK: %5 = llvm.insertvalue %arg2, %4[2]
// CHECK: %6 = llvm.insertvalue %arg3, %5[3, 0]
// CHECK: %7 = llvm.insertvalue %arg4, %6[4, 0]
// CHECK: %8 = llvm.mlir.constant(1 : index) : i64
// CHECK: %9 = llvm.alloca %8 x !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)> : (i64) -> !llvm.ptr
// CHECK: llvm.store %7, %9
// CHECK: llvm.call @_mlir_ciface_pair(%1, %9, %arg5) : (!llvm.ptr, !llvm.ptr, i64) -> ()
// CHECK: %10 = llvm.load %1 : !llvm.ptr -> !llvm.struct<(i64, struct<(ptr, ptr, i64)>)>
// CHECK: llvm.return %10 : !llvm.struct<(i64, struct<(ptr, ptr, i64)>)>
// CHECK: llvm.func @_mlir_ciface_pair(!llvm.ptr, !llvm.ptr {llvm.noalias}, i64 {llvm.signext}) attributes {llvm.emit_c_interface, sym_visibility = "private"}
// CHECK: llvm.func internal @twin(%arg0: i64, %arg1: !llvm.ptr, %arg2: !llvm.struct<(f32, f32)>) -> !llvm.struct<(i64, ptr)> attributes {llvm.emit_c_interface} {
// CHECK: %0 = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
// CHECK: %1 = llvm.insertvalue %arg0, %0[0] : !llvm.struct<(i64, ptr)>
// CHECK: %2 = llvm.insertvalue %arg1, %1[1] : !llvm.struct<(i64, ptr)>
// CHECK: %3 = llvm.mlir.constant(1 : index) : i64
// CHECK: %4 = llvm.mlir.constant(2 : index) : i64
// CHECK: %5 = llvm.mlir.constant(8 : index) : i64
// CHECK: %6 = llvm.mlir.constant(8 : index) : i64
// CHECK: %7 = llvm.mul %4, %6 : i64
// CHECK: %8 = llvm.extractvalue %2[0] : !llvm.struct<(i64, ptr)>
// CHECK: %9 = llvm.mul %4, %8 : i64
// CHECK: %10 = llvm.add %9, %3 : i64
// CHECK: %11 = llvm.mul %10, %5 : i64
// CHECK: %12 = llvm.add %7, %11 : i64
// CHECK: %13 = llvm.call @malloc(%12) : (i64) -> !llvm.ptr
// CHECK: %14 = llvm.extractvalue %2[1] : !llvm.struct<(i64, ptr)>
// CHECK: "llvm.intr.memcpy"(%13, %14, %12) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
// CHECK: %15 = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
// CHECK: %16 = llvm.extractvalue %2[0] : !llvm.struct<(i64, ptr)>
// CHECK: %17 = llvm.insertvalue %16, %15[0] : !llvm.struct<(i64, ptr)>
// CHECK: %18 = llvm.insertvalue %13, %17[1] : !llvm.struct<(i64, ptr)>
// CHECK: llvm.return %18 : !llvm.struct<(i64, ptr)>
// CHECK: llvm.func @_mlir_ciface_twin(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.struct<(f32, f32)>) attributes {llvm.emit_c_interface} {
// CHECK: %0 = llvm.load %arg1 : !llvm.ptr -> !llvm.struct<(i64, ptr)>
// CHECK: %1 = llvm.extractvalue %0[0] : !llvm.struct<(i64, ptr)>
// CHECK: %2 = llvm.extractvalue %0[1] : !llvm.struct<(i64, ptr)>
// CHECK: %3 = llvm.call @twin(%1, %2, %arg2) : (i64, !llvm.ptr, !llvm.struct<(f32, f32)>) -> !llvm.struct<(i64, ptr)>
// CHECK: llvm.store %3, %arg0 : !llvm.struct<(i64, ptr)>, !llvm.ptr
// CHECK: llvm.return
// CHECK: llvm.func @caller(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i64, %arg6: !llvm.ptr, %arg7: i64, %arg8: !llvm.struct<(f32, f32)>, %arg9: i1) -> i64 {
// CHECK: %0 = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
// CHECK: %1 = llvm.insertvalue %arg5, %0[0] : !llvm.struct<(i64, ptr)>
// CHECK: %2 = llvm.insertvalue %arg6, %1[1] : !llvm.struct<(i64, ptr)>
// CHECK: %3 = llvm.mlir.poison
// CHECK: %4 = llvm.insertvalue %arg0, %3[0]
// CHECK: %5 = llvm.insertvalue %arg1, %4[1]
// CHECK: %6 = llvm.insertvalue %arg2, %5[2]
// CHECK: %7 = llvm.insertvalue %arg3, %6[3, 0]
// CHECK: %8 = llvm.insertvalue %arg4, %7[4, 0]
// CHECK: %9 = llvm.extractvalue %8[0]
// CHECK: %10 = llvm.extractvalue %8[1]
// CHECK: %11 = llvm.extractvalue %8[2]
// CHECK: %12 = llvm.extractvalue %8[3, 0]
// CHECK: %13 = llvm.extractvalue %8[4, 0]
// CHECK: %14 = llvm.call @pair(%9, %10, %11, %12, %13, %arg7) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, i64) -> !llvm.struct<(i64, struct<(ptr, ptr, i64)>)>
// CHECK: %15 = llvm.extractvalue %14[0] : !llvm.struct<(i64, struct<(ptr, ptr, i64)>)>
// CHECK: %16 = llvm.extractvalue %14[1] : !llvm.struct<(i64, struct<(ptr, ptr, i64)>)>
// CHECK: %17 = llvm.mlir.addressof @twin : !llvm.ptr
// CHECK: %18 = llvm.extractvalue %2[0] : !llvm.struct<(i64, ptr)>
// CHECK: %19 = llvm.extractvalue %2[1] : !llvm.struct<(i64, ptr)>
// CHECK: %20 = llvm.call %17(%18, %19, %arg8) : !llvm.ptr, (i64, !llvm.ptr, !llvm.struct<(f32, f32)>) -> !llvm.struct<(i64, ptr)>
// CHECK: %21 = llvm.mlir.constant(1 : index) : i64
// CHECK: %22 = llvm.mlir.constant(2 : index) : i64
// CHECK: %23 = llvm.mlir.constant(8 : index) : i64
// CHECK: %24 = llvm.mlir.constant(8 : index) : i64
// CHECK: %25 = llvm.mul %22, %24 : i64
// CHECK: %26 = llvm.extractvalue %20[0] : !llvm.struct<(i64, ptr)>
// CHECK: %27 = llvm.mul %22, %26 : i64
// CHECK: %28 = llvm.add %27, %21 : i64
// CHECK: %29 = llvm.mul %28, %23 : i64
// CHECK: %30 = llvm.add %25, %29 : i64
// CHECK: %31 = llvm.alloca %30 x i8 : (i64) -> !llvm.ptr
// CHECK: %32 = llvm.extractvalue %20[1] : !llvm.struct<(i64, ptr)>
// CHECK: "llvm.intr.memcpy"(%31, %32, %30) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
// CHECK: llvm.call @free(%32) : (!llvm.ptr) -> ()
// CHECK: %33 = llvm.mlir.poison : !llvm.struct<(i64, ptr)>
// CHECK: %34 = llvm.extractvalue %20[0] : !llvm.struct<(i64, ptr)>
// CHECK: %35 = llvm.insertvalue %34, %33[0] : !llvm.struct<(i64, ptr)>
// CHECK: %36 = llvm.insertvalue %31, %35[1] : !llvm.struct<(i64, ptr)>
// CHECK: llvm.cond_br %arg9, ^bb1, ^bb3
// CHECK: ^bb1:
// CHECK: llvm.cond_br %arg9 weights([3, 1]), ^bb2(%arg7 : i64), ^bb2(%15 : i64)
// CHECK: ^bb2(%37: i64):
// CHECK: llvm.return %37 : i64
// CHECK: ^bb3:
// CHECK: %38 = llvm.mlir.addressof @assert_msg : !llvm.ptr
// CHECK: %39 = llvm.getelementptr %38[0]
// CHECK: llvm.call @puts(%39) : (!llvm.ptr) -> ()
// CHECK: llvm.call @abort() : () -> ()
// CHECK: llvm.unreachable
// CHECK: llvm.func @pure(i32, ...) attributes {func.varargs = true, llvm.readnone, memory_effects = #llvm.memory_effects<other = none, argMem = none, inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>, sym_visibility = "private"}
