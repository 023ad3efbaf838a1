// RUN: barrierc opt %s --split-input-file --convert-vector-to-spirv | filecheck %s

// CHECK-LABEL: @lanes
func.func @lanes(%v: vector<4xf32>, %w: vector<2xf32>, %one: vector<1xf32>, %i: index) {
  // CHECK: %[[AT:.*]] = spirv.BitwiseAnd %{{.*}}, %cst3_i32
  // CHECK-NEXT: spirv.VectorExtractDynamic %arg0[%[[AT]]]
  %0 = vector.extract %v[%i] : f32 from vector<4xf32>
  // CHECK-NEXT: spirv.VectorShuffle [0 : i32, 1 : i32, 4 : i32, 5 : i32] %arg0, %arg1
  %1 = vector.insert_strided_slice %w, %v {offsets = [2], strides = [1]}
    : vector<2xf32> into vector<4xf32>
  // CHECK-NEXT: spirv.VectorShuffle [0 : i32, 2 : i32] %arg0, %arg0
  // CHECK-NEXT: spirv.VectorShuffle [1 : i32, 3 : i32] %arg0, %arg0
  %2, %3 = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
  // CHECK-NEXT: spirv.CompositeExtract %arg1[1 : i32]
  // CHECK-NEXT: spirv.Undef : f32
  // CHECK-NEXT: spirv.CompositeConstruct
  %4 = vector.shuffle %one, %w [2, -1, 0] : vector<1xf32>, vector<2xf32>
  // CHECK-NEXT: spirv.Bitcast %arg1 : vector<2xf32> to vector<2xi32>
  %5 = vector.bitcast %w : vector<2xf32> to vector<2xi32>
  // CHECK-NEXT: spirv.GL.Fma
  %6 = vector.fma %w, %w, %w : vector<2xf32>
  return
}

// CHECK-LABEL: @reductions
func.func @reductions(%v: vector<2xf32>, %w: vector<2xf32>, %mask: vector<2xi1>) {
  // CHECK: vector.mask %arg2 { vector.reduction
  %masked = vector.mask %mask { vector.reduction <add>, %v : vector<2xf32> into f32 }
    : vector<2xi1> -> f32
  // CHECK: spirv.Dot %arg0, %arg1
  %products = arith.mulf %v, %w : vector<2xf32>
  %0 = vector.reduction <add>, %products : vector<2xf32> into f32
  // CHECK: spirv.GL.NMax
  %1 = vector.reduction <maxnumf>, %v : vector<2xf32> into f32
  // CHECK: spirv.GL.FMin
  // CHECK-NEXT: return
  %2 = vector.reduction <minimumf>, %v fastmath<nnan> : vector<2xf32> into f32
  return
}

// -----

!floats = memref<8xf32, #spirv.storage_class<StorageBuffer>>
!bytes = memref<8xi8, #spirv.storage_class<StorageBuffer>>

module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: @whole
  func.func @whole(%m: !floats, %packed: !bytes, %i: index) {
    // CHECK: spirv.Bitcast {{.*}} to !spirv.ptr<vector<2xf32>, StorageBuffer>
    // CHECK-NEXT: spirv.Load {{.*}} ["Aligned", 8] : vector<2xf32>
    %0 = vector.load %m[%i] {alignment = 8} : !floats, vector<2xf32>
    // CHECK-NEXT: vector.load
    %1 = vector.load %packed[%i] : !bytes, vector<2xi8>
    return
  }
}
