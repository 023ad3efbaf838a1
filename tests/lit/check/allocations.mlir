// RUN: barrierc check %s --block 4 --kernel own | filecheck %s --check-prefix=OWN
// RUN: not barrierc check %s --block 4 --kernel shared 2>&1 | filecheck %s --check-prefix=SHARED

// Each thread allocates for itself, however much, and whichever way the branch goes.
// OWN: own: clean
func.func @own(%n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %tid = gpu.thread_id x
  %is_square = arith.cmpi eq, %n, %m : index
  %buffer = memref.alloc(%n) : memref<?xindex>
  %chosen = scf.if %is_square -> memref<?xindex> {
    scf.yield %buffer : memref<?xindex>
  } else {
    scf.yield %buffer : memref<?xindex>
  }
  memref.store %tid, %buffer[%c0] : memref<?xindex>
  return
}

// In workgroup memory, all threads get one buffer.
// SHARED: error: race: thread 1 writes %cell, which thread 0 writes
func.func @shared() {
  %tid = gpu.thread_id x
  %cell = memref.alloc() : memref<index, #gpu.address_space<workgroup>>
  memref.store %tid, %cell[] : memref<index, #gpu.address_space<workgroup>>
  return
}
