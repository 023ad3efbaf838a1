// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @mbarrier(%p: !llvm.ptr, %shared: !llvm.ptr<3>, %remote: !llvm.ptr<7>, %i: i32, %j: i32, %l: i64) {
  // CHECK: call void @llvm.nvvm.mbarrier.init.shared(ptr addrspace(3) %1, i32 %3)
  nvvm.mbarrier.init %shared, %i : !llvm.ptr<3>, i32
  // CHECK: call void @llvm.nvvm.mbarrier.inval(ptr %0)
  nvvm.mbarrier.inval %p : !llvm.ptr
  // CHECK: addrspacecast ptr %0 to ptr addrspace(3)
  // CHECK-NEXT: call i64 @llvm.nvvm.mbarrier.arrive.shared(ptr addrspace(3) %7)
  %r2 = nvvm.mbarrier.arrive %p : !llvm.ptr -> i64
  // CHECK: call void @llvm.nvvm.mbarrier.arrive.scope.cluster.space.cluster(ptr addrspace(7) %2, i32 %3)
  nvvm.mbarrier.arrive %remote, %i {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<7>
  // CHECK: call i64 @llvm.nvvm.mbarrier.arrive.drop.relaxed.scope.cta.space.cta(ptr addrspace(3) %1, i32 1)
  %r4 = nvvm.mbarrier.arrive_drop %shared {relaxed = true} : !llvm.ptr<3> -> i64
  // CHECK: call i64 @llvm.nvvm.mbarrier.arrive.noComplete.shared(ptr addrspace(3) %1, i32 %3)
  %r5 = nvvm.mbarrier.arrive.nocomplete %shared, %i : !llvm.ptr<3>, i32 -> i64
  // CHECK: call i64 @llvm.nvvm.mbarrier.arrive.drop.noComplete(ptr %0, i32 %3)
  %r6 = nvvm.mbarrier.arrive_drop.nocomplete %p, %i : !llvm.ptr, i32 -> i64
  // CHECK: call i64 @llvm.nvvm.mbarrier.arrive.expect.tx.scope.cta.space.cta(ptr addrspace(3) %1, i32 %3)
  %r7 = nvvm.mbarrier.arrive.expect_tx %shared, %i : !llvm.ptr<3>, i32 -> i64
  // CHECK: call void @llvm.nvvm.mbarrier.arrive.drop.expect.tx.scope.cta.space.cluster(ptr addrspace(7) %2, i32 %3)
  nvvm.mbarrier.arrive_drop.expect_tx %remote, %i : !llvm.ptr<7>, i32
  // CHECK: call void @llvm.nvvm.mbarrier.expect.tx.scope.cta.space.cta(ptr addrspace(3) %1, i32 %3)
  nvvm.mbarrier.expect_tx %shared, %i : !llvm.ptr<3>, i32
  // CHECK: call void @llvm.nvvm.mbarrier.complete.tx.scope.cta.space.cluster(ptr addrspace(7) %2, i32 %3)
  nvvm.mbarrier.complete_tx %remote, %i : !llvm.ptr<7>, i32
  // CHECK: addrspacecast ptr %0 to ptr addrspace(3)
  // CHECK-NEXT: call i1 @llvm.nvvm.mbarrier.test.wait.scope.cta.space.cta(ptr addrspace(3) %13, i64 %5)
  %r11 = nvvm.mbarrier.test.wait %p, %l : !llvm.ptr, i64 -> i1
  // CHECK: call i1 @llvm.nvvm.mbarrier.test.wait.parity.relaxed.scope.cluster.space.cta(ptr addrspace(3) %1, i32 %3)
  %r12 = nvvm.mbarrier.test.wait %shared, %i {relaxed = true, scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<3>, i32 -> i1
  // CHECK: call i1 @llvm.nvvm.mbarrier.try.wait.parity.tl.scope.cta.space.cta(ptr addrspace(3) %1, i32 %3, i32 %4)
  %r13 = nvvm.mbarrier.try_wait %shared, %i, %j : !llvm.ptr<3>, i32, i32 -> i1
  // CHECK: call void @llvm.nvvm.cp.async.mbarrier.arrive.noinc.shared(ptr addrspace(3) %1)
  nvvm.cp.async.mbarrier.arrive %shared {noinc = true} : !llvm.ptr<3>
  llvm.return
}
