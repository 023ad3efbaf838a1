// REQUIRES: llvm
// RUN: barrierc translate --to-llvmir %s | llc -mtriple=amdgcn -mcpu=gfx1250 | filecheck %s

// LLVM 22 has these instructions, under intrinsics with other arguments.
llvm.func @k(%4: vector<4xi32>, %8: vector<8xi32>, %a: vector<16xf16>, %c: vector<8xf32>) -> vector<8xf32> {
  // CHECK-DAG: tensor_load_to_lds
  rocdl.tensor.load.to.lds %4, %8, %4, %4, %8, 0 : vector<4xi32>, vector<8xi32>
  // CHECK-DAG: v_wmma_f32_16x16x32_f16 {{.*}} matrix_b_reuse neg_lo:[0,0,1]
  %d = rocdl.wmma.f32.16x16x32.f16 %a, %a, %c, modC = neg {reuseB = true}
      : (vector<16xf16>, vector<16xf16>, vector<8xf32>) -> vector<8xf32>
  llvm.return %d : vector<8xf32>
}

// CHECK-LABEL: by_name:
llvm.func @by_name(%4: vector<4xi32>, %8: vector<8xi32>, %base: !llvm.ptr<1>, %size: i32) -> !llvm.ptr<8> {
  %stride = llvm.mlir.constant(0 : i16) : i16
  %0 = llvm.mlir.constant(0 : i32) : i32
  // CHECK: tensor_store_from_lds
  llvm.call_intrinsic "llvm.amdgcn.tensor.store.from.lds"(%4, %8, %4, %4, %8, %0)
      : (vector<4xi32>, vector<8xi32>, vector<4xi32>, vector<4xi32>, vector<8xi32>, i32) -> ()
  %buffer = llvm.call_intrinsic "llvm.amdgcn.make.buffer.rsrc.p8.p1.i32"(%base, %stride, %size, %0)
      : (!llvm.ptr<1>, i16, i32, i32) -> !llvm.ptr<8>
  llvm.return %buffer : !llvm.ptr<8>
}
