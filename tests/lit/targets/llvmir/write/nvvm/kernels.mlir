// RUN: barrierc translate --mlir-to-llvmir %s | filecheck %s

// CHECK: define ptx_kernel void @scale(ptr byval(i64) "nvvm.grid_constant" %0) #0
// CHECK: attributes #0 = { "nvvm.blocksareclusters" "nvvm.cluster_dim"="2,1" "nvvm.maxclusterrank"="4" "nvvm.maxnreg"="64" "nvvm.reqntid"="128,2,1" }
llvm.func @scale(%map: !llvm.ptr {llvm.byval = i64, nvvm.grid_constant}) attributes {
    nvvm.kernel, nvvm.reqntid = array<i32: 128, 2, 1>, nvvm.cluster_dim = array<i32: 2, 1>,
    nvvm.blocksareclusters, nvvm.cluster_max_blocks = 4, nvvm.maxnreg = 64} {
  llvm.return
}

// CHECK: !nvvm.annotations = !{!0}
// CHECK: !0 = !{ptr addrspace(1) @counter, !"managed", i32 1}
llvm.mlir.global @counter(0 : i32) {addr_space = 1 : i32, nvvm.managed} : i32
