// Where data or an argument that nobody gave decides, further values are tried.
// RUN: barrierc check %s --block 64 --split-input-file --verify-diagnostics | filecheck %s

func.func @halves(%out: memref<8192xindex>, %start: index) {
  %c1 = arith.constant 1 : index
  %t = gpu.thread_id x
  %half = arith.shrui %t, %c1 : index
  %at = arith.addi %start, %half : index
  // expected-warning @below {{depends on the argument %start}}
  // expected-error @below {{(with --arg start=256, and with other values)}}
  memref.store %t, %out[%at] : memref<8192xindex>
  return
}

// -----

// Rows overlap only if the stride is below their length, which is no fault of the kernel.
llvm.func @rows(%out: !llvm.ptr, %length: i32, %stride: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %t = nvvm.read.ptx.sreg.tid.x : i32
  %row = arith.muli %t, %stride : i32
  scf.for %i = %c0 to %length step %c1 : i32 {
    %at = arith.addi %row, %i : i32
    %element = llvm.getelementptr %out[%at] : (!llvm.ptr, i32) -> !llvm.ptr, i32
    // expected-warning @below {{depends on the argument}}
    llvm.store %t, %element : i32, !llvm.ptr
  }
  llvm.return
}

// -----

// CHECK: same_bits: clean
// CHECK: assumed: stores to one place have the same bits for all data, as they have for 4 samples
func.func @same_bits(%in: memref<f32>, %out: memref<f32>) {
  %value = memref.load %in[] : memref<f32>
  memref.store %value, %out[] : memref<f32>
  return
}

// -----

// The stores differ only for small data.
func.func @other_bits(%in: memref<64xi32>, %out: memref<i32>) {
  %c9 = arith.constant 9 : i32
  %t = gpu.thread_id x
  %value = memref.load %in[%t] : memref<64xi32>
  %least = arith.minui %value, %c9 : i32
  // expected-error @below {{race}}
  memref.store %least, %out[] : memref<i32>
  return
}
