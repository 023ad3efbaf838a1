// RUN: barrierc opt %s --convert-func-to-spirv | filecheck %s
// RUN: barrierc opt %s --convert-func-to-spirv=emulate-lt-32-bit-scalar-types=false \
// RUN:   | filecheck %s --check-prefix=STRICT

// CHECK: spirv.func @narrow(%[[X:.*]]: i32, %{{.*}}: vector<2xf32>, %{{.*}}: i32) -> i32 "None"
// CHECK: spirv.ReturnValue %[[X]] : i32
// STRICT: func.func @narrow
func.func @narrow(%x: i8, %y: vector<2xf16>, %i: index) -> i8 {
  return %x : i8
}

// CHECK: spirv.func @buffers(
// CHECK-SAME: !spirv.ptr<!spirv.struct<(!spirv.array<3 x i32, stride=4> [0])>, StorageBuffer>
// CHECK-SAME: !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>)>, Workgroup>
// A layout counts, also where elements are packed.
// CHECK-SAME: !spirv.array<5 x i32, stride=4>
func.func @buffers(
    %a: memref<9xi8, #spirv.storage_class<StorageBuffer>>,
    %b: memref<?xf32, #spirv.storage_class<Workgroup>>,
    %c: memref<4xi1, strided<[4], offset: 4>, #spirv.storage_class<StorageBuffer>>) {
  return
}

// CHECK: spirv.func @calls
// CHECK: spirv.FunctionCall @calls(%{{.*}}) : (f32) -> f32
func.func @calls(%x: f32) -> f32 {
  %y = func.call @calls(%x) : (f32) -> f32
  return %y : f32
}

// CHECK: func.func @two_results
func.func @two_results(%x: f32) -> (f32, f32) {
  return %x, %x : f32, f32
}
