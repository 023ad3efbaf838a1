// RUN: barrierc opt %s --int-range-optimizations | filecheck %s

// CHECK-LABEL: func.func @counter
// CHECK: %[[TRUE:.*]] = arith.constant true
// CHECK: scf.for %[[I:.*]] =
// CHECK-NEXT: memref.store %[[TRUE]], %arg0[%[[I]]]
func.func @counter(%m: memref<8xi1>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %inside = arith.cmpi slt, %i, %c8 : index
    %wrapped = arith.remui %i, %c8 : index
    memref.store %inside, %m[%wrapped] : memref<8xi1>
  }
  return
}

// CHECK-LABEL: func.func @wraps
// CHECK: %[[TRUE:.*]] = arith.constant true
// CHECK: %[[OPEN:.*]] = arith.cmpi
// CHECK: return %[[TRUE]], %[[OPEN]]
func.func @wraps(%x: i8) -> (i1, i1) {
  %c0 = arith.constant 0 : i8
  %c100 = arith.constant 100 : i8
  %small = arith.remui %x, %c100 : i8
  %sum = arith.addi %small, %c100 : i8
  %unsigned = arith.cmpi uge, %sum, %c100 : i8
  %signed = arith.cmpi sge, %sum, %c0 : i8
  return %unsigned, %signed : i1, i1
}

// CHECK-LABEL: func.func @thread
// CHECK: %[[ZERO:.*]] = arith.constant 0
// CHECK: return %[[ZERO]]
func.func @thread() -> index {
  %id = gpu.thread_id x upper_bound 32
  %c32 = arith.constant 32 : index
  %warp = arith.divui %id, %c32 : index
  return %warp : index
}

// The counter passes 127, so it is negative when read as signed.
// CHECK-LABEL: func.func @unsigned_counter
// CHECK: arith.cmpi
func.func @unsigned_counter(%m: memref<i1>) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c200 = arith.constant 200 : i8
  scf.for unsigned %i = %c0 to %c200 step %c1 : i8 {
    %negative = arith.cmpi slt, %i, %c0 : i8
    memref.store %negative, %m[] : memref<i1>
  }
  return
}
