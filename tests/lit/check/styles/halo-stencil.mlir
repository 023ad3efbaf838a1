// A 5-point stencil on an 8x8 block, in affine loops over a view of dynamic shared memory.
// RUN: barrierc check %s --target sm_80 | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit mlir | barrierc check | filecheck %s
// RUN: sed '/gpu.barrier/d' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=RACE
// RUN: sed 's/%y to 10/%y to 9/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=HALO
// RUN: sed 's/constant 416/constant 400/' %s | not barrierc check --target sm_80 2>&1 \
// RUN:   | filecheck %s --check-prefix=SIZE

// CHECK: : clean
// RACE: error: race:
// RACE: affine.store %v
// HALO: error: uninitialized:
// HALO: %south =
// SIZE: error: out-of-bounds:
// SIZE: affine.store %v

!tile = memref<10x10xf32, #gpu.address_space<workgroup>>
!inner = memref<8x8xf32, strided<[10, 1], offset: 11>, #gpu.address_space<workgroup>>
func.func @halo_stencil(%in: memref<18x18xf32>, %out: memref<16x16xf32>) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %c16 = arith.constant 16 : index
    %i416 = arith.constant 416 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c2, %gz = %c1)
      threads(%x, %y, %z) in (%nx = %c8, %ny = %c8, %nz = %c1) dynamic_shared_memory_size %i416 {
    %raw = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %tile = memref.view %raw[%c16][] : memref<?xi8, #gpu.address_space<workgroup>> to !tile
    %inner = memref.subview %tile[1, 1] [8, 8] [1, 1] : !tile to !inner
    %row = arith.muli %by, %c8 : index
    %col = arith.muli %bx, %c8 : index
    affine.for %r = %y to 10 step 8 {
      affine.for %s = %x to 10 step 8 {
        %v = affine.load %in[%r + symbol(%row), %s + symbol(%col)] : memref<18x18xf32>
        affine.store %v, %tile[%r, %s] : !tile
      }
    }
    gpu.barrier // filled
    %mid = memref.load %inner[%y, %x] : !inner
    %north = affine.load %tile[%y, %x + 1] : !tile
    %south = affine.load %tile[%y + 2, %x + 1] : !tile
    %sides = vector.transfer_read %tile[%y, %x], %mid {in_bounds = [true]} : !tile, vector<3xf32>
    %across = vector.reduction <add>, %sides, %north : vector<3xf32> into f32
    %sum = arith.addf %across, %south : f32
    affine.store %sum, %out[%y + symbol(%row), %x + symbol(%col)] : memref<16x16xf32>
    gpu.terminator
  }
  return
}
