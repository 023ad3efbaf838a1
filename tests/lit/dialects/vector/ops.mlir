// RUN: barrierc opt %s --split-input-file --verify-diagnostics --verify-roundtrip | filecheck %s

// CHECK-LABEL: @every_op
func.func @every_op(%arg0: memref<8x8xf32>, %arg1: index, %arg2: vector<4xf32>, %arg3: vector<4xi1>,
                    %arg4: vector<4xi32>, %arg5: f32, %arg6: vector<2x4xf32>, %arg7: vector<[4]xf32>) {
  // CHECK-NEXT: vector.extract %arg6[1, %arg1] : f32 from vector<2x4xf32>
  %0 = vector.extract %arg6[1, %arg1] : f32 from vector<2x4xf32>
  // CHECK-NEXT: vector.insert %arg2, %arg6 [1] : vector<4xf32> into vector<2x4xf32>
  %1 = vector.insert %arg2, %arg6 [1] : vector<4xf32> into vector<2x4xf32>
  // CHECK-NEXT: vector.broadcast %arg2 : vector<4xf32> to vector<3x4xf32>
  %2 = vector.broadcast %arg2 : vector<4xf32> to vector<3x4xf32>
  // CHECK-NEXT: vector.shuffle %arg2, %arg2 [7, -1, 0] : vector<4xf32>, vector<4xf32>
  %3 = vector.shuffle %arg2, %arg2 [7, -1, 0] : vector<4xf32>, vector<4xf32>
  // CHECK-NEXT: vector.from_elements %arg5, %arg5 : vector<2xf32>
  %4 = vector.from_elements %arg5, %arg5 : vector<2xf32>
  // CHECK-NEXT: vector.to_elements %arg2 : vector<4xf32>
  vector.to_elements %arg2 : vector<4xf32>
  // CHECK-NEXT: vector.step : vector<4xindex>
  %6 = vector.step : vector<4xindex>
  // CHECK-NEXT: vector.fma %arg2, %arg2, %arg2 : vector<4xf32>
  %7 = vector.fma %arg2, %arg2, %arg2 : vector<4xf32>
  // CHECK-NEXT: vector.load %arg0[%arg1, %arg1] {nontemporal = true} : memref<8x8xf32>, vector<4xf32>
  %8 = vector.load %arg0[%arg1, %arg1] {nontemporal = true} : memref<8x8xf32>, vector<4xf32>
  // CHECK-NEXT: vector.store %arg2, %arg0[%arg1, %arg1] {alignment = 16 : i64} : memref<8x8xf32>, vector<4xf32>
  vector.store %arg2, %arg0[%arg1, %arg1] {alignment = 16 : i64} : memref<8x8xf32>, vector<4xf32>
  // CHECK-NEXT: vector.maskedload %arg0[%arg1, %arg1], %arg3, %arg2 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %10 = vector.maskedload %arg0[%arg1, %arg1], %arg3, %arg2 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK-NEXT: vector.expandload %arg0[%arg1, %arg1], %arg3, %arg2 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %11 = vector.expandload %arg0[%arg1, %arg1], %arg3, %arg2 : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK-NEXT: vector.maskedstore %arg0[%arg1, %arg1], %arg3, %arg2 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  vector.maskedstore %arg0[%arg1, %arg1], %arg3, %arg2 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  // CHECK-NEXT: vector.compressstore %arg0[%arg1, %arg1], %arg3, %arg2 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  vector.compressstore %arg0[%arg1, %arg1], %arg3, %arg2 : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  // CHECK-NEXT: vector.gather %arg0[%arg1, %arg1] [%arg4], %arg3, %arg2 : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  %14 = vector.gather %arg0[%arg1, %arg1] [%arg4], %arg3, %arg2 : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  // CHECK-NEXT: vector.scatter %arg0[%arg1, %arg1] [%arg4], %arg3, %arg2 : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  vector.scatter %arg0[%arg1, %arg1] [%arg4], %arg3, %arg2 : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  // CHECK-NEXT: vector.type_cast %arg0 : memref<8x8xf32> to memref<vector<8x8xf32>>
  %16 = vector.type_cast %arg0 : memref<8x8xf32> to memref<vector<8x8xf32>>
  // CHECK-NEXT: vector.shape_cast %arg6 : vector<2x4xf32> to vector<8xf32>
  %17 = vector.shape_cast %arg6 : vector<2x4xf32> to vector<8xf32>
  // CHECK-NEXT: vector.bitcast %arg2 : vector<4xf32> to vector<8xf16>
  %18 = vector.bitcast %arg2 : vector<4xf32> to vector<8xf16>
  // CHECK-NEXT: vector.transpose %arg6, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %19 = vector.transpose %arg6, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  // CHECK-NEXT: vector.extract_strided_slice %arg2 {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  %20 = vector.extract_strided_slice %arg2 {offsets = [1], sizes = [2], strides = [1]} : vector<4xf32> to vector<2xf32>
  // CHECK-NEXT: vector.insert_strided_slice %arg2, %arg6 {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
  %21 = vector.insert_strided_slice %arg2, %arg6 {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
  // CHECK-NEXT: vector.interleave %arg2, %arg2 : vector<4xf32> -> vector<8xf32>
  %22 = vector.interleave %arg2, %arg2 : vector<4xf32> -> vector<8xf32>
  // CHECK-NEXT: vector.deinterleave %arg2 : vector<4xf32> -> vector<2xf32>
  vector.deinterleave %arg2 : vector<4xf32> -> vector<2xf32>
  // CHECK-NEXT: vector.scalable.extract %arg7[4] : vector<4xf32> from vector<[4]xf32>
  %24 = vector.scalable.extract %arg7[4] : vector<4xf32> from vector<[4]xf32>
  // CHECK-NEXT: vector.scalable.insert %arg2, %arg7[0] : vector<4xf32> into vector<[4]xf32>
  %25 = vector.scalable.insert %arg2, %arg7[0] : vector<4xf32> into vector<[4]xf32>
  // CHECK-NEXT: vector.transfer_read %arg0[%arg1, %arg1], %arg5, %arg3 : memref<8x8xf32>, vector<4xf32>
  %26 = vector.transfer_read %arg0[%arg1, %arg1], %arg5, %arg3 : memref<8x8xf32>, vector<4xf32>
  // CHECK-NEXT: vector.transfer_write %arg2, %arg0[%arg1, %arg1] {in_bounds = [true]} : vector<4xf32>, memref<8x8xf32>
  vector.transfer_write %arg2, %arg0[%arg1, %arg1] {in_bounds = [true]} : vector<4xf32>, memref<8x8xf32>
  // CHECK-NEXT: vector.reduction <maxnumf>, %arg2, %arg5 fastmath<nnan> : vector<4xf32> into f32
  %28 = vector.reduction <maxnumf>, %arg2, %arg5 fastmath<nnan> : vector<4xf32> into f32
  // CHECK-NEXT: vector.multi_reduction <add>, %arg6, %arg2 [0] : vector<2x4xf32> to vector<4xf32>
  %29 = vector.multi_reduction <add>, %arg6, %arg2 [0] : vector<2x4xf32> to vector<4xf32>
  // CHECK-NEXT: vector.scan <mul>, %arg6, %arg2 {inclusive = true, reduction_dim = 0 : i64} : vector<2x4xf32>, vector<4xf32>
  vector.scan <mul>, %arg6, %arg2 {inclusive = true, reduction_dim = 0 : i64} : vector<2x4xf32>, vector<4xf32>
  // CHECK-NEXT: vector.outerproduct %arg2, %arg5, %arg2 {kind = #vector.kind<add>} : vector<4xf32>, f32
  %31 = vector.outerproduct %arg2, %arg5, %arg2 {kind = #vector.kind<add>} : vector<4xf32>, f32
  // CHECK-NEXT: vector.constant_mask [3] : vector<4xi1>
  %32 = vector.constant_mask [3] : vector<4xi1>
  // CHECK-NEXT: vector.create_mask %arg1 : vector<4xi1>
  %33 = vector.create_mask %arg1 : vector<4xi1>
  // CHECK-NEXT: vector.mask %arg3 { vector.reduction <add>, %arg2 : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %34 = vector.mask %arg3 { vector.reduction <add>, %arg2 : vector<4xf32> into f32 } : vector<4xi1> -> f32
  // CHECK-NEXT: vector.print %arg5 : f32 punctuation <comma>
  vector.print %arg5 : f32 punctuation <comma>
  // CHECK-NEXT: vector.print str "done"
  vector.print str "done"
  // CHECK-NEXT: %vscale = vector.vscale
  %scale = vector.vscale
  %four = arith.constant 4 : index
  // CHECK: %c4_vscale = arith.muli %c4, %vscale : index
  %length = arith.muli %four, %scale : index
  // CHECK-NEXT: vector.contract {indexing_maps = [#map, #map, #map1], iterator_types = ["reduction"], kind = #vector.kind<add>} %arg2, %arg2, %arg5
  %dot = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
                          iterator_types = ["reduction"]} %arg2, %arg2, %arg5 : vector<4xf32>, vector<4xf32> into f32
  return
}

// -----
func.func @refused(%v: vector<4xf32>) {
  // expected-error @+1 {{smaller than the corresponding vector dimension}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----
func.func @refused(%v: vector<4xf32>, %w: vector<2x8xf32>) {
  // expected-error @+1 {{to match the dest vector's trailing dimensions}}
  %0 = vector.insert %v, %w [0] : vector<4xf32> into vector<2x8xf32>
  return
}

// -----
func.func @refused(%m: memref<8xf32, strided<[2]>>, %i: index) {
  // expected-error @+1 {{most minor memref dim must have unit stride}}
  %0 = vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----
func.func @refused(%v: vector<3xf32>) {
  // expected-error @+1 {{dimension mismatch (3 vs. 4)}}
  %0 = vector.broadcast %v : vector<3xf32> to vector<2x4xf32>
  return
}

// -----
func.func @refused(%v: vector<4xf32>) {
  // expected-error @+1 {{unsupported reduction type}}
  %0 = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----
func.func @refused(%v: vector<4xf32>, %k: vector<2xi1>) {
  // expected-error @+1 {{expects a 'vector<4xi1>' mask}}
  %0 = vector.mask %k { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<2xi1> -> f32
  return
}
