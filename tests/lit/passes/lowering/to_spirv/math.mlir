// RUN: barrierc opt %s --split-input-file --convert-math-to-spirv | filecheck %s

module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.0, [Shader, Int64], []>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: @glsl
  func.func @glsl(%x: vector<2xf32>, %n: i64) {
    // CHECK-NEXT: spirv.GL.InverseSqrt
    %0 = math.rsqrt %x : vector<2xf32>
    // CHECK-NEXT: spirv.GL.Sin
    // CHECK-NEXT: spirv.GL.Cos
    %1, %2 = math.sincos %x : vector<2xf32>
    // CHECK-NEXT: spirv.GL.FAbs
    // CHECK-NEXT: spirv.Constant dense<0x7F800000>
    // CHECK-NEXT: spirv.FOrdLessThan
    %3 = math.isfinite %x : vector<2xf32>
    // CHECK-NEXT: math.erf
    %4 = math.erf %x : vector<2xf32>
    // CHECK-NEXT: math.cttz
    %5 = math.cttz %n : i64
    // CHECK-COUNT-2: spirv.BitCount %{{.*}} : i32
    %6 = math.ctpop %n : i64
    return
  }

  // CHECK-LABEL: @powers
  func.func @powers(%x: vector<2xf32>, %y: vector<2xf32>, %n: vector<2xi32>) {
    // CHECK-NEXT: spirv.GL.Log
    // CHECK-NEXT: spirv.FMul
    // CHECK-NEXT: spirv.GL.Exp
    %0 = math.powf %x, %y fastmath<afn> : vector<2xf32>
    // CHECK: spirv.GL.Pow
    // CHECK: spirv.Constant dense<[false, true]>
    // CHECK: spirv.Select
    %whole = arith.constant dense<[2.0, -3.0]> : vector<2xf32>
    %1 = math.powf %x, %whole : vector<2xf32>
    // CHECK: %[[IS_ZERO:.*]] = spirv.IEqual %arg2,
    // CHECK-NEXT: %[[ONE:.*]] = spirv.Constant dense<1.000000e+00>
    // CHECK-NEXT: spirv.Select %[[IS_ZERO]], %[[ONE]]
    %2 = math.fpowi %x, %n : vector<2xf32>, vector<2xi32>
    return
  }
}

// -----

module attributes {spirv.target_env = #spirv.target_env<
  #spirv.vce<v1.0, [Kernel], []>, #spirv.resource_limits<>>} {
  // CHECK-LABEL: @opencl
  func.func @opencl(%x: f32, %n: i32) {
    // CHECK-NEXT: spirv.CL.erf
    %0 = math.erf %x : f32
    // CHECK-NEXT: spirv.CL.pown
    %1 = math.fpowi %x, %n : f32, i32
    // CHECK-NEXT: spirv.CL.clz
    %2 = math.ctlz %n : i32
    // CHECK-NEXT: spirv.IsFinite
    %3 = math.isfinite %x : f32
    return
  }
}
