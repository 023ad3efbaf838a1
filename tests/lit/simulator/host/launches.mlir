// A program prints the same as written and with its kernels lowered.
// RUN: barrierc run %s --target sm_90a | filecheck %s
// RUN: barrierc opt %s --gpu-kernel-outlining --convert-scf-to-cf --convert-gpu-to-nvvm | barrierc run --target sm_90a | filecheck %s
// RUN: barrierc opt %s --gpu-kernel-outlining --convert-scf-to-cf --convert-gpu-to-rocdl='chipset=gfx942 runtime=HIP' | barrierc run --target gfx942 | filecheck %s
// RUN: sed '/gpu.barrier$/d' %s | not barrierc run --target sm_90a 2>&1 | filecheck %s --check-prefix=RACE

// CHECK: block 0 has -02, 0x7 and 2.50
// CHECK-NEXT: block 1 has -02, 0x7 and 2.50
// CHECK-NEXT: rank = 1 offset = 0 sizes = [4] strides = [1]
// CHECK-NEXT: [73, 72, 71, 70]
// RACE: error: race:

!tile = memref<4xi32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  func.func private @printMemrefI32(memref<*xi32>)

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %seven = arith.constant 7 : i32
    %host = memref.alloc() : memref<4xi32>
    %t0 = gpu.wait async
    %device, %t1 = gpu.alloc async [%t0] () : memref<4xi32>
    %t2 = gpu.memset async [%t1] %device, %seven : memref<4xi32>, i32
    gpu.wait [%t2]
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %block = arith.index_cast %bx : index to i32
      %minus2 = arith.constant -2 : i32
      %half = arith.constant 2.5 : f32
      %value = memref.load %device[%c0] : memref<4xi32>
      gpu.printf "block %d has %.2d, %#x and %.2f\n", %block, %minus2, %value, %half : i32, i32, i32, f32
      gpu.terminator
    }
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
      %ten = arith.constant 10 : i32
      %own = arith.index_cast %tx : index to i32
      memref.store %own, %tile[%tx] : !tile
      gpu.barrier
      %mirror = arith.subi %c3, %tx : index
      %other = memref.load %tile[%mirror] : !tile
      %old = memref.generic_atomic_rmw %device[%tx] : memref<4xi32> {
      ^bb0(%present: i32):
        %scaled = arith.muli %present, %ten : i32
        %sum = arith.addi %scaled, %other : i32
        memref.atomic_yield %sum : i32
      }
      gpu.terminator
    }
    %t3 = gpu.wait async
    %t4 = gpu.memcpy async [%t3] %host, %device : memref<4xi32>, memref<4xi32>
    %t5 = gpu.dealloc async [%t4] %device : memref<4xi32>
    gpu.wait [%t5]
    %shown = memref.cast %host : memref<4xi32> to memref<*xi32>
    call @printMemrefI32(%shown) : (memref<*xi32>) -> ()
    memref.dealloc %host : memref<4xi32>
    return
  }
}
