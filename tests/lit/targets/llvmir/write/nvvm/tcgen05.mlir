// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @tcgen05(%shared: !llvm.ptr<3>, %tensor: !llvm.ptr<6>, %b: i1, %c: i8, %s: i16, %i: i32, %j: i32, %l: i64, %i2: vector<2xi32>, %i4: vector<4xi32>) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %bytes = llvm.mlir.constant(128 : i32) : i32
  %two = llvm.mlir.constant(2 : i64) : i64
  // CHECK: call void @llvm.nvvm.tcgen05.alloc.shared.cg2(ptr addrspace(3) %0, i32 %5)
  nvvm.tcgen05.alloc %shared, %i {group = #nvvm.cta_group<cta_2>} : !llvm.ptr<3>, i32
  // CHECK: call void @llvm.nvvm.tcgen05.dealloc.cg1(ptr addrspace(6) %1, i32 %5)
  nvvm.tcgen05.dealloc %tensor, %i : !llvm.ptr<6>, i32
  // CHECK: call void @llvm.nvvm.tcgen05.relinq.alloc.permit.cg1()
  nvvm.tcgen05.relinquish_alloc_permit
  // CHECK: call void @llvm.nvvm.tcgen05.commit.mc.cg1.p3.i16(ptr addrspace(3) %0, i16 %4)
  nvvm.tcgen05.commit %shared, multicast_mask = %s : !llvm.ptr<3>, i16
  // CHECK: call void @llvm.nvvm.tcgen05.shift.down.cg1(ptr addrspace(6) %1)
  nvvm.tcgen05.shift %tensor : !llvm.ptr<6>
  // CHECK: call void @llvm.nvvm.tcgen05.fence.after.thread.sync()
  nvvm.tcgen05.fence <after>
  // CHECK: call void @llvm.nvvm.tcgen05.wait.st()
  nvvm.tcgen05.wait <store>
  // CHECK: call void @llvm.nvvm.tcgen05.cp.32x128b_warpx4.cg1(ptr addrspace(6) %1, i64 %7)
  nvvm.tcgen05.cp %tensor, %l {multicast = #nvvm.tcgen05_cp_multicast<warpx4>, shape = #nvvm.tcgen05_cp_shape<shape_32x128b>}
  // CHECK: and i32 %6, 16383
  // CHECK-NEXT: zext i32 %11 to i64
  // CHECK-NEXT: shl i64 %12, 32
  // CHECK-NEXT: or i64 128, %13
  // CHECK-NEXT: or i64 %14, 70368744177664
  // CHECK-NEXT: zext i8 %3 to i32
  // CHECK-NEXT: and i32 %16, 7
  // CHECK-NEXT: zext i32 %17 to i64
  // CHECK-NEXT: shl i64 %18, 49
  // CHECK-NEXT: or i64 %15, %19
  // CHECK-NEXT: zext i1 %2 to i32
  // CHECK-NEXT: and i32 %21, 1
  // CHECK-NEXT: zext i32 %22 to i64
  // CHECK-NEXT: shl i64 %23, 52
  // CHECK-NEXT: or i64 %20, %24
  // CHECK-NEXT: zext i8 %3 to i32
  // CHECK-NEXT: and i32 %26, 7
  // CHECK-NEXT: zext i32 %27 to i64
  // CHECK-NEXT: shl i64 %28, 61
  // CHECK-NEXT: or i64 %25, %29
  %r8 = nvvm.tcgen05.mma_smem_desc(%bytes, %zero, %j, %c, %b, %c) : (i32, i32, i32, i8, i1, i8) -> i64
  // CHECK: call <4 x i32> @llvm.nvvm.tcgen05.ld.16x128b.x2(ptr addrspace(6) %1, i1 true)
  %r9 = nvvm.tcgen05.ld %tensor pack {shape = #nvvm.tcgen05_ldst_shape<shape_16x128b>} : vector<4xi32>
  // CHECK: call void @llvm.nvvm.tcgen05.st.16x32bx2.x2(ptr addrspace(6) %1, i64 2, <2 x i32> %8, i1 false)
  nvvm.tcgen05.st %tensor, %i2, %two {shape = #nvvm.tcgen05_ldst_shape<shape_16x32bx2>} : vector<2xi32>
  // CHECK: call { <2 x float>, float } @llvm.nvvm.tcgen05.ld.red.32x32b.x2.f32(ptr addrspace(6) %1, i32 1, i1 true, i1 false)
  // CHECK-NEXT: extractvalue { <2 x float>, float } %32, 0
  // CHECK-NEXT: extractvalue { <2 x float>, float } %32, 1
  %data, %most = nvvm.tcgen05.ld.red max %tensor {abs, shape = #nvvm.tcgen05_ldst_shape<shape_32x32b>} : vector<2xf32>, f32
  // CHECK: call void @llvm.nvvm.tcgen05.mma.tensor(ptr addrspace(6) %1, ptr addrspace(6) %1, i64 %7, i32 %5, i1 %2, /* kind=i8 */ i32 3, /* cta_group= */ i32 1, /* collector=discard */ i32 0)
  nvvm.tcgen05.mma %tensor, %tensor, %l, %i, %b {ctaGroup = #nvvm.cta_group<cta_1>, kind = #nvvm.tcgen05_mma_kind<i8>} : (!llvm.ptr<6>, !llvm.ptr<6>, i64, i32, i1)
  // CHECK: call void @llvm.nvvm.tcgen05.mma.sp.tensor.scale_d.disable_output_lane.cg1.ashift(ptr addrspace(6) %1, ptr addrspace(6) %1, i64 %7, i32 %5, i1 %2, ptr addrspace(6) %1, i64 2, <4 x i32> %9, i32 1, i32 0)
  nvvm.tcgen05.mma.sp %tensor, %tensor, %l, %i, %b, %tensor scale = %two mask = %i4 {aShift, ctaGroup = #nvvm.cta_group<cta_1>, kind = #nvvm.tcgen05_mma_kind<tf32>} : (!llvm.ptr<6>, !llvm.ptr<6>, i64, i32, i1, !llvm.ptr<6>, i64, vector<4xi32>)
  // CHECK: call void @llvm.nvvm.tcgen05.mma.shared.mxf4.block_scale(ptr addrspace(6) %1, i64 %7, i64 %7, i32 %5, i1 %2, ptr addrspace(6) %1, ptr addrspace(6) %1, i32 2, i32 0)
  nvvm.tcgen05.mma.block_scale %tensor, %l, %l, %i, %b, %tensor, %tensor {ctaGroup = #nvvm.cta_group<cta_2>, kind = #nvvm.tcgen05_mma_kind<mxf4>} : (!llvm.ptr<6>, i64, i64, i32, i1, !llvm.ptr<6>, !llvm.ptr<6>)
  // CHECK: call void @llvm.nvvm.tcgen05.mma.sp.shared.mxf4nvf4.block_scale.block16(ptr addrspace(6) %1, i64 %7, i64 %7, i32 %5, i1 %2, ptr addrspace(6) %1, ptr addrspace(6) %1, ptr addrspace(6) %1, i32 1, i32 0)
  nvvm.tcgen05.mma.sp.block_scale %tensor, %l, %l, %i, %b, %tensor, %tensor, %tensor {blockScale = #nvvm.tcgen05_mma_block_scale<block16>, ctaGroup = #nvvm.cta_group<cta_1>, kind = #nvvm.tcgen05_mma_kind<mxf4nvf4>} : (!llvm.ptr<6>, i64, i64, i32, i1, !llvm.ptr<6>, !llvm.ptr<6>, !llvm.ptr<6>)
  // CHECK: call void @llvm.nvvm.tcgen05.mma.ws.shared.zero_col_mask(ptr addrspace(6) %1, i64 %7, i64 %7, i32 %5, i1 %2, i64 %7, i32 0, i32 2, i32 0)
  nvvm.tcgen05.mma.ws %tensor, %l, %l, %i, %b, %l {collectorBBuffer = #nvvm.tcgen05_mma_collectorb<b2>, kind = #nvvm.tcgen05_mma_kind<f16>} : (!llvm.ptr<6>, i64, i64, i32, i1, i64)
  // CHECK: call void @llvm.nvvm.tcgen05.mma.ws.sp.shared(ptr addrspace(6) %1, i64 %7, i64 %7, i32 %5, i1 %2, ptr addrspace(6) %1, i32 0, i32 0, i32 3)
  nvvm.tcgen05.mma.ws.sp %tensor, %l, %l, %i, %b, %tensor {collectorOp = #nvvm.tcgen05_mma_collectorop<use>, kind = #nvvm.tcgen05_mma_kind<f16>} : (!llvm.ptr<6>, i64, i64, i32, i1, !llvm.ptr<6>)
  llvm.return
}
