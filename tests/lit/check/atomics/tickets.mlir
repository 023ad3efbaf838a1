// Each thread takes a slot of its own from a counter, also as the compare-and-swap loop it becomes.
// RUN: barrierc check %s | filecheck %s
// RUN: barrierc compile %s --target sm_80 --emit mlir | barrierc check | filecheck %s
// RUN: sed 's/addi .old, .one/ori %%old, %%one/' %s | not barrierc check 2>&1 | filecheck %s --check-prefix=SHARED

// CHECK: tickets: clean
// SHARED: error: race: {{.*}} writes %slots[1]

gpu.module @kernels {
  gpu.func @tickets() workgroup(%next: memref<i32, 3>, %slots: memref<32xi32, 3>)
      kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %first = nvvm.read.ptx.sreg.lanemask.lt : i32
    %is_first = arith.cmpi eq, %first, %zero : i32
    scf.if %is_first {
      memref.store %zero, %next[] : memref<i32, 3>
    }
    gpu.barrier
    %ticket = memref.generic_atomic_rmw %next[] : memref<i32, 3> {
    ^bb0(%old: i32):
      %new = arith.addi %old, %one : i32
      memref.atomic_yield %new : i32
    }
    %slot = arith.index_cast %ticket : i32 to index
    memref.store %first, %slots[%slot] : memref<32xi32, 3>
    gpu.return
  }
}
