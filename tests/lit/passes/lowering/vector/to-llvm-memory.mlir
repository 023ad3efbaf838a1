// RUN: barrierc opt %s --convert-vector-to-llvm | filecheck %s
// RUN: barrierc opt %s --convert-vector-to-llvm="use-vector-alignment enable-gep-inbounds-nuw" \
// RUN:   | filecheck %s --check-prefix=TUNED

// CHECK-LABEL: @plain
// TUNED-LABEL: @plain
func.func @plain(%m: memref<8x8xf32>, %i: index) {
  // CHECK: llvm.load %{{.*}} {alignment = 4 : i64, nontemporal} : !llvm.ptr -> vector<3xf32>
  // TUNED: llvm.getelementptr inbounds|nuw
  // TUNED: llvm.load %{{.*}} {alignment = 16 : i64, nontemporal}
  %0 = vector.load %m[%i, %i] {nontemporal = true} : memref<8x8xf32>, vector<3xf32>
  // CHECK: llvm.store {{.*}} {alignment = 8 : i64}
  // TUNED: llvm.store {{.*}} {alignment = 8 : i64}
  vector.store %0, %m[%i, %i] {alignment = 8} : memref<8x8xf32>, vector<3xf32>
  return
}

// CHECK-LABEL: @masked
func.func @masked(%m: memref<?xi16>, %i: index, %k: vector<4xi1>, %v: vector<4xi16>) {
  // CHECK: llvm.intr.masked.load %{{.*}}, %arg2, %arg3 {alignment = 2 : i32}
  %0 = vector.maskedload %m[%i], %k, %v
    : memref<?xi16>, vector<4xi1>, vector<4xi16> into vector<4xi16>
  // CHECK: "llvm.intr.masked.expandload"{{.*}}[{llvm.align = 8 : i64}, {}, {}]
  %1 = vector.expandload %m[%i], %k, %0 {alignment = 8}
    : memref<?xi16>, vector<4xi1>, vector<4xi16> into vector<4xi16>
  // CHECK: %[[POINTERS:.*]] = llvm.getelementptr %{{.*}}[%arg3] {{.*}} -> vector<4x!llvm.ptr>, i16
  // CHECK: llvm.intr.masked.gather %[[POINTERS]]
  %2 = vector.gather %m[%i][%v], %k, %1
    : memref<?xi16>, vector<4xi16>, vector<4xi1>, vector<4xi16> into vector<4xi16>
  // CHECK: llvm.intr.masked.scatter
  vector.scatter %m[%i][%v], %k, %2 : memref<?xi16>, vector<4xi16>, vector<4xi1>, vector<4xi16>
  // CHECK: llvm.intr.masked.compressstore
  vector.compressstore %m[%i], %k, %2 : memref<?xi16>, vector<4xi1>, vector<4xi16>
  // CHECK: llvm.intr.masked.store
  vector.maskedstore %m[%i], %k, %2 : memref<?xi16>, vector<4xi1>, vector<4xi16>
  return
}

// CHECK-LABEL: @transfers
func.func @transfers(%m: memref<?xf32>, %i: index, %pad: f32, %k: vector<4xi1>) {
  // CHECK: %[[SIZE:.*]] = memref.dim %arg0
  // CHECK: arith.subi %[[SIZE]], %arg1
  // CHECK: llvm.intr.masked.load
  %0 = vector.transfer_read %m[%i], %pad : memref<?xf32>, vector<4xf32>
  // CHECK: llvm.store
  vector.transfer_write %0, %m[%i] {in_bounds = [true]} : vector<4xf32>, memref<?xf32>
  // CHECK: llvm.intr.masked.store %{{.*}}, %{{.*}}, %arg3
  vector.mask %k {
    vector.transfer_write %0, %m[%i] {in_bounds = [true]} : vector<4xf32>, memref<?xf32>
  } : vector<4xi1>
  return
}

// A column ends where the first dimension does.
// CHECK-LABEL: @column
func.func @column(%m: memref<5x9xf32>, %i: index, %j: index, %pad: f32) -> vector<4xf32> {
  // CHECK: arith.subi %c5, %arg1
  // CHECK: llvm.mlir.constant(9 : index)
  // CHECK: llvm.intr.masked.gather
  %0 = vector.transfer_read %m[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (i)>}
    : memref<5x9xf32>, vector<4xf32>
  return %0 : vector<4xf32>
}

// CHECK-LABEL: @view
func.func @view(%m: memref<2x4xf32>) -> memref<2xvector<4xf32>> {
  // CHECK: llvm.mlir.constant(2 : index)
  // CHECK: llvm.insertvalue %{{.*}}[3, 0]
  %0 = vector.type_cast %m : memref<2x4xf32> to memref<2xvector<4xf32>>
  return %0 : memref<2xvector<4xf32>>
}

// The gpu passes know these memory spaces.
// CHECK-LABEL: @left_for_later
func.func @left_for_later(%m: memref<8xf32, #gpu.address_space<workgroup>>, %i: index)
    -> vector<4xf32> {
  // CHECK: vector.load
  %0 = vector.load %m[%i] : memref<8xf32, #gpu.address_space<workgroup>>, vector<4xf32>
  return %0 : vector<4xf32>
}
