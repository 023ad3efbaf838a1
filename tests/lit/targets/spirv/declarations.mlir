// RUN: barrierc opt --split-input-file --no-implicit-module %s | barrierc translate --split-input-file --no-implicit-module --test-spirv-roundtrip | filecheck %s

// CHECK: spirv.module PhysicalStorageBuffer64 GLSL450
spirv.module PhysicalStorageBuffer64 GLSL450 requires #spirv.vce<v1.5, [Shader, Linkage, PhysicalStorageBufferAddresses], []> {
  // CHECK-NEXT: @data bind(1, 2) {non_writable} : !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<4xf32>> [0, ColMajor, MatrixStride=16], !spirv.rtarray<si32, stride=4> [32]), Block>, StorageBuffer>
  spirv.GlobalVariable @data bind(1, 2) {non_writable} : !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<4xf32>> [0, MatrixStride=16, ColMajor], !spirv.rtarray<si32, stride=4> [32])>, StorageBuffer>
  // CHECK-NEXT: @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi32>, Input>
  // CHECK-NEXT: @list : !spirv.ptr<!spirv.struct<node, (i32 [0], !spirv.ptr<!spirv.struct<node>, PhysicalStorageBuffer> [8]), Block>, PushConstant>
  spirv.GlobalVariable @list : !spirv.ptr<!spirv.struct<node, (i32 [0], !spirv.ptr<!spirv.struct<node>, PhysicalStorageBuffer> [8]), Block>, PushConstant>
  // CHECK-NEXT: spirv.func @imported(f32) -> f32 "Const" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "sine", linkage_type = <Import>>}
  spirv.func @imported(f32) -> f32 "Const" attributes {linkage_attributes = #spirv.linkage_attributes<linkage_name = "sine", linkage_type = <Import>>}
  // CHECK-NEXT: spirv.func @second(%arg0: !spirv.ptr<f32, PhysicalStorageBuffer> {spirv.decoration = #spirv.decoration<Restrict>}) -> si32 "Inline|Pure"
  spirv.func @second(%p: !spirv.ptr<f32, PhysicalStorageBuffer> {spirv.decoration = #spirv.decoration<Restrict>}) -> si32 "Pure|Inline" {
    // CHECK-NEXT: %[[X:.*]] = spirv.Load "PhysicalStorageBuffer" %arg0 ["Volatile|Aligned", 4] : f32
    // CHECK-NEXT: %[[Y:.*]] = spirv.FunctionCall @imported(%[[X]]) : (f32) -> f32
    // CHECK-NEXT: spirv.FMul %[[X]], %[[Y]] {no_contraction} : f32
    %x = spirv.Load "PhysicalStorageBuffer" %p ["Aligned|Volatile", 4] : f32
    %y = spirv.FunctionCall @imported(%x) : (f32) -> f32
    %z = spirv.FMul %x, %y {no_contraction} : f32
    // CHECK-NEXT: %data_addr = spirv.mlir.addressof @data
    // CHECK: spirv.AccessChain %data_addr[%cst1_i32, %cst1_i32_0]
    %data = spirv.mlir.addressof @data : !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<4xf32>> [0, MatrixStride=16, ColMajor], !spirv.rtarray<si32, stride=4> [32])>, StorageBuffer>
    %one = spirv.Constant 1 : i32
    %at = spirv.AccessChain %data[%one, %one] : !spirv.ptr<!spirv.struct<(!spirv.matrix<2 x vector<4xf32>> [0, MatrixStride=16, ColMajor], !spirv.rtarray<si32, stride=4> [32])>, StorageBuffer>, i32, i32 -> !spirv.ptr<si32, StorageBuffer>
    %n = spirv.Load "StorageBuffer" %at : si32
    spirv.ReturnValue %n : si32
  }
}

// -----

// i32 and ui32 are one type in a binary, and so is whatever is built from them.
// CHECK-LABEL: spirv.func @signless(%arg0: vector<2xi32>)
// CHECK:       spirv.func @unsigned(%arg0: vector<2xi32>)
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @signless(%a: vector<2xi32>) "None" {
    spirv.Return
  }
  spirv.func @unsigned(%a: vector<2xui32>) "None" {
    spirv.Return
  }
}

// -----

// CHECK-LABEL: spirv.func @copy
spirv.module Physical64 OpenCL requires #spirv.vce<v1.4, [Kernel, Addresses], []> {
  spirv.func @copy(%from: !spirv.ptr<f32, CrossWorkgroup>) "None" {
    // CHECK:      %[[TO:.*]] = spirv.Variable init(%cst_f32) {alignment = 8 : i32} : !spirv.ptr<f32, Function>
    // CHECK-NEXT: spirv.CopyMemory "Function" %[[TO]], "CrossWorkgroup" %arg0 ["None"], ["Aligned", 4] : f32
    %half = spirv.Constant 0.5 : f32
    %to = spirv.Variable init(%half) {alignment = 8 : i32} : !spirv.ptr<f32, Function>
    spirv.CopyMemory "Function" %to, "CrossWorkgroup" %from, ["Aligned", 4] : f32
    spirv.Return
  }
  // CHECK:      spirv.EntryPoint "Kernel" @copy
  // CHECK-NEXT: spirv.ExecutionMode @copy "LocalSize", 8, 4, 1
  spirv.EntryPoint "Kernel" @copy
  spirv.ExecutionMode @copy "LocalSize", 8, 4, 1
}

// -----

// Only the outermost struct is a Block, though a pointer leads to the inner one too.
// CHECK: @outer bind(0, 0) : !spirv.ptr<!spirv.struct<(!spirv.struct<(f32 [0])> [0]), Block>, Uniform>
!inner = !spirv.struct<(f32 [0])>
!outer = !spirv.ptr<!spirv.struct<(!inner [0])>, Uniform>
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.GlobalVariable @outer bind(0, 0) : !outer
  spirv.func @point() "None" {
    %outer = spirv.mlir.addressof @outer : !outer
    %zero = spirv.Constant 0 : i32
    %inner = spirv.AccessChain %outer[%zero] : !outer, i32 -> !spirv.ptr<!inner, Uniform>
    spirv.Return
  }
}

// -----

// CHECK: spirv.FunctionCall @same(%arg0) {relaxed_precision}
spirv.module Logical GLSL450 requires #spirv.vce<v1.0, [Shader, Linkage], []> {
  spirv.func @same(%x: f32) -> f32 "None" {
    spirv.ReturnValue %x : f32
  }
  spirv.func @caller(%x: f32) -> f32 "None" {
    %0 = spirv.FunctionCall @same(%x) {relaxed_precision} : (f32) -> f32
    spirv.ReturnValue %0 : f32
  }
}
