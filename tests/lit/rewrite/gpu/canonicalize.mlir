// RUN: barrierc opt %s --canonicalize --cse --loop-invariant-code-motion | filecheck %s

// CHECK-LABEL: @barriers
// CHECK-NEXT: gpu.barrier memfence [#gpu.address_space<global>, #gpu.address_space<workgroup>]
// CHECK-NEXT: gpu.barrier scope <subgroup>
// CHECK-NEXT: gpu.barrier named
// CHECK-NEXT: gpu.barrier named
// CHECK-NEXT: return
func.func @barriers(%b: !gpu.named_barrier) {
  gpu.barrier memfence [#gpu.address_space<global>]
  gpu.barrier memfence [#gpu.address_space<workgroup>]
  gpu.barrier scope <subgroup>
  gpu.barrier named(%b : !gpu.named_barrier)
  gpu.barrier named(%b : !gpu.named_barrier)
  return
}

// Fewer lanes may take part inside the loop, so its vote is neither merged nor hoisted.
// CHECK-LABEL: @votes
// CHECK: gpu.ballot
// CHECK: scf.for
// CHECK-NEXT: gpu.ballot
// CHECK-NEXT: gpu.shuffle
func.func @votes(%p: i1, %n: i32, %step: i32) -> i32 {
  %all = gpu.ballot %p : i32
  %sum = scf.for %i = %all to %n step %step iter_args(%s = %all) -> i32 : i32 {
    %some = gpu.ballot %p : i32
    %other:2 = gpu.shuffle xor %n, %step, %n : i32
    %both = arith.addi %some, %other#0 : i32
    %next = arith.addi %s, %both : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// CHECK-LABEL: @launch
// CHECK: %[[SUM:.*]] = gpu.subgroup_reduce add %arg2 uniform
// CHECK-NEXT: memref.store %[[SUM]], %arg1[%c0]
func.func @launch(%n: index, %m: memref<?xf32>, %x: f32) {
  %one = arith.constant 1 : index
  gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    %sum = gpu.subgroup_reduce add %x : (f32) -> f32
    memref.store %sum, %m[%a] : memref<?xf32>
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @host
// CHECK-NEXT: gpu.wait [%arg1]
// CHECK-NEXT: return %arg0
func.func @host(%n: index, %token: !gpu.async.token, %from: memref<?xf32>) -> index {
  %idle = gpu.wait async
  %same = gpu.wait async [%token]
  gpu.wait [%idle, %same]
  %zero = arith.constant 0 : index
  %m = gpu.alloc (%n) : memref<?xf32>
  gpu.memcpy %m, %from : memref<?xf32>, memref<?xf32>
  %size = memref.dim %m, %zero : memref<?xf32>
  return %size : index
}
