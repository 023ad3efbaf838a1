// RUN: barrierc opt %s --convert-vector-to-llvm | filecheck %s

// CHECK-LABEL: @splats
func.func @splats(%a: f32) -> (vector<f32>, vector<2x3xf32>, vector<[1]xf32>) {
  // CHECK: llvm.insertelement %arg0, {{.*}} : vector<1xf32>
  // CHECK-NOT: llvm.shufflevector
  %0 = vector.broadcast %a : f32 to vector<f32>
  // CHECK: llvm.mlir.poison : !llvm.array<2 x vector<3xf32>>
  // CHECK: %[[ROW:.*]] = llvm.shufflevector {{.*}} [0, 0, 0]
  // CHECK-COUNT-2: llvm.insertvalue %[[ROW]]
  %1 = vector.broadcast %a : f32 to vector<2x3xf32>
  // A scalable vector may have more lanes than the first.
  // CHECK: llvm.shufflevector {{.*}} [0] : vector<[1]xf32>
  %2 = vector.broadcast %a : f32 to vector<[1]xf32>
  return %0, %1, %2 : vector<f32>, vector<2x3xf32>, vector<[1]xf32>
}

// CHECK-LABEL: @lanes
func.func @lanes(%v: vector<2x4xindex>, %i: index) -> vector<2x4xindex> {
  // CHECK: %[[I:.*]] = builtin.unrealized_conversion_cast %arg1 : index to i64
  // CHECK: %[[ROW:.*]] = llvm.extractvalue %{{.*}}[1]
  // CHECK: %[[LANE:.*]] = llvm.extractelement %[[ROW]][%[[I]] : i64] : vector<4xi64>
  %0 = vector.extract %v[1, %i] : index from vector<2x4xindex>
  // CHECK: %[[NEW:.*]] = llvm.insertelement %[[LANE]]
  // CHECK: llvm.insertvalue %[[NEW]], %{{.*}}[0]
  %1 = vector.insert %0, %v[0, 3] : index into vector<2x4xindex>
  return %1 : vector<2x4xindex>
}

// CHECK-LABEL: @elements
func.func @elements(%v: vector<4xf32>) -> vector<2xf32> {
  // CHECK-COUNT-2: llvm.extractelement
  // CHECK-NOT: llvm.extractelement
  // CHECK-COUNT-2: llvm.insertelement
  %0:4 = vector.to_elements %v : vector<4xf32>
  %1 = vector.from_elements %0#3, %0#1 : vector<2xf32>
  return %1 : vector<2xf32>
}

// CHECK-LABEL: @rows
func.func @rows(%v: vector<2x2xf32>) -> (vector<2x1xi64>, vector<2x2xf32>) {
  // CHECK-COUNT-2: llvm.intr.fmuladd
  %0 = vector.fma %v, %v, %v : vector<2x2xf32>
  // CHECK-COUNT-2: llvm.bitcast {{.*}} : vector<2xf32> to vector<1xi64>
  %1 = vector.bitcast %v : vector<2x2xf32> to vector<2x1xi64>
  return %1, %0 : vector<2x1xi64>, vector<2x2xf32>
}

// CHECK-LABEL: @shuffles
func.func @shuffles(%v: vector<4xf32>, %w: vector<6xf32>) -> vector<6xf32> {
  // CHECK: llvm.shufflevector {{.*}} [0, 2]
  // CHECK: llvm.shufflevector {{.*}} [1, 3]
  %even, %odd = vector.deinterleave %v : vector<4xf32> -> vector<2xf32>
  // CHECK: llvm.shufflevector {{.*}} [0, 2, 1, 3]
  %0 = vector.interleave %odd, %even : vector<2xf32> -> vector<4xf32>
  // CHECK: llvm.shufflevector {{.*}} [1, 2]
  %1 = vector.extract_strided_slice %0 {offsets = [1], sizes = [2], strides = [1]}
    : vector<4xf32> to vector<2xf32>
  // CHECK: llvm.shufflevector %{{.*}}, %arg1 [6, 7, 8, 0, 1, 11]
  %2 = vector.insert_strided_slice %1, %w {offsets = [3], strides = [1]}
    : vector<2xf32> into vector<6xf32>
  return %2 : vector<6xf32>
}

// CHECK-LABEL: @signed_slice
func.func @signed_slice(%v: vector<2x4xsi8>) -> vector<1x2xsi8> {
  // CHECK: ub.poison : vector<1x2xsi8>
  // CHECK: llvm.shufflevector {{.*}} [1, 2] : vector<4xi8>
  %0 = vector.extract_strided_slice %v {offsets = [1, 1], sizes = [1, 2], strides = [1, 1]}
    : vector<2x4xsi8> to vector<1x2xsi8>
  return %0 : vector<1x2xsi8>
}

