// RUN: barrierc opt %s --split-input-file --verify-diagnostics

llvm.func @f(%i: i32, %f: f32) {
  // expected-error @below {{attribute must be specified when the return type is a struct type}}
  %0 = nvvm.shfl.sync up %i, %f, %i, %i : f32 -> !llvm.struct<(f32, i1)>
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{invalid range attribute}}
  %0 = nvvm.read.ptx.sreg.tid.x range <i32, 5, 5> : i32
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr<7>) {
  // expected-error @below {{mbarrier in shared_cluster space cannot return any value}}
  %0 = nvvm.mbarrier.arrive %p : !llvm.ptr<7> -> i64
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr<3>, %l: i64) {
  // expected-error @below {{mbarrier scope must be either CTA or Cluster}}
  %0 = nvvm.mbarrier.test.wait %p, %l {scope = #nvvm.mem_scope<gpu>} : !llvm.ptr<3>, i64 -> i1
  llvm.return
}

// -----

llvm.func @f() {
  // expected-error @below {{async_shared fence requires space attribute}}
  nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>}
  llvm.return
}

// -----

llvm.func @f(%s: !llvm.ptr<3>, %g: !llvm.ptr<1>) {
  // expected-error @below {{only support for 16 bytes copy}}
  nvvm.cp.async.shared.global %s, %g, 8, cache = cg : !llvm.ptr<3>, !llvm.ptr<1>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %i: i32) {
  // expected-error @below {{im2col offsets expected 1 (provided 0)}}
  nvvm.cp.async.bulk.tensor.prefetch %p, box[%i, %i, %i] {mode = #nvvm.tma_load_mode<im2col>} : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr) {
  // expected-error @below {{in_param_space supported only on prefetch tensormap}}
  nvvm.prefetch level = L1, %p {in_param_space} : !llvm.ptr
  llvm.return
}

// -----

llvm.func @f(%d: f64) {
  // expected-error @below {{'approx' and 'full' forms are f32-only}}
  %0 = nvvm.divf %d, %d {approx = true} : f64
  llvm.return
}

// -----

llvm.func @f(%f: f32) {
  // expected-error @below {{Only 'f8E4M3FN', 'f8E5M2', and 'f8E8M0FNU' types are supported}}
  %0 = nvvm.convert.f32x2.to.f8x2 %f, %f : i16 (f16)
  llvm.return
}

// -----

llvm.func @f(%d: f64) {
  // expected-error @below {{expected one of 1xf64 but got f64, f64}}
  %0 = nvvm.mma.sync A[%d, %d] B[%d] C[%d, %d] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (f64, f64, f64) -> !llvm.struct<(f64, f64)>
  llvm.return
}

// -----

llvm.func @f(%t: !llvm.ptr<6>) {
  // expected-error @below {{invalid result type length 2}}
  %0 = nvvm.tcgen05.ld %t {shape = #nvvm.tcgen05_ldst_shape<shape_16x256b>} : vector<2xi32>
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr<1>, %i: i32) {
  // expected-error @below {{ordinal is required for box_dim field}}
  nvvm.tensormap.replace field = box_dim, new_value = %i in %p : !llvm.ptr<1>, i32
  llvm.return
}
