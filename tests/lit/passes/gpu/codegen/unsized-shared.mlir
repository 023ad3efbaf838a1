// RUN: barrierc opt %s --prepare-for-llc --verify-diagnostics

module {
  gpu.module @m [#rocdl.target<chip = "gfx90a">] {
    // expected-error @below {{needs the size of 'tensor<2xi32>', which has none}}
    llvm.mlir.global internal @table() {addr_space = 3 : i32} : !llvm.array<64 x tensor<2xi32>>
    llvm.func @k() attributes {rocdl.kernel} {
      %table = llvm.mlir.addressof @table : !llvm.ptr<3>
      llvm.return
    }
  }
}
