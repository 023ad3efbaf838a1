// Views, vectors, globals and calls in one kernel.
// REQUIRES: llvm
// RUN: barrierc compile %s --target sm_80 --emit asm | filecheck %s --check-prefix=NVIDIA
// RUN: barrierc compile %s --target gfx1201 --emit asm | filecheck %s --check-prefix=AMD

// NVIDIA: .entry k
// NVIDIA: st.shared
// NVIDIA: bar.sync
// NVIDIA: ld.const
// AMD: ds_store
// AMD: s_barrier_wait
// AMD: .amdhsa_group_segment_fixed_size 2048

!s = memref<8x64xf32, #gpu.address_space<workgroup>>
gpu.module @m {
  memref.global "private" @tile : !s
  memref.global "private" constant @tab : memref<4xf32, #gpu.address_space<constant>> = dense<[1.0,2.0,3.0,0.1]>
  func.func private @twice(%x: vector<4xf32>) -> vector<4xf32> {
    %y = arith.addf %x, %x : vector<4xf32>
    return %y : vector<4xf32>
  }
  gpu.func @k(%a: memref<?x64xf32>, %o: memref<?xf32, #gpu.address_space<global>>) kernel {
    %t = gpu.thread_id x
    %c0 = arith.constant 0 : index
    %z = arith.constant 0.0 : f32
    %s = memref.get_global @tile : !s
    %tab = memref.get_global @tab : memref<4xf32, #gpu.address_space<constant>>
    %i = affine.apply affine_map<()[s0] -> (s0 floordiv 16)>()[%t]
    %row = memref.subview %s[%i, 0][1, 64][1, 1] : !s to memref<64xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>
    %v = vector.transfer_read %a[%i, %t], %z : memref<?x64xf32>, vector<4xf32>
    %w = func.call @twice(%v) : (vector<4xf32>) -> vector<4xf32>
    vector.store %w, %row[%t] : memref<64xf32, strided<[1], offset: ?>, #gpu.address_space<workgroup>>, vector<4xf32>
    gpu.barrier
    %r = vector.transfer_read %s[%c0, %t], %z {in_bounds=[true]} : !s, vector<8xf32>
    %m = vector.shape_cast %r : vector<8xf32> to vector<2x4xf32>
    %tr = vector.transpose %m, [1,0] : vector<2x4xf32> to vector<4x2xf32>
    %e = vector.extract %tr[1] : vector<2xf32> from vector<4x2xf32>
    %sum = vector.reduction <add>, %e : vector<2xf32> into f32
    %k = memref.load %tab[%i] : memref<4xf32, #gpu.address_space<constant>>
    %f = math.fma %sum, %k, %k : f32
    %old = memref.atomic_rmw addf %f, %o[%c0] : (f32, memref<?xf32, #gpu.address_space<global>>) -> f32
    %q = arith.ceildivsi %t, %i : index
    %fl = arith.floordivsi %q, %i : index
    memref.store %old, %o[%fl] : memref<?xf32, #gpu.address_space<global>>
    gpu.return
  }
}
