// RUN: barrierc opt %s | barrierc opt --convert-nvvm-to-llvm | filecheck %s

// CHECK-LABEL: @guarded
llvm.func @guarded(%barrier: !llvm.ptr<3>, %map: !llvm.ptr, %to: !llvm.ptr<7>, %n: i32, %mask: i16, %first: i1) {
  // CHECK-NEXT: nvvm.mbarrier.init
  nvvm.mbarrier.init %barrier, %n : !llvm.ptr<3>, i32
  // CHECK: "@$2 mbarrier.init.shared.b64 [$0], $1;", "r,n,b"
  %one = llvm.mlir.constant(1 : i32) : i32
  nvvm.mbarrier.init %barrier, %one, predicate = %first : !llvm.ptr<3>, i32, i1
  // CHECK: "@$2 mbarrier.arrive.expect_tx.b64 _, [$0], $1;", "l,r,b"
  nvvm.mbarrier.arrive.expect_tx %map, %n, predicate = %first : !llvm.ptr, i32, i1
  // CHECK: mbarrier.try_wait.parity.shared.b64 P1, [$0], $1, $2;
  nvvm.mbarrier.try_wait.parity %barrier, %n, %n : !llvm.ptr<3>, i32, i32
  // CHECK: "@$1 prefetch.tensormap [$0];", "l,b"
  nvvm.prefetch tensormap, %map, predicate = %first : !llvm.ptr, i1
  // CHECK: "@$3 cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [$0, {$2} ], [$1];"
  nvvm.cp.async.bulk.tensor.global.shared.cta %map, %barrier, box[%n], predicate = %first : !llvm.ptr, <3>
  // CHECK: bytes.multicast::cluster.cta_group::2 [$0], [$1, {$2,$3} ], [$4], $5;", "l,l,r,r,r,h,b"
  nvvm.cp.async.bulk.tensor.shared.cluster.global %to, %map, %barrier, box[%n, %n] multicast_mask = %mask
      predicate = %first {group = #nvvm.cta_group<cta_2>} : !llvm.ptr<7>, !llvm.ptr
  llvm.return
}

// The tied inputs come last in the constraints, so they must come last among the operands.
// CHECK-LABEL: @updated
// CHECK-NEXT: %[[BOTH:.*]] = llvm.inline_asm {{.*}} "@$3 op $0, $1, $2, %laneid;", "=f,=h,r,b,0,~{memory}" %arg0, %arg2, %arg1 :
// CHECK-NEXT: %[[SUM:.*]] = llvm.extractvalue %[[BOTH]][0]
// CHECK: llvm.return %[[SUM]]
llvm.func @updated(%step: i32, %sum: f32, %go: i1) -> f32 {
  %half = nvvm.inline_ptx "op {$rw0}, {$w0}, {$r0}, %laneid;" ro(%step : i32) rw(%sum : f32)
      memory_clobber = true, predicate = %go -> f16
  llvm.return %sum : f32
}

!sums = !llvm.struct<(f32, f32, f32, f32)>
!counts = !llvm.struct<(i32, i32, i32, i32)>

// CHECK-LABEL: @products
llvm.func @products(%a: i64, %b: i64, %sums: !sums, %counts: !counts) {
  // CHECK: m64n8k16.f32.f16.f16 {$0, $1, $2, $3}, $8, $9, p, $11,  $12, $13,  $14;
  // CHECK-SAME: "=f,=f,=f,=f,0,1,2,3,l,l,n,n,n,n,n"
  %0 = nvvm.wgmma.mma_async %a, %b, %sums, <m = 64, n = 8, k = 16>, D[<f32>, <one>],
      A[<f16>, <neg>, <row>], B[<f16>, <one>, <col>] : !sums -> !sums
  // CHECK: m64n8k256.s32.b1.b1.and.popc {$0, $1, $2, $3}, $8, $9, p;
  %1 = nvvm.wgmma.mma_async %a, %b, %counts, <m = 64, n = 8, k = 256>, D[<s32>, <zero>],
      A[<b1>, <one>, <row>], B[<b1>, <one>, <col>] : !counts -> !counts
  llvm.return
}

// Each use sees the latest update ahead of it.
// CHECK-LABEL: @updated_often
// CHECK-NEXT: %[[A:.*]] = llvm.inline_asm {{.*}} %arg0 :
// CHECK-NEXT: llvm.store %[[A]],
// CHECK-NEXT: %[[B:.*]] = llvm.inline_asm {{.*}} %[[A]], %[[A]] :
// CHECK-NEXT: %[[C:.*]] = llvm.inline_asm {{.*}} %[[B]] :
// CHECK-NEXT: llvm.return %[[C]]
llvm.func @updated_often(%n: i32, %p: !llvm.ptr) -> i32 {
  nvvm.inline_ptx "neg.s32 {$rw0}, {$rw0};" rw(%n : i32)
  llvm.store %n, %p : i32, !llvm.ptr
  nvvm.inline_ptx "add.s32 {$rw0}, {$rw0}, {$r0};" ro(%n : i32) rw(%n : i32)
  nvvm.inline_ptx "abs.s32 {$rw0}, {$rw0};" rw(%n : i32)
  llvm.return %n : i32
}
