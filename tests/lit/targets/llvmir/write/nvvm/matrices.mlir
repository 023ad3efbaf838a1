// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @matrices(%global: !llvm.ptr<1>, %shared: !llvm.ptr<3>, %s: i16, %i: i32, %j: i32, %f: f32, %g: f32, %d: f64, %h2: vector<2xf16>) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  // CHECK: call { i32, i32 } @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x2.trans.b16.p3(ptr addrspace(3) %1)
  %r0 = nvvm.ldmatrix %shared {eltType = #nvvm.ld_st_matrix_elt_type<b16>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, layout = #nvvm.mma_layout<col>, num = 2 : i32} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32)>
  // CHECK: call void @llvm.nvvm.stmatrix.sync.aligned.m8n8.x2.b16.p3(ptr addrspace(3) %1, i32 %3, i32 %4)
  nvvm.stmatrix %shared, %i, %j {eltType = #nvvm.ld_st_matrix_elt_type<b16>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, layout = #nvvm.mma_layout<row>} : !llvm.ptr<3>, i32, i32
  // CHECK: call i32 @llvm.nvvm.movmatrix.sync.aligned.m8n8.trans.b16(i32 %3)
  %r2 = nvvm.movmatrix %i {eltType = #nvvm.ld_st_matrix_elt_type<b16>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>} : i32
  // CHECK: call { float, float, float, float } @llvm.nvvm.mma.m16n8k8.row.col.f32.f32(<2 x half> %8, <2 x half> %8, <2 x half> %8, float %5, float %5, float %6, float %6)
  %r3 = nvvm.mma.sync A[%h2, %h2] B[%h2] C[%f, %f, %g, %g] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 8>} : (vector<2xf16>, vector<2xf16>, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  // CHECK: call { i32, i32 } @llvm.nvvm.mma.m8n8k16.row.col.satfinite.s8.u8(i32 %3, i32 %4, i32 %3, i32 %4)
  %r4 = nvvm.mma.sync A[%i] B[%j] C[%i, %j] {intOverflowBehavior = #nvvm.mma_int_overflow<satfinite>, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<u8>, shape = #nvvm.shape<m = 8, n = 8, k = 16>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
  // CHECK: call { float, float, float, float } @llvm.nvvm.mma.sp.ordered.metadata.m16n8k16.row.col.bf16(i32 %3, i32 %3, i32 %4, i32 %4, float %5, float %5, float %6, float %6, i32 %4, i32 0)
  %r5 = nvvm.mma.sp.sync A[%i, %i] B[%j, %j] C[%f, %f, %g, %g] sparseMetadata[%j] selector[%zero] {multiplicandAPtxType = #nvvm.mma_type<bf16>, multiplicandBPtxType = #nvvm.mma_type<bf16>, orderedMetadata, shape = #nvvm.shape<m = 16, n = 8, k = 16>} : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  // CHECK: call { float, float, float, float } @llvm.nvvm.mma.block.scale.m16n8k64.row.col.mxf4nvf4.scale.4x.f32.e2m1.e2m1.f32.ue4m3(i32 %3, i32 %3, i32 %3, i32 %3, i32 %4, i32 %4, float %5, float %5, float %6, float %6, i32 %3, i16 %2, i16 %2, i32 %4, i16 %2, i16 %2)
  %r6 = nvvm.mma.block_scale A[%i, %i, %i, %i] B[%j, %j] C[%f, %f, %g, %g] scaleA[%i, %s, %s] scaleB[%j, %s, %s] {blockScaleFormat = #nvvm.block_scale_format<ue4m3>, kind = #nvvm.block_scale_kind<mxf4nvf4>, multiplicandAPtxType = #nvvm.mma_type<e2m1>, multiplicandBPtxType = #nvvm.mma_type<e2m1>, scaleVecSize = #nvvm.scale_vec_size<x4>, shape = #nvvm.shape<m = 16, n = 8, k = 64>} : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  // CHECK: call { float, float, float, float } @llvm.nvvm.mma.sp.ordered.metadata.block.scale.m16n8k64.row.col.mxf8f6f4.scale.1x.f32.e4m3.e3m2.f32.ue8m0(i32 %3, i32 %3, i32 %3, i32 %3, i32 %4, i32 %4, i32 %4, i32 %4, float %5, float %5, float %6, float %6, i32 %4, i32 0, i32 %3, i16 %2, i16 %2, i32 %4, i16 %2, i16 %2)
  %r7 = nvvm.mma.sp.block_scale A[%i, %i, %i, %i] B[%j, %j, %j, %j] C[%f, %f, %g, %g] sparseMetadata[%j] selector[%zero] scaleA[%i, %s, %s] scaleB[%j, %s, %s] {blockScaleFormat = #nvvm.block_scale_format<ue8m0>, kind = #nvvm.block_scale_kind<mxf8f6f4>, multiplicandAPtxType = #nvvm.mma_type<e4m3>, multiplicandBPtxType = #nvvm.mma_type<e3m2>, scaleVecSize = #nvvm.scale_vec_size<x1>, shape = #nvvm.shape<m = 16, n = 8, k = 64>} : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
  // CHECK: call double @llvm.nvvm.wmma.m8n8k4.load.a.row.stride.f64.p1(ptr addrspace(1) %0, i32 %3)
  %r8 = nvvm.wmma.load %global, %i {eltype = #nvvm.mma_type<f64>, frag = #nvvm.mma_frag<a>, layout = #nvvm.mma_layout<row>, m = 8 : i32, n = 8 : i32, k = 4 : i32} : (!llvm.ptr<1>) -> f64
  // CHECK: call { double, double } @llvm.nvvm.wmma.m8n8k4.mma.row.col.f64(double %7, double %7, double %7, double %7)
  %r9 = nvvm.wmma.mma %d, %d, %d, %d {eltypeA = #nvvm.mma_type<f64>, eltypeB = #nvvm.mma_type<f64>, layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, m = 8 : i32, n = 8 : i32, k = 4 : i32} : (f64, f64, f64, f64) -> !llvm.struct<(f64, f64)>
  // CHECK: call void @llvm.nvvm.wmma.m8n8k4.store.d.col.stride.f64.p3(ptr addrspace(3) %1, double %7, double %7, i32 %3)
  nvvm.wmma.store %shared, %i, %d, %d {eltype = #nvvm.mma_type<f64>, layout = #nvvm.mma_layout<col>, m = 8 : i32, n = 8 : i32, k = 4 : i32} : !llvm.ptr<3>, f64, f64
  // CHECK: call void @llvm.nvvm.wgmma.fence.sync.aligned()
  nvvm.wgmma.fence.aligned
  // CHECK: call void @llvm.nvvm.wgmma.commit_group.sync.aligned()
  nvvm.wgmma.commit.group.sync.aligned
  // CHECK: call void @llvm.nvvm.wgmma.wait_group.sync.aligned(i64 1)
  nvvm.wgmma.wait.group.sync.aligned 1
  llvm.return
}
