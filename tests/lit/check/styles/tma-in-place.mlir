// TMA in, scale in place, TMA out, over four tiles and two stages.
// RUN: barrierc check %s --target sm_90a | filecheck %s
// RUN: barrierc compile %s --target sm_90a | filecheck %s --check-prefix=LLVM
// RUN: sed 's/wait_group 1/wait_group 2/' %s | not barrierc check --target sm_90a 2>&1 \
// RUN:   | filecheck %s --check-prefix=REUSE

// CHECK: tma: clean
// LLVM: define ptx_kernel void @tma(ptr %0, ptr %1)
// REUSE: error: race:
// REUSE: nvgpu.tma.async.store

!bars = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>, num_barriers = 2>
!tile = memref<2x32xf32, #gpu.address_space<workgroup>>
!map = !nvgpu.tensormap.descriptor<tensor = !tile, swizzle = none, l2promo = none, oob = zero, interleave = none>
gpu.module @kernels {
  gpu.func @tma(%in: !map, %out: !map) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c4 = arith.constant 4 : index
    %c32 = arith.constant 32 : index
    %c256 = arith.constant 256 : index
    %c100000 = arith.constant 100000 : index
    %tid = gpu.thread_id x
    %row = arith.divui %tid, %c32 : index
    %col = arith.remui %tid, %c32 : index
    %leader = arith.cmpi eq, %tid, %c0 : index
    %raw = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %bars = nvgpu.mbarrier.create -> !bars
    nvgpu.mbarrier.init %bars[%c0], %c1, predicate = %leader : !bars
    nvgpu.mbarrier.init %bars[%c1], %c1, predicate = %leader : !bars
    nvvm.fence.mbarrier.init
    gpu.barrier // initialized
    scf.for %t = %c0 to %c4 step %c1 {
      %stage = arith.andi %t, %c1 : index
      %offset = arith.muli %stage, %c256 : index
      %tile = memref.view %raw[%offset][] : memref<?xi8, #gpu.address_space<workgroup>> to !tile
      %y = arith.muli %t, %c2 : index
      scf.if %leader {
        nvvm.cp.async.bulk.wait_group 1 {read}
        nvgpu.mbarrier.arrive.expect_tx %bars[%stage], %c256 : !bars
        nvgpu.tma.async.load %in[%c0, %y], %bars[%stage] to %tile : !map, !bars -> !tile
      }
      %odd = arith.cmpi uge, %t, %c2 : index
      nvgpu.mbarrier.try_wait.parity %bars[%stage], %odd, %c100000 : !bars
      %v = memref.load %tile[%row, %col] : !tile
      %w = arith.addf %v, %v : f32
      memref.store %w, %tile[%row, %col] : !tile
      nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
      gpu.barrier // scaled
      scf.if %leader {
        nvgpu.tma.async.store %tile to %out[%c0, %y] : !tile -> !map
        nvvm.cp.async.bulk.commit.group
      }
    }
    nvvm.cp.async.bulk.wait_group 0
    gpu.return
  }
}
