// RUN: barrierc opt %s --gpu-eliminate-barriers | filecheck %s

!tile = memref<64xf32, #gpu.address_space<workgroup>>

// CHECK-LABEL: @between_reads
// CHECK: memref.store
// CHECK-NEXT: gpu.barrier
// CHECK-NOT: gpu.barrier
func.func @between_reads(%n: index, %v: f32, %out: memref<?xf32, #gpu.address_space<global>>) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n)
             threads(%x, %y, %z) in (%g = %n, %h = %n, %i = %n) workgroup(%s : !tile) {
    gpu.barrier
    memref.store %v, %s[%x] : !tile
    gpu.barrier
    %0 = memref.load %s[%y] : !tile
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    memref.store %0, %out[%x] : memref<?xf32, #gpu.address_space<global>>
    gpu.terminator
  }
  return
}

// Its caller may have written the memory.
// CHECK-LABEL: @no_kernel
// CHECK: gpu.barrier
func.func @no_kernel(%s: !tile, %i: index) -> f32 {
  gpu.barrier
  %0 = memref.load %s[%i] : !tile
  return %0 : f32
}

// The atomic publishes what all threads have written.
// CHECK-LABEL: @before_release
// CHECK: gpu.barrier
func.func @before_release(%i: index, %v: i32) attributes {__parallel_region_boundary_for_test} {
  %data = memref.alloc() : memref<64xi32>
  %flag = memref.alloc() : memref<i32>
  memref.store %v, %data[%i] : memref<64xi32>
  gpu.barrier
  %0 = memref.atomic_rmw addi %v, %flag[] : (i32, memref<i32>) -> i32
  return
}

// CHECK-LABEL: @chosen_buffer
// CHECK: gpu.barrier
func.func @chosen_buffer(%c: i1, %v: f32) -> f32 attributes {__parallel_region_boundary_for_test} {
  %one = memref.alloc() : memref<f32>
  %two = memref.alloc() : memref<f32>
  %either = arith.select %c, %one, %two : memref<f32>
  memref.store %v, %one[] : memref<f32>
  gpu.barrier
  %0 = memref.load %either[] : memref<f32>
  return %0 : f32
}

// A barrier of a subgroup is no substitute for the workgroup's.
// CHECK-LABEL: @narrower
// CHECK: gpu.barrier scope <subgroup>
// CHECK-NEXT: gpu.barrier{{$}}
func.func @narrower(%s: !tile, %i: index, %v: f32) attributes {__parallel_region_boundary_for_test} {
  memref.store %v, %s[%i] : !tile
  gpu.barrier scope <subgroup>
  gpu.barrier
  memref.store %v, %s[%i] : !tile
  return
}
