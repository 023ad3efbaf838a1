// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc opt --convert-nvgpu-to-nvvm | filecheck %s

!group = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 2>
!box = memref<8x16xf16, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !box, swizzle = swizzle_32b, l2promo = none, oob = nan, interleave = none>

// CHECK: memref.global "private" @__mbarrier_0 : memref<2xi64, 3> {alignment = 8 : i64}
// CHECK: memref.global "private" @__mbarrier : memref<2xi64, 3>
// CHECK-LABEL: func.func @barriers
func.func @barriers(%i: index, %n: index, %odd: i1) {
  // CHECK: memref.get_global @__mbarrier :
  %full = nvgpu.mbarrier.create -> !group
  // CHECK: memref.get_global @__mbarrier_0 :
  %empty = nvgpu.mbarrier.create -> !group
  // CHECK: nvvm.mbarrier.init %{{.*}}, %{{.*}}, predicate = %arg2
  nvgpu.mbarrier.init %full[%i], %n, predicate = %odd : !group
  // CHECK: llvm.ptrtoint %{{.*}} : !llvm.ptr<3> to i32
  %address = nvgpu.mbarrier.get %empty[%i] : !group -> i32
  // CHECK: %[[STATE:.*]] = nvvm.mbarrier.arrive %
  %token = nvgpu.mbarrier.arrive %full[%i] : !group -> !nvgpu.mbarrier.token
  // CHECK: nvvm.mbarrier.arrive.nocomplete
  %early = nvgpu.mbarrier.arrive.nocomplete %full[%i], %n : !group -> !nvgpu.mbarrier.token
  // CHECK: nvvm.mbarrier.arrive.expect_tx
  nvgpu.mbarrier.arrive.expect_tx %full[%i], %n : !group
  // CHECK: nvvm.mbarrier.test.wait %{{.*}}, %[[STATE]]
  %done = nvgpu.mbarrier.test.wait %full[%i], %token : !group, !nvgpu.mbarrier.token
  // CHECK: %[[PARITY:.*]] = llvm.zext %arg2
  // CHECK: nvvm.mbarrier.try_wait.parity %{{.*}}, %[[PARITY]],
  nvgpu.mbarrier.try_wait.parity %full[%i], %odd, %n : !group
  return
}

// CHECK-LABEL: func.func @pipeline
func.func @pipeline(%from: memref<?xf32>, %to: memref<64xf32, 3>, %i: index, %n: index, %none: !nvgpu.device.async.token) {
  // CHECK: scf.for {{.*}} -> (i32) : i64
  %last = scf.for %j = %i to %n step %n iter_args(%before = %none) -> !nvgpu.device.async.token {
    // CHECK: %[[BYTES:.*]] = llvm.lshr
    // CHECK: nvvm.cp.async.shared.global %{{.*}}, 16, cache = cg, %[[BYTES]]
    %copy = nvgpu.device_async_copy %from[%j], %to[%j], 4, %n {bypassL1} : memref<?xf32> to memref<64xf32, 3>
    // CHECK: nvvm.cp.async.commit.group
    %group = nvgpu.device_async_create_group %copy
    // CHECK: nvvm.cp.async.wait.group 1
    nvgpu.device_async_wait %before {numGroups = 1 : i32}
    scf.yield %group : !nvgpu.device.async.token
  }
  return
}

// CHECK-LABEL: func.func @boxes
func.func @boxes(%tensor: memref<*xf16>, %box: !box, %full: !group, %i: index, %mask: i16) {
  // CHECK: %[[MAP:.*]] = llvm.call @mgpuTensorMapEncodeTiledMemref
  %map = nvgpu.tma.create.descriptor %tensor box[%i, %i] : memref<*xf16> -> !map
  // CHECK: nvvm.prefetch tensormap, %[[MAP]]
  nvgpu.tma.prefetch.descriptor %map : !map
  // CHECK: nvvm.fence.proxy.acquire <sys> %[[MAP]]
  nvgpu.tma.fence.descriptor %map : !map
  // CHECK: nvvm.cp.async.bulk.tensor.shared.cluster.global %{{.*}}, %[[MAP]], {{.*}} multicast_mask = %arg4
  nvgpu.tma.async.load %map[%i, %i], %full[%i] to %box multicast_mask = %mask : !map, !group -> !box
  // CHECK: nvvm.cp.async.bulk.tensor.global.shared.cta %[[MAP]]
  nvgpu.tma.async.store %box to %map[%i, %i] : !box -> !map
  return
}
// CHECK: llvm.func @mgpuTensorMapEncodeTiledMemref
