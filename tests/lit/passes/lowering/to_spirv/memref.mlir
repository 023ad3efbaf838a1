// RUN: barrierc opt %s --split-input-file --map-memref-spirv-storage-class \
// RUN:   --convert-memref-to-spirv --cse | filecheck %s

module attributes {
  spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>
} {
  // CHECK: spirv.GlobalVariable @__workgroup_mem__0 : {{.*}}!spirv.array<32 x f32>)>, Workgroup>
  // CHECK-LABEL: @words
  // CHECK: spirv.IMul %{{.*}}, %cst8_i32
  // CHECK: %[[X:.*]] = spirv.Load "StorageBuffer" %{{.*}} ["Aligned", 8] : f32
  // CHECK: spirv.Store "Workgroup" %{{.*}}, %[[X]]
  func.func @words(%m: memref<4x8xf32>, %i: index) {
    %tile = memref.alloc() : memref<32xf32, 3>
    %x = memref.load %m[%i, %i] {alignment = 8} : memref<4x8xf32>
    memref.store %x, %tile[%i] : memref<32xf32, 3>
    return
  }

  // CHECK-LABEL: @bytes
  // CHECK: spirv.Variable
  // CHECK: spirv.AtomicAnd <Device> <AcquireRelease|UniformMemory>
  // CHECK: spirv.AtomicOr <Device> <AcquireRelease|UniformMemory>
  // CHECK: spirv.Load "Function"
  // CHECK: spirv.Store "Function"
  func.func @bytes(%m: memref<8xi8>, %i: index, %x: i8) {
    memref.store %x, %m[%i] : memref<8xi8>
    %own = memref.alloca() : memref<8xi8, 6>
    memref.store %x, %own[%i] : memref<8xi8, 6>
    return
  }

  // An unsigned byte is found in its word too, and a half, which no word can hold, stays.
  // CHECK-LABEL: @packed
  // CHECK: spirv.SDiv %{{.*}}, %cst4_i32
  // CHECK: spirv.BitwiseAnd %{{.*}}, %cst255_ui32
  // CHECK: memref.load {{.*}}xf16
  func.func @packed(%bytes: memref<8xui8>, %halves: memref<8xf16>, %i: index) -> (ui8, f16) {
    %x = memref.load %bytes[%i] : memref<8xui8>
    %y = memref.load %halves[%i] : memref<8xf16>
    return %x, %y : ui8, f16
  }

  // CHECK-LABEL: @atomics
  // CHECK: spirv.AtomicUMax <Workgroup> <AcquireRelease|WorkgroupMemory>
  // CHECK: spirv.AtomicExchange <Workgroup>
  func.func @atomics(%m: memref<i32, 3>, %x: i32) {
    %a = memref.atomic_rmw maxu %x, %m[] : (i32, memref<i32, 3>) -> i32
    %b = memref.atomic_rmw assign %a, %m[] : (i32, memref<i32, 3>) -> i32
    return
  }
}

// -----

module attributes {
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.0, [Kernel, Addresses], []>, #spirv.resource_limits<>>
} {
  // A static offset is added once.
  // CHECK-LABEL: @offset
  // CHECK-NOT: InBoundsPtrAccessChain
  // CHECK: %[[AT:.*]] = spirv.IAdd %{{.*}}, %cst5_i32
  // CHECK: spirv.PtrAccessChain %{{.*}}[%[[AT]]] : !spirv.ptr<f32, CrossWorkgroup>
  func.func @offset(%m: memref<?xf32>, %i: index) -> f32 {
    %view = memref.reinterpret_cast %m to offset: [5], sizes: [%i], strides: [1]
      : memref<?xf32> to memref<?xf32, strided<[1], offset: 5>>
    %x = memref.load %view[%i] : memref<?xf32, strided<[1], offset: 5>>
    return %x : f32
  }
}
