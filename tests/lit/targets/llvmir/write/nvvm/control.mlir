// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @control(%p: !llvm.ptr, %global: !llvm.ptr<1>, %shared: !llvm.ptr<3>, %i: i32, %q: i128) {
  // CHECK: call void @llvm.nvvm.nanosleep(i32 %3)
  nvvm.nanosleep %i
  // CHECK: call void @llvm.nvvm.pm.event.mask(i16 8)
  nvvm.pmevent id = 3
  // CHECK: call void @llvm.nvvm.setmaxnreg.dec.sync.aligned.u32(i32 40)
  nvvm.setmaxregister decrease 40
  // CHECK: call void @llvm.nvvm.griddepcontrol.launch.dependents()
  nvvm.griddepcontrol launch_dependents
  // CHECK: call ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) %2, i32 %3)
  %r4 = nvvm.mapa %shared, %i : !llvm.ptr<3> -> !llvm.ptr<7>
  // CHECK: call void @llvm.nvvm.clusterlaunchcontrol.try_cancel.async.multicast.shared(ptr addrspace(3) %2, ptr addrspace(3) %2)
  nvvm.clusterlaunchcontrol.try.cancel multicast, %shared, %shared
  // CHECK: call i32 @llvm.nvvm.clusterlaunchcontrol.query_cancel.get_first_ctaid.y(i128 %4)
  %r6 = nvvm.clusterlaunchcontrol.query.cancel query = get_first_cta_id_y, %q : i32
  // CHECK: call void @llvm.nvvm.prefetch.global.L2.evict.last(ptr addrspace(1) %1)
  nvvm.prefetch level = L2, evict_priority = evict_last, %global : !llvm.ptr<1>
  // CHECK: addrspacecast ptr %0 to ptr addrspace(101)
  // CHECK-NEXT: call void @llvm.nvvm.prefetch.tensormap.p101(ptr addrspace(101) %8)
  nvvm.prefetch tensormap in_param_space, %p : !llvm.ptr
  // CHECK: call void @llvm.debugtrap()
  nvvm.breakpoint
  // CHECK: call void @llvm.nvvm.exit()
  nvvm.exit
  llvm.return
}
