// The host describes a tensor, and TMA loads a box that overhangs its last row into two blocks.
// RUN: barrierc run %s --target sm_90a | filecheck %s
// RUN: sed 's/box.%%c2, %%c4/box[%%c2, %%c2/' %s | not barrierc run --target sm_90a 2>&1 | filecheck %s --check-prefix=BOX

// CHECK-DAG: block 0: 9 nan
// CHECK-DAG: block 1: 9 nan
// BOX: error: barrier-misuse: the driver refuses this tensor map: a row of its box must be a multiple of 16 bytes, not 8

!box = memref<2x4xf32, 3>
!map = !nvgpu.tensormap.descriptor<tensor = !box, swizzle = none, l2promo = none, oob = nan, interleave = none>
!group = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
memref.global "private" @box : !box
memref.global "private" @tensor : memref<3x4xf32> = dense<[[0., 1., 2., 3.], [4., 5., 6., 7.], [8., 9., 10., 11.]]>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c32 = arith.constant 32 : index
  %tensor = memref.get_global @tensor : memref<3x4xf32>
  %unranked = memref.cast %tensor : memref<3x4xf32> to memref<*xf32>
  %map = nvgpu.tma.create.descriptor %unranked box[%c2, %c4] : memref<*xf32> -> !map
  gpu.launch clusters(%i, %j, %k) in (%ci = %c2, %cj = %c1, %ck = %c1)
      blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %both = arith.constant 3 : i16
    %even = arith.constant false
    %box = memref.get_global @box : !box
    %full = nvgpu.mbarrier.create -> !group
    nvgpu.mbarrier.init %full[%c0], %c1 : !group
    nvvm.cluster.arrive
    nvvm.cluster.wait
    nvgpu.mbarrier.arrive.expect_tx %full[%c0], %c32 : !group
    %leads = arith.cmpi eq, %bx, %c0 : index
    nvgpu.tma.async.load %map[%c0, %c2], %full[%c0] to %box multicast_mask = %both, predicate = %leads : !map, !group -> !box
    nvgpu.mbarrier.try_wait.parity %full[%c0], %even, %c32 : !group
    %inside = memref.load %box[%c0, %c1] : !box
    %outside = memref.load %box[%c1, %c1] : !box
    gpu.printf "block %ld: %g %g\n", %bx, %inside, %outside : index, f32, f32
    gpu.terminator
  }
  return
}
