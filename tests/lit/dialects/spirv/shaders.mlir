// Ops that shader compilers emit, and that upstream lacks.
// RUN: barrierc opt %s | barrierc opt | filecheck %s

!buffer = !spirv.ptr<!spirv.struct<(!spirv.rtarray<si32, stride=4> [0]), Block>, StorageBuffer>
!image = !spirv.image<si32, Dim1D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32i>

spirv.module Logical GLSL450 {
  spirv.SpecConstant @side spec_id(0) = 3 : si32
  // CHECK: spirv.SpecConstantOp @area "spirv.IMul" [@side, @side] = 9 : si32
  spirv.SpecConstantOp @area "spirv.IMul" [@side, @side] = 9 : si32
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<9 x si32 length(@area)>, Workgroup>

  spirv.func @last_texel(%buffer: !buffer, %image: !spirv.ptr<!image, UniformConstant>) "None" {
    // CHECK: %[[LENGTH:.*]] = spirv.ArrayLength %arg0[0] : !spirv.ptr<!spirv.struct<
    %length = spirv.ArrayLength %buffer[0] : !buffer
    // CHECK: %[[SAMPLE:.*]] = spirv.Constant 0 : i32
    %sample = spirv.Constant 0 : i32
    // CHECK: spirv.ImageTexelPointer %arg1, %[[LENGTH]], %[[SAMPLE]] : {{.*}} -> !spirv.ptr<si32, Image>
    %texel = spirv.ImageTexelPointer %image, %length, %sample
        : !spirv.ptr<!image, UniformConstant>, i32, i32 -> !spirv.ptr<si32, Image>
    spirv.Return
  }
}

// CHECK: spirv.ConstantNull : !spirv.ptr<i32, CrossWorkgroup>
func.func @null() {
  %null = spirv.ConstantNull : !spirv.ptr<i32, CrossWorkgroup>
  // CHECK: spirv.CopyObject %{{.*}} : !spirv.ptr<i32, CrossWorkgroup>
  %copy = spirv.CopyObject %null : !spirv.ptr<i32, CrossWorkgroup>
  return
}
