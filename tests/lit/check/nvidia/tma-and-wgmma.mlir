// TMA loads feed wgmma, and a TMA store takes the result away.
// RUN: barrierc check %s 2>&1 | filecheck %s
// RUN: barrierc opt %s --convert-nvgpu-to-nvvm --convert-scf-to-cf --convert-gpu-to-nvvm --reconcile-unrealized-casts -o %t
// RUN: barrierc check %t --arg arg0=8192 --arg arg1=16384 | filecheck %s
// RUN: not barrierc check %t 2>&1 | filecheck %s --check-prefix=OPAQUE
// RUN: sed 's/waitGroup = 0/waitGroup = 1/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=READING
// RUN: sed '/fence.proxy/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=PROXY
// RUN: sed '/wait_group/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=STORING
// RUN: sed 's/constant 16384/constant 8192/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=BYTES

// CHECK-NOT: warning
// CHECK: product: clean
// OPAQUE: help: describe it as a "tensor_map" in a launch file
// READING: error: race: {{.*}} wgmma group 0 is still pending: the wait leaves 1 in flight
// PROXY: error: race: {{.*}} no proxy fence makes that write visible to the asynchronous proxy
// STORING: error: race: {{.*}} bulk store group 0 is still pending
// STORING: error: unfinished-copy: thread 0 ends while a bulk store may still be reading
// BYTES: error: barrier-misuse: this can count towards phase 0 or phase 1

!operand = memref<64x64xf16, 3>
!result = memref<64x64xf32, 3>
!group = !nvgpu.mbarrier.group<memorySpace = #gpu.address_space<workgroup>>
!in = !nvgpu.tensormap.descriptor<tensor = !operand, swizzle = swizzle_128b, l2promo = none, oob = zero, interleave = none>
!out = !nvgpu.tensormap.descriptor<tensor = !result, swizzle = none, l2promo = none, oob = zero, interleave = none>
!matrix = !nvgpu.warpgroup.descriptor<tensor = !operand>
!sums = !nvgpu.warpgroup.accumulator<fragmented = vector<64x64xf32>>
gpu.module @kernels {
  memref.global "private" @a : !operand
  memref.global "private" @b : !operand
  memref.global "private" @c : !result
  func.func @product(%in_map: !llvm.ptr, %out_map: !llvm.ptr)
      attributes {gpu.kernel, gpu.known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %bytes = arith.constant 16384 : index
    %in = builtin.unrealized_conversion_cast %in_map : !llvm.ptr to !in
    %out = builtin.unrealized_conversion_cast %out_map : !llvm.ptr to !out
    %a = memref.get_global @a : !operand
    %b = memref.get_global @b : !operand
    %c = memref.get_global @c : !result
    %tid = gpu.thread_id x
    %first = arith.cmpi eq, %tid, %c0 : index
    %full = nvgpu.mbarrier.create -> !group
    nvgpu.mbarrier.init %full[%c0], %c1, predicate = %first : !group
    gpu.barrier
    scf.for %t = %c0 to %c2 step %c1 {
      scf.if %first {
        nvgpu.mbarrier.arrive.expect_tx %full[%c0], %bytes : !group
        nvgpu.tma.async.load %in[%t, %c0], %full[%c0] to %a : !in, !group -> !operand
        nvgpu.tma.async.load %in[%c0, %t], %full[%c0] to %b : !in, !group -> !operand
      }
      %parity = arith.index_cast %t : index to i1
      nvgpu.mbarrier.try_wait.parity %full[%c0], %parity, %bytes : !group
      %left = nvgpu.warpgroup.generate.descriptor %a, %in : !operand, !in -> !matrix
      %right = nvgpu.warpgroup.generate.descriptor %b, %in : !operand, !in -> !matrix
      %zero = nvgpu.warpgroup.mma.init.accumulator -> !sums
      %sums = nvgpu.warpgroup.mma %left, %right, %zero {transposeB, waitGroup = 0} : !matrix, !matrix, !sums -> !sums
      nvgpu.warpgroup.mma.store %sums, %c : !sums to !result
      nvvm.fence.proxy {kind = #nvvm.proxy_kind<async>}
      gpu.barrier
      scf.if %first {
        nvgpu.tma.async.store %c to %out[%t, %c0] : !result -> !out
        nvvm.cp.async.bulk.commit.group
        nvvm.cp.async.bulk.wait_group 0 {read}
      }
      gpu.barrier
    }
    return
  }
}
