// REQUIRES: llvm
// RUN: barrierc translate --to-llvmir %s | llc -mtriple=nvptx64 -mcpu=sm_100a -mattr=+ptx87 | filecheck %s

// These intrinsics changed after LLVM 22, which takes an unknown name for an external function.

// CHECK-NOT: .extern
llvm.func @renamed(%p: !llvm.ptr, %shared: !llvm.ptr<3>, %mask: i16, %i: i32, %hint: i64, %tensor: !llvm.ptr<6>) {
  // CHECK: tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64
  nvvm.tcgen05.commit %p : !llvm.ptr
  // CHECK: tcgen05.commit.cta_group::2.mbarrier::arrive::one.shared::cluster.b64
  nvvm.tcgen05.commit %shared {group = #nvvm.cta_group<cta_2>} : !llvm.ptr<3>
  // CHECK: tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64
  nvvm.tcgen05.commit %shared, multicast_mask = %mask : !llvm.ptr<3>, i16
  // CHECK: cp.reduce.async.bulk.tensor.1d.global.shared::cta.max.tile.bulk_group [
  nvvm.cp.async.bulk.tensor.reduce %p, %shared, box[%i] {redKind = #nvvm.tma_redux_kind<max>} : !llvm.ptr, !llvm.ptr<3>
  // CHECK: cp.reduce.async.bulk.tensor.3d.global.shared::cta.xor.im2col_no_offs.bulk_group.L2::cache_hint
  nvvm.cp.async.bulk.tensor.reduce %p, %shared, box[%i, %i, %i] l2_cache_hint = %hint {redKind = #nvvm.tma_redux_kind<xor>, mode = #nvvm.tma_store_mode<im2col>} : !llvm.ptr, !llvm.ptr<3>
  // CHECK: tcgen05.ld.sync.aligned.32x32b.x1.b32 {[[WORD:%r[0-9]+]]}
  // CHECK: tcgen05.st.sync.aligned.32x32b.x1.b32 {{.*}}, {[[WORD]]}
  %word = nvvm.tcgen05.ld %tensor {shape = #nvvm.tcgen05_ldst_shape<shape_32x32b>} : vector<1xi32>
  nvvm.tcgen05.st %tensor, %word {shape = #nvvm.tcgen05_ldst_shape<shape_32x32b>} : vector<1xi32>
  llvm.return
}
