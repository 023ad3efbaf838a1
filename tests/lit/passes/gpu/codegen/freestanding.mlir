// RUN: barrierc opt %s --gpu-make-freestanding --split-input-file --verify-diagnostics | filecheck %s

!shared = memref<4x8xf32, #gpu.address_space<workgroup>>
!padded = memref<4x8xf32, strided<[9, 1]>, 3>
// CHECK-LABEL: gpu.module @buffers
// CHECK-NEXT: memref.global "private" @__shared_0 : memref<4x8xf32, #gpu.address_space<workgroup>> = uninitialized {alignment = 64
// CHECK-NEXT: memref.global "private" @__shared_1 : memref<35xf32, 3> = uninitialized
gpu.module @buffers {
  gpu.func @k() kernel {
    // CHECK: memref.alloca() : memref<2xf32, #gpu.address_space<private>>
    // CHECK-NEXT: memref.get_global @__shared_0
    %tile = memref.alloc() {alignment = 64} : !shared
    // CHECK-NEXT: %[[CELLS:.*]] = memref.get_global @__shared_1
    // CHECK-NEXT: memref.reinterpret_cast %[[CELLS]] to offset: [0], sizes: [4, 8], strides: [9, 1]
    %rows = memref.alloc() : !padded
    %own = memref.alloc() : memref<2xf32, #gpu.address_space<private>>
    // CHECK-NEXT: %[[HEAP:.*]] = memref.alloc() : memref<2xf32>
    %heap = memref.alloc() : memref<2xf32>
    memref.dealloc %tile : !shared
    memref.dealloc %own : memref<2xf32, #gpu.address_space<private>>
    // CHECK-NEXT: memref.dealloc %[[HEAP]]
    memref.dealloc %heap : memref<2xf32>
    gpu.return
  }
}

// -----

// CHECK-LABEL: gpu.module @copies
gpu.module @copies {
  // CHECK: @k(%[[FROM:.*]]: memref<?x4xf32, strided<[8, 1]>>, %[[TO:.*]]: memref<?x4xf32>, %[[ROW:.*]]: memref<4xf32>)
  gpu.func @k(%from: memref<?x4xf32, strided<[8, 1]>>, %to: memref<?x4xf32>, %row: memref<4xf32>) kernel {
    // CHECK: scf.for %[[I:.*]] = %c0 to %dim step %c1
    // CHECK-NEXT: scf.for %[[J:.*]] = %c0 to %dim_{{[0-9]+}} step %c1
    // CHECK-NEXT: %[[X:.*]] = memref.load %[[FROM]][%[[I]], %[[J]]]
    // CHECK-NEXT: memref.store %[[X]], %[[TO]][%[[I]], %[[J]]]
    memref.copy %from, %to : memref<?x4xf32, strided<[8, 1]>> to memref<?x4xf32>
    // CHECK: memref.copy %[[ROW]], %[[ROW]]
    memref.copy %row, %row : memref<4xf32> to memref<4xf32>
    gpu.return
  }
}

// -----

// CHECK-LABEL: gpu.module @intrinsics
gpu.module @intrinsics [#rocdl.target<chip = "gfx942">] {
  llvm.func @f(%x: f32, %y: f64) {
    // CHECK: llvm.intr.exp(%{{.*}}) : (f32)
    %0 = llvm.intr.exp(%x) : (f32) -> f32
    // CHECK-NEXT: math.exp %{{.*}} fastmath<nnan> : f64
    %1 = llvm.intr.exp(%y) {fastmathFlags = #llvm.fastmath<nnan>} : (f64) -> f64
    // CHECK-NEXT: math.tan %{{.*}} : f32
    %2 = llvm.intr.tan(%x) : (f32) -> f32
    llvm.return
  }
}

// -----

gpu.module @dynamic {
  gpu.func @k(%n: index) kernel {
    // expected-error @below {{needs a static size and layout}}
    %tile = memref.alloc(%n) : memref<?xf32, 3>
    gpu.return
  }
}

// -----

gpu.module @carried {
  gpu.func @k(%n: index, %first: memref<8xf32, 3>) kernel {
    %last = scf.for %i = %n to %n step %n iter_args(%old = %first) -> memref<8xf32, 3> {
      // expected-error @below {{may run again while its last buffer is in use}}
      %new = memref.alloc() : memref<8xf32, 3>
      scf.yield %new : memref<8xf32, 3>
    }
    gpu.return
  }
}

// -----

gpu.module @vast {
  gpu.func @k() kernel {
    // expected-error @below {{is larger than any memory}}
    %cells = memref.alloc() : memref<4xf32, strided<[9223372036854775807]>, 3>
    gpu.return
  }
}
