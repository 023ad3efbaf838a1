// The expansion leaves upstream's only where that goes wrong; test_lane_meaning.py runs both.
// RUN: barrierc opt %s --convert-gpu-to-rocdl=chipset=gfx942 | filecheck %s

gpu.module @m {
  // With 256 threads every shuffle's width is a power of two, so its own `valid` is right.
  // CHECK-LABEL: llvm.func @round_size
  // CHECK-NOT: llvm.urem
  // CHECK: rocdl.ds_bpermute
  // CHECK-NEXT: llvm.cond_br
  // CHECK-NOT: llvm.urem
  gpu.func @round_size(%x: i32) -> i32 attributes {known_block_size = array<i32: 64, 4, 1>} {
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    gpu.return %sum : i32
  }

  // CHECK-LABEL: llvm.func @after_a_loop
  // CHECK-COUNT-2: rocdl.s.barrier
  // CHECK-NOT: rocdl.s.barrier
  gpu.func @after_a_loop(%x: i32, %again: i1) -> i32 {
    cf.br ^head
  ^head:
    cf.cond_br %again, ^body, ^exit
  ^body:
    cf.br ^head
  ^exit:
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    gpu.return %sum : i32
  }

  // CHECK-LABEL: llvm.func @in_a_loop
  // CHECK-COUNT-3: rocdl.s.barrier
  gpu.func @in_a_loop(%x: i32, %again: i1, %out: memref<i32>) {
    cf.br ^head
  ^head:
    cf.cond_br %again, ^body, ^exit
  ^body:
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    memref.store %sum, %out[] : memref<i32>
    cf.br ^head
  ^exit:
    gpu.return
  }
}
