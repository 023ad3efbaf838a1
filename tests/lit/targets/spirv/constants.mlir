// RUN: barrierc opt --split-input-file --no-implicit-module %s | barrierc translate --split-input-file --no-implicit-module --test-spirv-roundtrip | filecheck %s

// CHECK-LABEL: spirv.func @fixed
spirv.module Logical GLSL450 requires #spirv.vce<v1.3, [Shader, Linkage, Int8, Int64, Float16, GroupNonUniformBallot], []> {
  spirv.func @fixed(%v: vector<2xf16>) "None" {
    %0 = spirv.Constant -2 : si8
    %1 = spirv.Constant -81985529216486895 : i64
    %2 = spirv.Constant true
    %5 = spirv.Constant [7 : i32, false] : !spirv.struct<(i32, i1)>
    %6 = spirv.Undef : f32
    // CHECK-NEXT: %cst-2_si8 = spirv.Constant -2 : si8
    // CHECK-NEXT: spirv.Constant -81985529216486895 : i64
    // CHECK-NEXT: %true = spirv.Constant true
    // CHECK-NEXT: spirv.Constant [7 : i32, false] : !spirv.struct<(i32, i1)>
    // CHECK-NEXT: spirv.Undef : f32
    // CHECK-NEXT: %[[ALL:.*]] = spirv.CompositeConstruct
    %all = spirv.CompositeConstruct %0, %1, %2, %5, %6 : (si8, i64, i1, !spirv.struct<(i32, i1)>, f32) -> !spirv.struct<(si8, i64, i1, !spirv.struct<(i32, i1)>, f32)>
    // CHECK-NEXT: %cst_vec_2xf16 = spirv.Constant dense<[1.500000e+00, -0.000000e+00]> : vector<2xf16>
    // CHECK-NEXT: spirv.VectorShuffle [3 : i32, -1 : i32] %arg0, %cst_vec_2xf16
    %3 = spirv.Constant dense<[1.5, -0.0]> : vector<2xf16>
    %mixed = spirv.VectorShuffle [3 : i32, 0xffffffff : i32] %v, %3 : vector<2xf16>, vector<2xf16> -> vector<2xf16>
    // A flat list of elements is shared out among the nested arrays.
    // CHECK-NEXT: spirv.Constant [{{.}}1 : i32, 2 : i32], [3 : i32, 4 : i32]] : !spirv.array<2 x !spirv.array<2 x i32>>
    // CHECK-NEXT: %[[PART:.*]] = spirv.CompositeExtract %{{.*}}[1 : i32, 0 : i32] : !spirv.array<2 x !spirv.array<2 x i32>>
    // CHECK-NEXT: spirv.CompositeInsert %[[PART]], %[[ALL]][3 : i32, 0 : i32] : i32 into
    %4 = spirv.Constant dense<[1, 2, 3, 4]> : tensor<4xi32> : !spirv.array<2 x !spirv.array<2 x i32>>
    %part = spirv.CompositeExtract %4[1 : i32, 0 : i32] : !spirv.array<2 x !spirv.array<2 x i32>>
    %changed = spirv.CompositeInsert %part, %all[3 : i32, 0 : i32] : i32 into !spirv.struct<(si8, i64, i1, !spirv.struct<(i32, i1)>, f32)>
    // CHECK: spirv.GroupNonUniformBroadcast <Subgroup> %[[PART]], %cst3_i32 : i32, i32
    %three = spirv.Constant 3 : i32
    %shared = spirv.GroupNonUniformBroadcast <Subgroup> %part, %three : i32, i32
    spirv.Return
  }
}

// -----

spirv.module Logical GLSL450 requires #spirv.vce<v1.2, [Shader], []> {
  // CHECK:      spirv.SpecConstant @width spec_id(4) = 16 : i32
  // CHECK-NEXT: spirv.SpecConstantComposite @pair (@width, @width) : vector<2xi32>
  // CHECK-NEXT: spirv.GlobalVariable @start initializer(@pair)
  spirv.GlobalVariable @start initializer(@pair) : !spirv.ptr<vector<2xi32>, Private>
  spirv.SpecConstant @width spec_id(4) = 16 : i32
  spirv.SpecConstantComposite @pair (@width, @width) : vector<2xi32>
  spirv.func @main() "None" {
    // The index of a wrapped op is written too.
    // CHECK:      %[[PAIR:.*]] = spirv.mlir.referenceof @pair : vector<2xi32>
    // CHECK-NEXT: spirv.SpecConstantOperation wraps "spirv.CompositeExtract"(%[[PAIR]]) <{indices = [1 : i32]}> : (vector<2xi32>) -> i32
    %pair = spirv.mlir.referenceof @pair : vector<2xi32>
    %second = "spirv.SpecConstantOperation"() ({
      %0 = spirv.CompositeExtract %pair[1 : i32] : vector<2xi32>
      spirv.mlir.yield %0 : i32
    }) : () -> i32
    %negated = spirv.SNegate %second : i32
    spirv.Return
  }
  spirv.EntryPoint "GLCompute" @main
  // CHECK: spirv.ExecutionModeId @main "LocalSizeId" @width, @width, @width
  spirv.ExecutionModeId @main "LocalSizeId" @width, @width, @width
}

// -----

// Two columns of three, which spirv-val checks.
// CHECK{LITERAL}: spirv.Constant dense<[[1.000000e+00, 2.000000e+00], [3.000000e+00, 4.000000e+00], [5.000000e+00, 6.000000e+00]]>
!tall = !spirv.matrix<2 x vector<3xf32>>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @tall() -> !tall "None" {
    %0 = spirv.Constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : !tall
    spirv.ReturnValue %0 : !tall
  }
}