// CHECK-LABEL: @scalable
func.func @scalable(%v: vector<2x[2]xi32>) -> (vector<[8]xi32>, vector<[4]xi1>) {
  // CHECK: llvm.intr.vector.insert %{{.*}}[0]
  // CHECK: llvm.intr.vector.insert %{{.*}}[2]
  %0 = vector.shape_cast %v : vector<2x[2]xi32> to vector<[4]xi32>
  // CHECK: llvm.intr.stepvector : vector<[4]xi32>
  %1 = vector.step : vector<[4]xi32>
  // CHECK: llvm.intr.vector.interleave2
  %2 = vector.interleave %0, %1 : vector<[4]xi32> -> vector<[8]xi32>
  // CHECK: llvm.intr.vscale
  %n = vector.vscale
  // CHECK: arith.cmpi slt, {{.*}} : vector<[4]xi32>
  %3 = vector.create_mask %n : vector<[4]xi1>
  return %2, %3 : vector<[8]xi32>, vector<[4]xi1>
}

// CHECK-LABEL: @masks
func.func @masks(%n: index) -> (vector<2x3xi1>, vector<3xi1>) {
  // CHECK-DAG: dense<{{\[}}[true, true, false], [false, false, false]]>
  // CHECK-DAG: %[[LANES:.*]] = arith.constant dense<[0, 1, 2]> : vector<3xi32>
  %0 = vector.constant_mask [1, 2] : vector<2x3xi1>
  // CHECK: arith.minsi %arg0, %c2147483647
  // CHECK: arith.cmpi sgt, %{{.*}}, %[[LANES]]
  %1 = vector.create_mask %n : vector<3xi1>
  return %0, %1 : vector<2x3xi1>, vector<3xi1>
}

// CHECK-LABEL: @reductions
func.func @reductions(%v: vector<4xi32>, %a: i32, %w: vector<4xf32>) -> (i32, f32) {
  // CHECK: %[[MIN:.*]] = "llvm.intr.vector.reduce.umin"(%arg0)
  // CHECK: llvm.icmp "ule" %arg1, %[[MIN]]
  %0 = vector.reduction <minui>, %v, %a : vector<4xi32> into i32
  // CHECK: %[[ONE:.*]] = llvm.mlir.constant(1.000000e+00 : f32)
  // CHECK: "llvm.intr.vector.reduce.fmul"(%[[ONE]], %arg2) <{fastmathFlags = #llvm.fastmath<nnan>}>
  %1 = vector.reduction <mul>, %w fastmath<nnan> : vector<4xf32> into f32
  return %0, %1 : i32, f32
}

// Lanes that are masked off must lose to any negative number.
// CHECK-LABEL: @masked_maximum
func.func @masked_maximum(%v: vector<4xf32>, %m: vector<4xi1>) -> (f32, f32) {
  // CHECK: %[[LOWEST:.*]] = llvm.mlir.constant(dense<0xFF800000>
  // CHECK: %[[KEPT:.*]] = llvm.select %arg1, %arg0, %[[LOWEST]]
  // CHECK: llvm.intr.vector.reduce.fmaximum(%[[KEPT]])
  %0 = vector.mask %m { vector.reduction <maximumf>, %v : vector<4xf32> into f32 }
    : vector<4xi1> -> f32
  // CHECK: llvm.mlir.constant(dense<-3.40282347E+38>
  %1 = vector.mask %m { vector.reduction <maxnumf>, %v fastmath<fast> : vector<4xf32> into f32 }
    : vector<4xi1> -> f32
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @outer_product
func.func @outer_product(%a: vector<2xf32>, %b: vector<3xf32>, %c: vector<2x3xf32>)
    -> vector<2x3xf32> {
  // CHECK-COUNT-2: llvm.intr.fmuladd(%{{.*}}, %arg1, %{{.*}})
  %0 = vector.outerproduct %a, %b, %c : vector<2xf32>, vector<3xf32>
  return %0 : vector<2x3xf32>
}

// CHECK-LABEL: @printing
func.func @printing(%a: ui8, %b: f16, %c: f8E4M3FN, %v: vector<2xf32>) {
  // CHECK: llvm.call @printU64
  // CHECK-NEXT: llvm.call @printComma
  vector.print %a : ui8 punctuation <comma>
  // CHECK: llvm.call @printF16
  vector.print %b : f16
  // CHECK: llvm.call @printApFloat
  vector.print %c : f8E4M3FN
  // CHECK: llvm.call @printOpen
  // CHECK-COUNT-2: llvm.call @printF32
  // CHECK: llvm.call @printClose
  vector.print %v : vector<2xf32>
  // CHECK: llvm.mlir.addressof @vector_print_str :
  // CHECK: llvm.mlir.addressof @vector_print_str_0 :
  vector.print str "one"
  vector.print str "two"
  return
}
