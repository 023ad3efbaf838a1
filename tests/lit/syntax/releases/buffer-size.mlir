// RUN: barrierc opt %s | filecheck %s
// RUN: barrierc translate --to-llvmir %s | filecheck %s --check-prefix=LLVM

llvm.func @sizes(%p: !llvm.ptr<1>, %stride: i16, %narrow: i45, %wide: i64, %flags: i32) {
  // CHECK: rocdl.make.buffer.rsrc {{.*}} : <1>, i45 to <7>
  // LLVM: [[SIZE:%.*]] = zext i45 %2 to i64
  // LLVM: @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %0, i16 %1, i64 [[SIZE]], i32 %4)
  %0 = rocdl.make.buffer.rsrc %p, %stride, %narrow, %flags : <1>, i45 to <7>
  // CHECK: rocdl.make.buffer.rsrc {{.*}} : <1> to <7>
  // LLVM: @llvm.amdgcn.make.buffer.rsrc.p7.p1(ptr addrspace(1) %0, i16 %1, i64 %3, i32 %4)
  %1 = rocdl.make.buffer.rsrc %p, %stride, %wide, %flags : <1>, i64 to <7>
  llvm.return
}
