// Lanes do not run in step: a warp barrier orders them, and a shuffle does not.
// RUN: barrierc check %s | filecheck %s
// RUN: barrierc compile %s --target sm_90 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/warp.sync/d' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=LANES
// RUN: sed 's/constant -1/constant 65535/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=MASK
// RUN: sed 's/cmpi ult, .tid, .c64/cmpi ult, %%tid, %%c1/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=SHUFFLE
// RUN: sed 's/ memfence .*/ memfence [#gpu.address_space<global>]/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=SPACE

// CHECK: lanes: clean
// LANES: error: race: thread 0 reads %row[1], which thread 1 writes
// MASK: error: divergence: thread 16 executes 'nvvm.bar.warp.sync', but its lane is not in the mask 0xffff
// SHUFFLE: error: divergence: every thread of warp 0 must reach this 'gpu.shuffle' together
// SPACE: error: race: {{.*}} that does not order shared memory

!shared = memref<64xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @lanes(%data: memref<64xf32>) workgroup(%row: !shared)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c1 = arith.constant 1 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %all = arith.constant -1 : i32
    %tid = gpu.thread_id x
    %x = memref.load %data[%tid] : memref<64xf32>
    memref.store %x, %row[%tid] : !shared
    nvvm.bar.warp.sync %all : i32
    %active = arith.cmpi ult, %tid, %c64 : index
    scf.if %active {
      // The index comes through a shuffle, so its value has to be followed.
      %mine = arith.index_cast %tid : index to i32
      %theirs, %valid = gpu.shuffle xor %mine, %one, %width : i32
      %near = arith.index_cast %theirs : i32 to index
      %y = memref.load %row[%near] : !shared
    }
    gpu.barrier memfence [#gpu.address_space<workgroup>]
    %far = arith.xori %tid, %c32 : index
    %z = memref.load %row[%far] : !shared
    memref.store %z, %data[%tid] : memref<64xf32>
    gpu.return
  }
}
