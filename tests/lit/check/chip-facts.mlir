// RUN: not barrierc check %s --split-input-file --format json | filecheck %s

// On AMD a pointer to LDS has 4 bytes, so sixteen of them fit 64 bytes.
// CHECK: "name": "narrow_pointers"
// CHECK-NEXT: "verdict": "clean"
gpu.module @amd [#rocdl.target<chip = "gfx90a">] {
  llvm.mlir.global internal @table() {addr_space = 3 : i32} : !llvm.array<64 x i8>
  llvm.func @narrow_pointers() attributes {rocdl.kernel, rocdl.reqd_work_group_size = array<i32: 16, 1, 1>} {
    %id = rocdl.workitem.id.x : i32
    %table = llvm.mlir.addressof @table : !llvm.ptr<3>
    %slot = llvm.getelementptr %table[%id] : (!llvm.ptr<3>, i32) -> !llvm.ptr<3>, !llvm.ptr<3>
    llvm.store %table, %slot : !llvm.ptr<3>, !llvm.ptr<3>
    llvm.return
  }
}

// -----

// CHECK: "name": "wide_waves"
// CHECK: a wave has 64 lanes
gpu.module @rdna [#rocdl.target<chip = "gfx1201", flags = {wave64}>] {
  gpu.func @wide_waves() kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    gpu.return
  }
}

// -----

// Only shared memory starts without contents.
// CHECK: "kind": "uninitialized
!tile = memref<8xf32, #nvvm.memory_space<shared>>
gpu.module @nvidia [#nvvm.target<chip = "sm_80">] {
  memref.global "private" @tile : !tile
  gpu.func @nvvm_space(%out: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c3 = arith.constant 3 : index
    %tile = memref.get_global @tile : !tile
    %x = memref.load %tile[%c3] : !tile
    memref.store %x, %out[] : memref<f32>
    gpu.return
  }
}
