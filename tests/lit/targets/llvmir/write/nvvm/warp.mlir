// RUN: barrierc opt %s | barrierc opt --mlir-print-op-generic | barrierc translate --mlir-to-llvmir | filecheck %s

llvm.func @warp(%b: i1, %i: i32, %j: i32, %l: i64, %f: f32) {
  // CHECK: call range(i32 0, 128) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %r0 = nvvm.read.ptx.sreg.tid.x range <i32, 0, 128> : i32
  // CHECK: call float @llvm.nvvm.shfl.sync.down.f32(i32 %1, float %4, i32 %2, i32 %1)
  %r1 = nvvm.shfl.sync down %i, %f, %j, %i : f32 -> f32
  // CHECK: call { i32, i1 } @llvm.nvvm.shfl.sync.idx.i32p(i32 %1, i32 %2, i32 %2, i32 %1)
  %r2 = nvvm.shfl.sync idx %i, %j, %j, %i {return_value_and_is_valid} : i32 -> !llvm.struct<(i32, i1)>
  // CHECK: call i32 @llvm.nvvm.vote.ballot.sync(i32 %1, i1 %0)
  %r3 = nvvm.vote.sync ballot %i, %b -> i32
  // CHECK: call { i32, i1 } @llvm.nvvm.match.all.sync.i64p(i32 %1, i64 %3)
  %r4 = nvvm.match.sync all %i, %l : i64 -> !llvm.struct<(i32, i1)>
  // CHECK: call float @llvm.nvvm.redux.sync.fmax.abs.NaN(float %4, i32 %1)
  %r5 = nvvm.redux.sync fmax %f, %i {abs = true, nan = true} : f32 -> f32
  // CHECK: call { i32, i1 } @llvm.nvvm.elect.sync(i32 -1)
  // CHECK-NEXT: extractvalue { i32, i1 } %12, 1
  %r6 = nvvm.elect.sync -> i1
  llvm.return
}
