// REQUIRES: llvm
// RUN: barrierc compile %s --split-input-file --emit asm | filecheck %s

// The op becomes inline PTX, which says nothing of the version that it needs.
// CHECK: .version 8.0
// CHECK: @%p{{[0-9]+}} mbarrier.arrive.expect_tx
gpu.module @guarded [#nvvm.target<chip = "sm_90">] {
  llvm.func @k(%barrier: !llvm.ptr<3>, %bytes: i32) attributes {gpu.kernel} {
    %always = llvm.mlir.constant(true) : i1
    nvvm.mbarrier.arrive.expect_tx %barrier, %bytes, predicate = %always : !llvm.ptr<3>, i32, i1
    llvm.return
  }
}

// -----

// CHECK: .version 7.3
gpu.module @stack [#nvvm.target<chip = "sm_80">] {
  gpu.func @k(%size: index, %out: memref<f32>) kernel {
    %buffer = memref.alloca(%size) : memref<?xf32>
    %thread = gpu.thread_id x
    %value = memref.load %buffer[%thread] : memref<?xf32>
    memref.store %value, %out[] : memref<f32>
    gpu.return
  }
}

// -----

// CHECK: .version 8.5
gpu.module @stated [#nvvm.target<chip = "sm_90", features = "+ptx85">] {
  gpu.func @k() kernel {
    nvvm.cluster.wait
    gpu.return
  }
}
