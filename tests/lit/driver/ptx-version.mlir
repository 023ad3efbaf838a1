// REQUIRES: llvm
// RUN: barrierc compile %s --split-input-file --emit asm --features +ptx60 | filecheck %s

// A version that is too low for the code is raised.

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

// CHECK: .version 6.2
// CHECK: activemask
gpu.module @added_by_lowering [#nvvm.target<chip = "sm_70">] {
  gpu.func @k(%x: f32, %lane: i32, %out: memref<f32>) kernel {
    %y = gpu.subgroup_broadcast %x, specific_lane %lane : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}

// -----

// CHECK: .version 8.3
gpu.module @assembly [#nvvm.target<chip = "sm_90a">] {
  llvm.func @k(%map: !llvm.ptr<1>) {
    llvm.inline_asm has_side_effects
        "tensormap.replace.tile.rank.global.b1024.b32 [$0], 1; // not tcgen05.ld.red", "l"
        %map : (!llvm.ptr<1>) -> ()
    llvm.return
  }
}
