// RUN: barrierc explain %s | FileCheck %s
// RUN: barrierc translate --mlir-to-llvmir %s | barrierc explain | FileCheck %s

// Intrinsics that are called by name are explained as their ops, and an empty tie hides nothing.

// CHECK: TDM descriptor (tiled)
// CHECK: group 0  00000001 00000040 00000000 80000000
// CHECK: lds_address {{ *}}0x40
llvm.func @copy(%sizes: vector<8xi32>) {
  %words = llvm.mlir.constant(dense<[1, 64, 0, 0x80000000]> : vector<4xi32>) : vector<4xi32>
  %tied = llvm.inline_asm has_side_effects "", "=s,0" %words : (vector<4xi32>) -> vector<4xi32>
  %four = llvm.mlir.zero : vector<4xi32>
  %eight = llvm.mlir.zero : vector<8xi32>
  %policy = llvm.mlir.constant(0 : i32) : i32
  llvm.call_intrinsic "llvm.amdgcn.tensor.load.to.lds"(%tied, %sizes, %four, %four, %eight, %policy)
      : (vector<4xi32>, vector<8xi32>, vector<4xi32>, vector<4xi32>, vector<8xi32>, i32) -> ()
  llvm.return
}
