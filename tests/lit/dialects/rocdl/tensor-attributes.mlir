// RUN: barrierc opt %s --verify-roundtrip | filecheck %s

llvm.func @copy(%a: vector<4xi32>, %b: vector<8xi32>) {
  // CHECK: rocdl.tensor.load.to.lds %arg0, %arg1, %arg0, %arg0, %arg1, 0 {stage = 1 : i32} :
  rocdl.tensor.load.to.lds %a, %b, %a, %a, %b, 0 {stage = 1 : i32} : vector<4xi32>, vector<8xi32>
  llvm.return
}
