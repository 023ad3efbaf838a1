// RUN: not barrierc run %s --entry after_free 2>&1 | filecheck %s --check-prefix=FREED
// RUN: not barrierc run %s --entry freed_twice 2>&1 | filecheck %s --check-prefix=TWICE
// RUN: not barrierc run %s --entry past_end 2>&1 | filecheck %s --check-prefix=END
// RUN: not barrierc run %s --entry unequal 2>&1 | filecheck %s --check-prefix=UNEQUAL
// RUN: not barrierc run %s --entry asserts 2>&1 | filecheck %s --check-prefix=ASSERT

// FREED: error: out-of-bounds: thread 0 reads %cell, which has been freed
func.func @after_free() {
  %cell = memref.alloc() : memref<f32>
  memref.dealloc %cell : memref<f32>
  %0 = memref.load %cell[] : memref<f32>
  return
}

// TWICE: error: out-of-bounds: thread 0 frees %cell, which has been freed
func.func @freed_twice() {
  %cell = memref.alloc() : memref<f32>
  memref.dealloc %cell : memref<f32>
  memref.dealloc %cell : memref<f32>
  return
}

// END: error: out-of-bounds: thread 0 reads bytes 16 to 19 of %row, which has 16
func.func @past_end() {
  %c4 = arith.constant 4 : index
  %row = memref.alloca() : memref<4xf32>
  %0 = memref.load %row[%c4] : memref<4xf32>
  return
}

// UNEQUAL: error: incomplete: this copies between memrefs of sizes 4 and 3
func.func @unequal() {
  %c4 = arith.constant 4 : index
  %long = memref.alloc(%c4) : memref<?xf32>
  %short = memref.alloc() : memref<3xf32>
  memref.copy %long, %short : memref<?xf32> to memref<3xf32>
  return
}

// ASSERT: error: incomplete: the host fails the assertion: it never holds
func.func @asserts() {
  %true = arith.constant true
  %false = arith.constant false
  cf.assert %true, "it always holds"
  cf.assert %false, "it never holds"
  return
}
