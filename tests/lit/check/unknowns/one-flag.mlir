// A whole grid may store the same bits to a flag. One other value among them is still a race.
// RUN: barrierc run %s --kernel sets --grid 200 --block 32 --arg odd=-1
// RUN: not barrierc run %s --kernel sets --grid 200 --block 32 --arg odd=150 2>&1 | filecheck %s

// CHECK: error: race: {{.*}}150
gpu.module @m {
  gpu.func @sets(%flag: memref<i32>, %odd: index) kernel {
    %group = gpu.block_id x
    %is_odd = arith.cmpi eq, %group, %odd : index
    %bits = arith.extui %is_odd : i1 to i32
    memref.store %bits, %flag[] : memref<i32>
    gpu.return
  }
}
