// Bitonic sort in unstructured control flow; the data decides each swap.
// RUN: barrierc check %s --target gfx942 | filecheck %s
// RUN: barrierc compile %s --target gfx942 --emit mlir | barrierc check | filecheck %s
// RUN: sed 's/ugt, %other/ne, %other/' %s | not barrierc check --target gfx942 2>&1 \
// RUN:   | filecheck %s --check-prefix=BOTH
// RUN: sed 's/compare, ^next/compare, ^done/' %s | not barrierc check --target gfx942 2>&1 \
// RUN:   | filecheck %s --check-prefix=EXIT

// CHECK: : clean
// BOTH: error: race:
// BOTH: memref.store %b
// EXIT: error: divergence:
// EXIT: gpu.barrier // swapped

!keys = memref<128xf32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  gpu.func @bitonic_sort(%data: memref<128xf32>) workgroup(%keys: !keys)
      kernel attributes {known_block_size = array<i32: 128, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c128 = arith.constant 128 : index
    %tid = gpu.thread_id x
    %x = memref.load %data[%tid] : memref<128xf32>
    memref.store %x, %keys[%tid] : !keys
    gpu.barrier // loaded
    cf.br ^stage(%c2 : index)
  ^stage(%k: index):
    %half = arith.shrui %k, %c1 : index
    %more = arith.cmpi ule, %k, %c128 : index
    cf.cond_br %more, ^step(%half : index), ^done
  ^step(%j: index):
    %other = arith.xori %tid, %j : index
    %lower = arith.cmpi ugt, %other, %tid : index
    cf.cond_br %lower, ^compare, ^next
  ^compare:
    %a = memref.load %keys[%tid] : !keys
    %b = memref.load %keys[%other] : !keys
    %bit = arith.andi %tid, %k : index
    %down = arith.cmpi ne, %bit, %c0 : index
    %greater = arith.cmpf ogt, %a, %b : f32
    %swap = arith.xori %greater, %down : i1
    cf.cond_br %swap, ^swap, ^next
  ^swap:
    memref.store %b, %keys[%tid] : !keys
    memref.store %a, %keys[%other] : !keys
    cf.br ^next
  ^next:
    gpu.barrier // swapped
    %j2 = arith.shrui %j, %c1 : index
    %k2 = arith.shli %k, %c1 : index
    %again = arith.cmpi ne, %j2, %c0 : index
    cf.cond_br %again, ^step(%j2 : index), ^stage(%k2 : index)
  ^done:
    %y = memref.load %keys[%tid] : !keys
    memref.store %y, %data[%tid] : memref<128xf32>
    gpu.return
  }
}
