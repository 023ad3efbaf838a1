// RUN: barrierc opt %s --split-input-file --verify-diagnostics --convert-arith-to-spirv | filecheck %s

// CHECK-LABEL: @constants
func.func @constants() {
  // CHECK-NEXT: spirv.Constant -3 : i32
  %0 = arith.constant -3 : i8
  // CHECK-NEXT: spirv.Constant 1.500000e+00 : f32
  %1 = arith.constant dense<1.5> : vector<1xf16>
  // CHECK-NEXT: spirv.Constant dense<[1, 2]> : vector<2xi32>
  %2 = arith.constant dense<[1, 2]> : vector<2xindex>
  // CHECK-NEXT: spirv.Constant dense<[1, 2, 3, 4]> : tensor<4xi32> : !spirv.array<4 x i32>
  %3 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi16>
  return
}

// Integers that the target lacks are extended before their high bits are read.
// CHECK-LABEL: @emulated
func.func @emulated(%a: i8, %b: i8) {
  // CHECK: %[[A:.*]] = spirv.BitwiseAnd %{{.*}}, %cst255_i32
  // CHECK: %[[B:.*]] = spirv.BitwiseAnd %{{.*}}, %cst255_i32
  // CHECK-NEXT: spirv.UDiv %[[A]], %[[B]] : i32
  %0 = arith.divui %a, %b : i8
  // CHECK-NEXT: spirv.IAdd
  %1 = arith.addi %a, %b : i8
  // CHECK-NEXT: spirv.Constant 24
  // CHECK-NEXT: spirv.ShiftLeftLogical
  // CHECK-NEXT: spirv.ShiftRightArithmetic
  %2 = arith.extsi %a : i8 to i16
  return
}

// CHECK-LABEL: @booleans
func.func @booleans(%a: i1, %b: i1, %i: index, %v: vector<2xf32>, %w: vector<2xf32>) {
  // CHECK: spirv.LogicalNotEqual %arg0, %arg1
  %0 = arith.subi %a, %b : i1
  // CHECK: spirv.Select %arg0, %cst-1_i32, %cst0_i32
  %1 = arith.index_cast %a : i1 to index
  // CHECK: spirv.BitwiseAnd %{{.*}}, %cst1_i32
  %2 = arith.index_cast %i : index to i1
  // CHECK: %[[MASK:.*]] = spirv.CompositeConstruct %arg0, %arg0
  // CHECK-NEXT: spirv.Select %[[MASK]], %arg3, %arg4
  %3 = arith.select %a, %v, %w : vector<2xf32>
  return
}

// -----

module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.0, [Kernel, Float16, Int16], [SPV_KHR_no_integer_wrap_decoration]>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: @opencl
  func.func @opencl(%a: i16, %b: i16, %x: f32, %y: f32, %c: i8) {
    // CHECK: spirv.IMul %arg0, %arg1 {no_signed_wrap} : i16
    %0 = arith.muli %a, %b overflow<nsw> : i16
    // CHECK-NEXT: spirv.IAdd %{{[0-9]+}}, %{{[0-9]+}} : i32
    %1 = arith.addi %c, %c overflow<nuw> : i8
    // CHECK-NEXT: spirv.CL.u_max
    %2 = arith.maxui %a, %b : i16
    // CHECK-NEXT: spirv.Unordered
    %3 = arith.cmpf uno, %x, %y : f32
    // CHECK-NEXT: spirv.FConvert %arg2 {fp_rounding_mode = #spirv.fp_rounding_mode<RTP>}
    %4 = arith.truncf %x upward : f32 to f16
    return
  }
}

// -----

func.func @rounding(%x: f32, %y: f32) {
  // expected-error @below {{failed to legalize operation 'arith.addf'}}
  %0 = arith.addf %x, %y upward : f32
  return
}

// -----

func.func @bits_of_an_emulated_float(%x: f16) {
  // expected-error @below {{failed to legalize operation 'arith.bitcast'}}
  %0 = arith.bitcast %x : f16 to i16
  return
}

// -----

func.func @too_large() {
  // expected-error @below {{failed to legalize operation 'arith.constant'}}
  %0 = arith.constant 5000000000 : index
  return
}
