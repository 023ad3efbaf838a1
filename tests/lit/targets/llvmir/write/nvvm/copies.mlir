// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @copies(%p: !llvm.ptr, %global: !llvm.ptr<1>, %shared: !llvm.ptr<3>, %remote: !llvm.ptr<7>, %s: i16, %i: i32, %j: i32, %l: i64) {
  // CHECK: call void @llvm.nvvm.cp.async.cg.shared.global.16.s(ptr addrspace(3) %2, ptr addrspace(1) %1, i32 %5)
  nvvm.cp.async.shared.global %shared, %global, 16, cache = cg, %i : !llvm.ptr<3>, !llvm.ptr<1>, i32
  // CHECK: call void @llvm.nvvm.cp.async.commit.group()
  nvvm.cp.async.commit.group
  // CHECK: call void @llvm.nvvm.cp.async.wait.group(i32 2)
  nvvm.cp.async.wait.group 2
  // CHECK: call void @llvm.nvvm.cp.async.bulk.commit.group()
  nvvm.cp.async.bulk.commit.group
  // CHECK: call void @llvm.nvvm.cp.async.bulk.wait.group.read(i32 1)
  nvvm.cp.async.bulk.wait_group 1 {read}
  // CHECK: call void @llvm.nvvm.cp.async.bulk.global.to.shared.cluster(ptr addrspace(7) %3, ptr addrspace(3) %2, ptr addrspace(1) %1, i32 %5, i16 %4, i64 0, i1 true, i1 false)
  nvvm.cp.async.bulk.shared.cluster.global %remote, %global, %shared, %i multicast_mask = %s : !llvm.ptr<7>, <1>
  // CHECK: call void @llvm.nvvm.cp.async.bulk.global.to.shared.cta(ptr addrspace(3) %2, ptr addrspace(3) %2, ptr addrspace(1) %1, i32 %5, i64 %7, i1 true)
  nvvm.cp.async.bulk.shared.cluster.global %shared, %global, %shared, %i l2_cache_hint = %l : !llvm.ptr<3>, <1>
  // CHECK: call void @llvm.nvvm.cp.async.bulk.shared.cta.to.cluster(ptr addrspace(7) %3, ptr addrspace(3) %2, ptr addrspace(3) %2, i32 %5)
  nvvm.cp.async.bulk.shared.cluster.shared.cta %remote, %shared, %shared, %i : <7>, <3>
  // CHECK: call void @llvm.nvvm.cp.async.bulk.shared.cta.to.global.bytemask(ptr addrspace(1) %1, ptr addrspace(3) %2, i32 %5, i64 0, i1 false, i16 %4)
  nvvm.cp.async.bulk.global.shared.cta %global, %shared, %i byte_mask = %s : <1>, <3>
  // CHECK: call void @llvm.nvvm.cp.async.bulk.prefetch.L2(ptr addrspace(1) %1, i32 %5, i64 0, i1 false)
  nvvm.cp.async.bulk.prefetch %global, %i : <1>
  // CHECK: call void @llvm.nvvm.st.bulk.shared.cta(ptr addrspace(3) %2, i64 %7, i64 0)
  nvvm.st.bulk %shared, size = %l : !llvm.ptr<3>
  // CHECK: call void @llvm.nvvm.cp.async.bulk.tensor.g2s.im2col.3d(ptr addrspace(7) %3, ptr addrspace(3) %2, ptr %0, i32 %5, i32 %6, i32 %5, i16 %4, i16 0, i64 0, i1 false, i1 false, i32 2)
  nvvm.cp.async.bulk.tensor.shared.cluster.global %remote, %p, %shared, box[%i, %j, %i] im2col[%s] {group = #nvvm.cta_group<cta_2>, mode = #nvvm.tma_load_mode<im2col>} : !llvm.ptr<7>, !llvm.ptr
  // CHECK: call void @llvm.nvvm.cp.async.bulk.tensor.g2s.cta.tile.1d(ptr addrspace(3) %2, ptr addrspace(3) %2, ptr %0, i32 %5, i64 0, i1 false)
  nvvm.cp.async.bulk.tensor.shared.cluster.global %shared, %p, %shared, box[%i] {isCTAOnly = true} : !llvm.ptr<3>, !llvm.ptr
  // CHECK: call void @llvm.nvvm.cp.async.bulk.tensor.prefetch.tile.gather4.2d(ptr %0, i32 %5, i32 %6, i32 %6, i32 %6, i32 %6, i64 0, i1 false)
  nvvm.cp.async.bulk.tensor.prefetch %p, box[%i, %j, %j, %j, %j] {mode = #nvvm.tma_load_mode<tile_gather4>} : !llvm.ptr
  // CHECK: call void @llvm.nvvm.cp.async.bulk.tensor.s2g.tile.2d(ptr addrspace(3) %2, ptr %0, i32 %5, i32 %6, i64 %7, i1 true)
  nvvm.cp.async.bulk.tensor.global.shared.cta %p, %shared, box[%i, %j] l2_cache_hint = %l : !llvm.ptr, <3>
  // CHECK: call void @llvm.nvvm.cp.async.bulk.tensor.reduce.tile.1d(ptr addrspace(3) %2, ptr %0, i32 %5, i64 0, /* red_op=max */ i32 2, i1 false)
  nvvm.cp.async.bulk.tensor.reduce %p, %shared, box[%i] {redKind = #nvvm.tma_redux_kind<max>} : !llvm.ptr, <3>
  // CHECK: call void @llvm.nvvm.tensormap.replace.box.dim.p1(ptr addrspace(1) %1, i32 2, i32 %5)
  nvvm.tensormap.replace field = box_dim[2], new_value = %i in %global : !llvm.ptr<1>, i32
  // CHECK: call void @llvm.nvvm.tensormap.replace.swizzle.mode.p3(ptr addrspace(3) %2, /* swizzle_mode=128B swizzling */ i32 3)
  nvvm.tensormap.replace field = swizzle_mode, new_value = #nvvm.tensormap_swizzle_mode<b128> in %shared : !llvm.ptr<3>
  llvm.return
}
