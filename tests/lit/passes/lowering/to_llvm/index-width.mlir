// Every pass takes the width of `index` from the data layout, so that they agree.
// RUN: barrierc opt %s --convert-arith-to-llvm --convert-index-to-llvm --convert-math-to-llvm \
// RUN:   --convert-ub-to-llvm --finalize-memref-to-llvm --convert-func-to-llvm \
// RUN:   --convert-cf-to-llvm --reconcile-unrealized-casts \
// RUN:   | filecheck %s

module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>} {
  // CHECK: llvm.func @narrow(%arg0: i32,
  func.func @narrow(%i: index, %m: memref<?xindex>) -> index {
    // CHECK: llvm.add {{.*}} : i32
    %0 = arith.addi %i, %i : index
    // CHECK: llvm.mul {{.*}} : i32
    %1 = index.mul %0, %i
    // CHECK: llvm.intr.abs{{.*}} -> i32
    %2 = math.absi %1 : index
    // CHECK: llvm.mlir.poison : i32
    %3 = ub.poison : index
    // CHECK: llvm.store {{.*}} : i32, !llvm.ptr
    memref.store %3, %m[%2] : memref<?xindex>
    // CHECK: llvm.br ^bb1({{.*}} : i32)
    cf.br ^end(%2 : index)
  ^end(%r: index):
    return %r : index
  }
}
