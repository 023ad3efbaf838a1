// RUN: barrierc translate --mlir-to-llvmir %s --split-input-file --verify-diagnostics

llvm.func @f(%p: !llvm.ptr<3>, %i: i32, %first: i1) {
  // Upstream drops the predicate, so that every thread initializes the barrier.
  // expected-error @below {{cannot be translated while it has a predicate}}
  // expected-error @below {{LLVM Translation failed}}
  nvvm.mbarrier.init %p, %i, predicate = %first : !llvm.ptr<3>, i32, i1
  llvm.return
}

// -----

llvm.func @f(%f: f32) {
  // Upstream drops the saturation.
  // expected-error @below {{cannot saturate to the unit interval}}
  // expected-error @below {{LLVM Translation failed}}
  %0 = nvvm.convert.float.to.tf32 %f {rnd = #nvvm.fp_rnd_mode<rn>, sat = #nvvm.sat_mode<sat>}
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr, %size: i32) {
  // expected-error @below {{needs a constant for 'size'}}
  // expected-error @below {{LLVM Translation failed}}
  nvvm.fence.proxy.acquire <gpu> %p, %size
  llvm.return
}

// -----

llvm.func @f(%p: !llvm.ptr<1>, %i: i32) {
  // expected-error @below {{needs a generic or shared pointer}}
  // expected-error @below {{LLVM Translation failed}}
  nvvm.tcgen05.alloc %p, %i : !llvm.ptr<1>, i32
  llvm.return
}

// -----

llvm.func @f(%i: i32) {
  // expected-error @below {{has no LLVM intrinsic for these types}}
  // expected-error @below {{LLVM Translation failed}}
  %0 = nvvm.mma.sync A[%i] B[%i] C[%i, %i] {intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<s4>, shape = #nvvm.shape<m = 8, n = 8, k = 16>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
  llvm.return
}
