// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @barriers(%p: !llvm.ptr, %i: i32, %j: i32) {
  %bytes = llvm.mlir.constant(128 : i32) : i32
  // CHECK: call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  nvvm.barrier
  // CHECK: call void @llvm.nvvm.barrier.cta.sync.count(i32 %1, i32 %2)
  nvvm.barrier id = %i number_of_threads = %j {aligned = false}
  // CHECK: call void @llvm.nvvm.barrier.cta.arrive.aligned.count(i32 0, i32 %2)
  nvvm.barrier.arrive number_of_threads = %j
  // CHECK: icmp ne i32 %1, 0
  // CHECK-NEXT: call i1 @llvm.nvvm.barrier.cta.red.and.aligned.all(i32 %2, i1 %4)
  // CHECK-NEXT: zext i1 %5 to i32
  %r3 = nvvm.barrier.reduction #nvvm.reduction<and> %i id = %j -> i32
  // CHECK: icmp ne i32 %1, 0
  // CHECK-NEXT: call i32 @llvm.nvvm.barrier.cta.red.popc.aligned.all(i32 0, i1 %7)
  %r4 = nvvm.barrier.reduction #nvvm.reduction<popc> %i -> i32
  // CHECK: call void @llvm.nvvm.bar.warp.sync(i32 %1)
  nvvm.bar.warp.sync %i : i32
  // CHECK: call void @llvm.nvvm.barrier.cluster.arrive.aligned()
  nvvm.cluster.arrive {aligned}
  // CHECK: call void @llvm.nvvm.barrier.cluster.arrive.relaxed()
  nvvm.cluster.arrive.relaxed
  // CHECK: call void @llvm.nvvm.barrier.cluster.wait()
  nvvm.cluster.wait
  // CHECK: call void @llvm.nvvm.membar.gl()
  nvvm.memory.barrier <gpu>
  // CHECK: call void @llvm.nvvm.fence.sc.cluster()
  nvvm.fence.sc.cluster
  // CHECK: call void @llvm.nvvm.fence.mbarrier_init.release.cluster()
  nvvm.fence.mbarrier.init
  // CHECK: call void @llvm.nvvm.fence.acquire.sync_restrict.space.cluster.scope.cluster()
  nvvm.fence.sync_restrict {order = #nvvm.mem_order<acquire>}
  // CHECK: call void @llvm.nvvm.fence.proxy.async.shared_cta()
  nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
  // CHECK: call void @llvm.nvvm.fence.proxy.tensormap_generic.acquire.gpu(ptr %0, i32 128)
  nvvm.fence.proxy.acquire <gpu> %p, %bytes
  // CHECK: call void @llvm.nvvm.fence.proxy.tensormap_generic.release.sys()
  nvvm.fence.proxy.release <sys>
  // CHECK: call void @llvm.nvvm.fence.proxy.async_generic.release.sync_restrict.space.cta.scope.cluster()
  nvvm.fence.proxy.sync_restrict {order = #nvvm.mem_order<release>}
  llvm.return
}
